"""Planted causes in settings, containers and algorithms, as run and explain tell them."""

import json
import os
from pathlib import Path

import pytest

import cluster as namespaces
from launch import CORES, QUICK, Fabmark, Job

ONE_POINT = ("latency", "--sizes", "8", *QUICK, "-o", "result.json")
OPEN_MPI = Fabmark("openmpi")


def findings(fabmark, kind):
    found = fabmark("explain", "result.json", "--format", "json").json["findings"]
    return [finding for finding in found if finding["id"] == kind]


def test_a_run_ends_with_the_findings_that_explain_gives(any_fabmark):
    outcome = any_fabmark.run(*ONE_POINT).expect(0)
    [finding] = findings(any_fabmark, "same-node")
    assert finding["severity"] == "info"
    outcome.says_once("[same-node]", finding["message"])
    assert finding["message"] in any_fabmark("explain", "result.json").expect(0).out
    rows = any_fabmark("explain", "result.json", "--format", "csv").rows
    assert finding["message"] in [row["message"] for row in rows]


def test_explain_tells_of_a_failed_run(any_fabmark):
    any_fabmark.run(*ONE_POINT, fault="corrupt recv 1 8 8 0").expect(1)
    assert "wrong data" in any_fabmark("explain", "result.json").expect(1).out


def test_a_slow_gather_breaks_a_guideline(fabmark):
    sizes = ("--sizes", "1K:8K", "--budget", "20ms", "-o", "result.json")
    fabmark.run("gather", "allgather", *sizes, fault="delay gather 1 2048 4096 50000").expect(0)
    worst = findings(fabmark, "guideline")[0]
    assert (worst["severity"], worst["benchmark"]) == ("warning", "gather")
    assert worst["bytes"] in (2048, 4096)
    fabmark("report", "result.json", "-o", "curves.svg").expect(0)
    with open("curves.svg") as figure:
        assert "too slow" in figure.read()


def test_an_algorithm_without_dynamic_rules():
    setting = {"OMPI_MCA_coll_tuned_bcast_algorithm": "3"}
    OPEN_MPI.run(*ONE_POINT, env=setting).expect(0).says_once("warning: Open MPI ignores", "bcast_algorithm")
    OPEN_MPI.run(*ONE_POINT, env=setting | {"OMPI_MCA_coll_tuned_use_dynamic_rules": "true"}).expect(0)
    assert not findings(OPEN_MPI, "ignored-setting")


def write_parameter_file(text):
    """Returns the environment in which Open MPI reads `text` as the user's parameter file."""
    Path(".openmpi").mkdir(exist_ok=True)
    Path(".openmpi/mca-params.conf").write_text(text)
    return {"HOME": Path.cwd()}


def get_differences(fabmark, baseline, candidate):
    """Without the reference probe's, which depend on timing."""
    changes = fabmark("compare", baseline, "--vs", candidate, "--format", "json").json["changes"]
    return {change["what"]: (change["old"], change["new"]) for change in changes if "machine" not in change["what"]}


def test_compare_lists_settings_from_a_parameter_file_and_no_launch_specific_values():
    OPEN_MPI.run(*ONE_POINT, env=write_parameter_file("")).expect(0)
    Path("result.json").rename("baseline.json")
    parameters = "coll_tuned_bcast_algorithm = 1\nmpi_show_mca_params_file = 4f9a81c2d07b33e1\n"
    outcome = OPEN_MPI.run(*ONE_POINT, env=write_parameter_file(parameters)).expect(0)
    outcome.says_once("warning: Open MPI ignores", "bcast_algorithm")
    assert get_differences(OPEN_MPI, "baseline.json", "result.json") == {
        "OMPI_MCA_coll_tuned_bcast_algorithm": ("(default)", "basic_linear"),
        "OMPI_MCA_mpi_show_mca_params_file": ("(default)", "(withheld)"),
    }


