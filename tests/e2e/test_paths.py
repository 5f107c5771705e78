"""The transport and the eager limits, against what was planted."""

import json
from pathlib import Path

import pytest

from launch import QUICK, TCP

SHORT = ("latency", "--sizes", "8", *QUICK, "-o", "r.json")
PLANTED = {
    "openmpi": ("OMPI_MCA_btl_vader_eager_limit", 16384, 16328),
    "mpich": ("UCX_RNDV_THRESH", 20000, 19999),
}


def found(fabmark, name):
    findings = fabmark("explain", "r.json", "--format", "json").json["findings"]
    return [finding for finding in findings if finding["id"] == name]


def run_on(fabmark, launcher, **how):
    """MPICH over TCP can hang in MPI_Finalize and so fail the launch, when the result is already final."""
    outcome = fabmark.run(*SHORT, launcher=launcher, **how)
    assert "Saved r.json" in outcome.err
    return outcome


def transports(fabmark):
    return [(one["transport"], one.get("interface"), one["severity"]) for one in found(fabmark, "transport")]


def test_tcp_within_a_host_is_said_before_measuring(fabmark):
    outcome = run_on(fabmark, fabmark.launcher(2), env=TCP).says_once("warning: Messages within", "TCP on lo")
    assert ("OMPI_MCA_btl=tcp,self" in outcome.err) == (fabmark.library == "openmpi")
    assert transports(fabmark) == [("tcp", "lo", "warning")]


def test_both_paths_of_a_cluster(fabmark, cluster):
    launcher = cluster.launcher(fabmark.library, ["n1", "n1", "n2"])
    run_on(fabmark, launcher)
    within = ("shared-memory", None, "info") if fabmark.library == "openmpi" else ("tcp", "lo", "warning")
    assert set(transports(fabmark)) == {("tcp", "eth0", "info"), within}
    assert "rated" not in Path("r.json").read_text()


def test_shared_memory_between_host_names(any_fabmark, cluster):
    launcher = cluster.launcher("mpich", ["n1", "n2"])
    outcome = run_on(any_fabmark, launcher, env={"UCX_TLS": "all"})
    outcome.says_once("warning: Messages between n1 and n2 go through shared memory")
    run_on(any_fabmark, launcher, env={"UCX_TLS": "^sm"})
    assert transports(any_fabmark) == [("tcp", "eth0", "info")]


@pytest.mark.parametrize("cpus", [(), ("taskset", "-c", "0")], ids=["free", "one core"])
def test_the_eager_limit_is_exact_or_unknown(fabmark, cpus):
    """A busy machine may leave no time to find it, so there are several tries. None may give another size."""
    setting, value, limit = PLANTED[fabmark.library]
    launcher = [*cpus, f"mpirun.{fabmark.library}", "-bind-to", "none", "-n", "2"]
    for _ in range(1 if cpus else 10):
        fabmark.run(*SHORT, launcher=launcher, env={setting: value}).expect(0)
        assert transports(fabmark) == [("shared-memory", None, "info")]
        switches = found(fabmark, "protocol-switch")
        assert all(one.get("bytes") == limit or "unknown" in one["message"] for one in switches)
        if switches[0].get("mode") == "both":
            break
    assert cpus or (switches[0]["mode"], switches[0]["setting"]) == ("both", setting)


def test_the_probes_can_be_left_out(any_fabmark):
    any_fabmark.run(*SHORT, "--no-probes").expect(0)
    assert not json.loads(Path("r.json").read_text())["circumstances"].get("paths")
