"""Non-blocking and persistent calls, overlap, and the neighbourhood collectives."""

from pathlib import Path

import pytest
from test_gpu import OnPretendGpu

from launch import CORES, QUICK

SPLIT = ("--mode", "nonblocking,persistent")
NEIGHBOURHOOD = [f"neighbor-{name}" for name in ("allgather", "allgatherv", "alltoall", "alltoallv", "alltoallw")]


def failures(rows):
    assert rows
    return {row["status"] for row in rows if "MPICH 4.0" not in row["status"]} - {"ok"}


@pytest.mark.parametrize(("ranks", "place"), [(2, []), (3, ["--in-place"]), (4, [])])
def test_every_collective_delivers_in_every_mode(fabmark, ranks, place):
    axes = ["--root", "rotate", "--counts", "uneven", "--buffers", "hot,cold", "--sizes", "0,48,40000"]
    rows = fabmark.measure("collectives", *SPLIT, *axes, *place, *QUICK, ranks=ranks)
    assert not failures(rows)
    assert {row["mode"] for row in rows} == {"nonblocking", "persistent"}


def test_requests_are_remade_when_only_some_ranks_move_their_buffers(fabmark):
    axes = ["--buffers", "hot,cold", "--sizes", "1500000,3MiB"]
    assert not failures(fabmark.measure("gatherv", "--mode", "persistent", *axes, *QUICK, ranks=3))


def test_point_to_point_modes(fabmark):
    names = ["latency", "bandwidth", "bi-bandwidth", "multi-latency", "pingping", "sendrecv", "exchange"]
    rows = fabmark.measure(*names, *SPLIT, "--buffers", "hot,cold", "--sizes", "0,8,70000", *QUICK, ranks=3)
    skipped = {(row["benchmark"], row["mode"]) for row in rows if row["status"] != "ok"}
    assert skipped == {("bandwidth", "nonblocking"), ("bi-bandwidth", "nonblocking")}


@pytest.mark.parametrize(
    ("request_", "fault"),
    [
        ("latency --mode persistent", "drop recv_init 1 64 64 0"),
        ("bcast --mode persistent", "lazy start -1 0 0 0"),
        ("bcast --mode nonblocking", "drop ibcast 1 64 64 0"),
        ("bcast --mode nonblocking --overlap yes", "drop ibcast 1 64 64 0"),
        ("neighbor-alltoall", "corrupt neighbor_alltoall 1 64 64 100"),
    ],
)
def test_wrong_data_is_found(fabmark, request_, fault):
    outcome = fabmark.run(*request_.split(), "--sizes", "64", "--format", "csv", fault=fault).expect(1)
    assert [row["status"] for row in outcome.rows] == ["wrong data"]


def test_making_a_request_is_not_timed(fabmark):
    axes = ["--mode", "persistent", "--buffers", "hot,cold", "--sizes", "64"]
    for row in fabmark.measure("latency", *axes, *QUICK, fault="delay recv_init -1 64 64 1000"):
        assert float(row["time_min_us"]) < 500


@pytest.mark.skipif(CORES < 2, reason="needs a core for each rank")
@pytest.mark.parametrize(
    ("progress", "overlap", "truth"), [("wait", "yes", 0), ("clock", "yes", 100), ("test", "tests:1", 50)]
)
def test_known_overlap(fabmark, progress, overlap, truth):
    planted = {"preload": [fabmark.built("tests/libknown_overlap.so")], "env": {"KNOWN_OVERLAP": progress}}
    (row,) = fabmark.measure("barrier", "--mode", "nonblocking", "--overlap", overlap, **planted)
    figures = dict(pair.split("=") for pair in row["figures"].split())
    assert float(figures["communication_us"]) >= 299
    if progress == "test":
        # The half of the computing that follows the test is hidden, and a busy machine lengthens the computing.
        truth = min(100, truth * max(1, float(figures["computing_us"]) / float(figures["communication_us"])))
    assert float(figures["overlap_percent"]) == pytest.approx(truth, abs=15)


def test_overlap_needs_a_split_call_and_an_input_that_survives(fabmark):
    axes = ["--mode", "blocking,persistent", "--overlap", "tests:3", "--in-place", "--sizes", "4KiB"]
    rows = fabmark.measure("gatherv", "allreduce", *axes, "--root", "rotate", *QUICK)
    measured = [(row["benchmark"], row["mode"], row["bandwidth_mb_s"]) for row in rows if row["status"] == "ok"]
    assert measured == [("gatherv", "persistent", "")]


def test_staged_modes_compute_on_the_device(fabmark):
    axes = ["--memory", "cuda", "--layer", "mpi-staged", "--overlap", "no,tests:2", "--sizes", "4KiB"]
    run = ["bcast", "allreduce", "neighbor-alltoallv", *SPLIT, *axes, "--root", "rotate", *QUICK, "--format", "csv"]
    outcome = OnPretendGpu(fabmark.library).run(*run, env={"PRETEND_LOG": "1"}).expect(0)
    assert not failures(outcome.rows)
    assert "computed on the device" in outcome.err


def test_topologies_with_repeated_missing_and_own_neighbours(fabmark):
    Path("edges").write_text("0, 1\r\n# from, to\r\n0,1\r\n1, 1", encoding="utf-8-sig")
    degrees = {"cart:1": 2, "cart:2": 4, "cart:2:1": 8, "cart:1:2": 4, "graph:edges": 3}
    axes = ["--topology", ",".join(degrees), "--mode", "blocking,nonblocking,persistent", "--ranks", "2,3,4"]
    rows = fabmark.measure(*NEIGHBOURHOOD, *axes, "--counts", "uneven", "--sizes", "9000", *QUICK, ranks=4)
    assert not failures(rows)
    blocks = {
        round(float(row["bandwidth_mb_s"]) * float(row["time_us"]) / 9000, 1)
        for row in rows
        if (row["benchmark"], row["ranks"], row["status"]) == ("neighbor-alltoall", "2", "ok")
    }
    assert blocks == {1.5, 2, 4, 8}


def test_a_graph_beyond_the_job_is_skipped(fabmark):
    Path("edges").write_text("0,1\n1,2\n")
    axes = ["--topology", "cart:1,graph:edges", "--sizes", "8"]
    rows = fabmark.measure("neighbor-allgather", *axes, *QUICK)
    assert failures(rows) == {"skipped: the graph needs 3 ranks"}


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--topology=ring", "none of cart:DIMS"),
        ("--topology=cart:8:9", "limit of 4096 neighbours"),
        ("--topology=graph:missing", "missing: No such file"),
        ("--topology=graph:edges", "line 2 of the graph"),
        ("--overlap=much", "none of no, yes and tests:N"),
    ],
)
def test_bad_values_name_their_cause(fabmark, option, cause):
    Path("edges").write_text("0,1\n1;0\n")
    assert cause in fabmark("run", "neighbor-alltoall", option).expect(2).err
