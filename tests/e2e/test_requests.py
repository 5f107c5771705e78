"""A request that cannot be used gets exit 2 and one message that names the cause."""

import json
from pathlib import Path

import pytest

from launch import QUICK, Fabmark, Job


@pytest.mark.parametrize(("sizes", "expected"), [("1K:4K", [1024, 2048, 4096]), ("1m", [1 << 20]), ("64 KiB", [65536])])
def test_sizes_are_understood(any_fabmark, sizes, expected):
    assert [int(row["bytes"]) for row in any_fabmark.measure("latency", "--sizes", sizes, *QUICK)] == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--sizes 100:10", "did you mean 10:100"),
        ("--sizes abc", "'abc' is not a size"),
        ("--sizes -4", "negative"),
        ("--size 8", "did you mean '--sizes'"),
        ("alreduce", "did you mean 'allreduce'"),
        ("latency --op max", "--op changes none"),
        ("bcast --ranks 3", "more than the job's 2 ranks"),
        ("alltoall --sizes 500GiB", "of memory for the 2 ranks"),
        ("-o missing/result.json", "does not exist"),
        ("-o /proc/result.json", "cannot write"),
    ],
)
def test_bad_request(any_fabmark, arguments, message):
    outcome = any_fabmark.run(*arguments.split()).expect(2).says_once(message)
    assert outcome.out == ""
    assert list(Path().iterdir()) == []


def test_open_mpi_keeps_the_status_and_the_one_message():
    Fabmark("openmpi").run("alreduce").expect(2).says_once("did you mean 'allreduce'")
    Fabmark("openmpi").run("-o", "missing/result.json").expect(2).says_once("does not exist")


def test_default_sweep_skips_what_cannot_fit(any_fabmark):
    Path("meminfo").write_text("MemAvailable: 40000 kB\n")
    hide = ["unshare", "--mount", "sh", "-c", 'mount --bind meminfo /proc/meminfo && exec "$@"', "sh"]
    if Job([*hide, "true"]).finish().status != 0:
        pytest.skip("this user may not make mount namespaces")
    rows = any_fabmark.measure("exchange", *QUICK, launcher=[*hide, *any_fabmark.launcher(2)])
    assert rows[0]["status"] == "ok"
    assert rows[-1]["status"].startswith("skipped: needs")


def test_another_librarys_launcher(fabmark):
    other = Fabmark("mpich" if fabmark.library == "openmpi" else "openmpi")
    name = {"openmpi": "Open MPI", "mpich": "MPICH"}[fabmark.library]
    fabmark.run(launcher=other.launcher(2)).expect(2).says_once("rank 0 of 1", name, f"mpirun.{fabmark.library}")


def test_srun_without_pmi(fabmark):
    step = {"SLURM_STEP_NUM_TASKS": "2", "SLURM_PROCID": "0"}
    fabmark("run", env=step).expect(2).says_once("srun, without PMI", "srun --mpi=")
    assert fabmark("run", env=step | {"SLURM_PROCID": "1"}).expect(2).err == ""


def test_one_rank(fabmark):
    fabmark.run("latency", ranks=1).expect(2).says_once(f"mpirun.{fabmark.library} -n 2", "run latency")


def test_one_host_against_expectations(fabmark):
    point = ["latency", "--sizes", "8", *QUICK]
    fabmark.run(*point, "--expect-nodes", "2").expect(1).says_once("error:", "one host", "--expect-nodes")
    outcome = fabmark.run(*point, env={"SLURM_JOB_NUM_NODES": "2"}).expect(0)
    assert outcome.err.startswith("warning: All 2 ranks are on one host")


def test_without_a_launcher_it_starts_ranks_and_never_overwrites(fabmark):
    for _ in range(2):
        outcome = fabmark("run", "latency", "--sizes", "8", *QUICK).expect(0)
    files = list(Path().iterdir())
    assert len(files) == 2
    assert any(f"Saved {file}" in outcome.err for file in files)
    assert all(json.loads(file.read_text())["complete"] for file in files)


def test_show_prints_what_run_printed(any_fabmark):
    for form in ("table", "csv", "json"):
        printed = any_fabmark.run("latency", "bcast", "--sizes", "8,16", *QUICK, "-o", "r.json", "--format", form)
        assert any_fabmark("show", "r.json", "--format", form).expect(0).out.endswith(printed.out)


def test_tuning_is_recorded_and_secrets_are_not(fabmark):
    env = {"UCX_RNDV_THRESH": "20000", "UCX_AUTH_TOKEN": "hunter2", "MY_PASSWORD": "hunter2"}
    outcome = fabmark.run("latency", "--sizes", "8", *QUICK, "-o", "r.json", env=env).expect(0)
    saved = Path("r.json").read_text()
    assert json.loads(saved)["circumstances"]["settings"]["UCX_RNDV_THRESH"] == "20000"
    assert "hunter2" not in saved + outcome.out
    assert "precondition" not in saved