def test_mpich_records_the_value_that_it_uses(any_fabmark):
    any_fabmark.run(*ONE_POINT, env={"MPIR_PARAM_BCAST_MIN_PROCS": "+3", "MPIR_CVAR_BCAST_ALGORITHM": "smp"}).expect(0)
    settings = json.loads(Path("result.json").read_text())["circumstances"]["effective_settings"]
    assert settings["MPIR_CVAR_BCAST_MIN_PROCS"] == "3"
    [finding] = findings(any_fabmark, "ignored-setting")
    assert finding["kind"] == "unknown-setting"


def test_warns_about_a_missing_rules_file_named_in_a_parameter_file():
    parameters = "coll_tuned_use_dynamic_rules = 1\ncoll_tuned_dynamic_rules_filename = nosuch.rules\n"
    OPEN_MPI.run(*ONE_POINT, env=write_parameter_file(parameters)).expect(0).says_once("warning", "cannot be read")
    assert [finding["kind"] for finding in findings(OPEN_MPI, "ignored-setting")] == ["unreadable-rules-file"]


def test_warns_about_a_missing_rules_file_before_mpich_fails_on_it(any_fabmark):
    outcome = any_fabmark.run(*ONE_POINT, env={"MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE": "nosuch.json"})
    outcome.says_once("warning", "JSON_FILE", "cannot be read")


def test_compare_lists_a_rules_file_whose_contents_changed():
    rules = {"OMPI_MCA_coll_tuned_use_dynamic_rules": "1", "OMPI_MCA_coll_tuned_dynamic_rules_filename": "a.rules"}
    Path("a.rules").write_text("1 7 1 1 1 0 3 0 0\n")
    OPEN_MPI.run(*ONE_POINT, env=rules).expect(0)
    assert not findings(OPEN_MPI, "ignored-setting")
    Path("result.json").rename("baseline.json")
    Path("a.rules").write_text("1 7 1 1 1 1024 3 0 0\n")
    OPEN_MPI.run(*ONE_POINT, env=rules).expect(0).says_once("warning", "ignores the whole file", "must be 0")
    differences = get_differences(OPEN_MPI, "baseline.json", "result.json")
    assert list(differences) == ["OMPI_MCA_coll_tuned_dynamic_rules_filename (digest)"]


def test_warns_about_ranks_on_hardware_threads_of_one_core(any_fabmark):
    if CORES < 2:
        pytest.skip("needs two CPUs")
    any_fabmark.run(*ONE_POINT, env={"HWLOC_SYNTHETIC": f"core:1 pu:{os.cpu_count()}"}).expect(0)
    [finding] = findings(any_fabmark, "shared-core")
    assert finding["severity"] == "warning"
    assert "--hint=nomultithread" in finding["message"]


def test_a_btl_list_under_pml_ucx():
    ucx = {"OMPI_MCA_pml": "ucx", "OMPI_MCA_pml_ucx_tls": "any", "OMPI_MCA_pml_ucx_devices": "any"}
    btl = {"OMPI_MCA_btl": "vader,self"}
    OPEN_MPI.run(*ONE_POINT, env=ucx | btl).expect(0).says_once("warning", "pml ucx")
    OPEN_MPI.run(*ONE_POINT, env=btl).expect(0)
    assert not findings(OPEN_MPI, "ignored-setting")


def test_a_refused_single_copy(fabmark):
    refusing = fabmark.built("tests/refuse_single_copy")
    Job([refusing, *fabmark.command(fabmark.program, "run", *ONE_POINT)]).finish().says_once("warning", "vm_readv")


def test_a_tiny_dev_shm_is_told_even_if_the_library_dies(fabmark):
    if not namespaces.is_permitted():
        pytest.skip("this user may not make namespaces")
    inside = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs -o size=64k none /dev/shm && exec "$@"', "sh"]
    Job([*inside, *fabmark.command(fabmark.program, "run", *ONE_POINT)]).finish().says_once("warning", "64.0 KiB free")
