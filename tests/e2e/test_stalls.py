"""Means, maxima and the stall finding, against stalls that are injected through PMPI."""

import json
from pathlib import Path

import pytest

from launch import CORES, Job

pytestmark = pytest.mark.skipif(CORES < 2, reason="needs a core for each rank")
SIZES = ("--sizes", "8,1024")


def run_with_fault(fabmark, benchmark, fault, output="result.json"):
    launcher = [f"mpirun.{fabmark.library}", "-bind-to", "core", "-n", "2"]
    fabmark.run(benchmark, *SIZES, "--no-probes", "-o", output, fault=fault, launcher=launcher).expect(0)
    findings = fabmark("explain", output, "--format", "json").json["findings"]
    return json.loads(Path(output).read_text())["points"], [item for item in findings if item["id"] == "stall"]


@pytest.mark.parametrize(
    ("benchmark", "fault", "period", "divisor"),
    [("allreduce", "delay allreduce", 10, 1), ("latency", "delay send", 10, 2), ("gather", "sleep gather", 100, 1)],
)
def test_a_periodic_stall_is_in_the_mean_and_is_reported(fabmark, benchmark, fault, period, divisor):
    points, stalls = run_with_fault(fabmark, benchmark, f"{fault} 1 8 1024 1000 {period}")
    for point in points:
        assert point["time_mean_us"] > 0.7 * 1000 / period / divisor > point["time_us"]
        assert point["time_max_us"] >= 1000 / divisor
    (stall,) = [item for item in stalls if item["severity"] == "warning"]
    assert (stall["benchmark"], stall["cause"]) == (benchmark, "library")
    assert 990 < stall["length_us"] < 2000
    assert stall["frequency"] == pytest.approx(1 / period, rel=0.5)


def test_preemption_is_attributed_to_the_machine(any_fabmark):
    _, stalls = run_with_fault(any_fabmark, "allreduce", "preempt allreduce 1 8 1024 1000 10")
    assert [(item["cause"], item["severity"]) for item in stalls] == [("machine", "info")]
    assert stalls[0]["context_switches"] > 0


def test_packet_loss_is_attributed_to_the_network(cluster, any_fabmark):
    cluster.hosts["n2"].run(
        "nft add table inet loss; nft add chain inet loss input '{ type filter hook input priority 0; }';"
        "nft add rule inet loss input meta length 1100-1400 numgen inc mod 150 == 149 drop"
    )
    cluster.hosts["n1"].run("ip route replace 10.77.0.0/24 dev eth0 rto_min 10ms")
    launcher = cluster.launcher("mpich", ["n1", "n2"])
    outcome = any_fabmark.run("latency", "--sizes", "1100", "--no-probes", launcher=launcher).expect(0)
    outcome.says_once("warning [stall]", "TCP retransmitted")


def test_compare_reports_a_new_stall_as_a_regression(any_fabmark):
    run_with_fault(any_fabmark, "allreduce", None, "clean.json")
    run_with_fault(any_fabmark, "allreduce", "delay allreduce 1 1024 1024 1000 10", "stalled.json")
    comparison = any_fabmark("compare", "clean.json", "--vs", "stalled.json", "--format", "json").expect(1).json
    (cell,) = [cell for cell in comparison["cells"] if cell["bytes"] == 1024]
    assert (cell["verdict"], cell["figure"]) == ("slower", "time_mean_us")


@pytest.mark.parametrize(
    ("command", "max_column"), [("osu_allreduce -f -m 8:8", 3), ("IMB-MPI1 allreduce -msglog 3:3 -zero_size off", 3)]
)
def test_the_drop_in_names_print_means_of_all_operations(any_fabmark, command, max_column):
    name, *arguments = command.split()
    program = any_fabmark.built(f"libexec/fabmark/{name}")
    outcome = Job(any_fabmark.command(program, *arguments, fault="delay allreduce 1 8 8 1000 10")).finish().expect(0)
    (row,) = [line.split() for line in outcome.out.splitlines() if line.split()[:1] == ["8"]]
    assert float(row[max_column]) > 70
