"""Streams, congestion and the broadcast study, against planted delays and shaped links."""

import json
import time
from pathlib import Path

import pytest

from launch import QUICK, Fabmark

LINK_MB_S = 119.5
OPEN_MPI = Fabmark("openmpi")


def figures(row):
    return {name: float(value) for name, value in (pair.split("=") for pair in row["figures"].split())}


@pytest.fixture
def two_by_two(cluster):
    """Two ranks on each of two hosts at 1 Gbit/s. MPICH 4.0 can hang at the end of such a job."""
    cluster.limit("1gbit")
    return {"launcher": cluster.launcher("openmpi", ["n1", "n1", "n2", "n2"])}


@pytest.mark.parametrize("buffers", ["hot", "cold"])
def test_everything_runs_in_streams(fabmark, buffers):
    axes = ("--streams", "2", "--sizes", "4000", "--buffers", buffers)
    rows = fabmark.measure("pt2pt", "collectives", "bcast-pipelined", *axes, *QUICK, ranks=5)
    assert {row["streams"] for row in rows} == {"2"}
    assert all(row["status"] == "ok" or row["status"].startswith("skipped") for row in rows)
    assert sum(row["status"] == "ok" for row in rows) >= 26


def test_a_held_back_stream_shows_in_its_rate_and_the_fairness(any_fabmark):
    # Rank 3 is in the second stream, which then moves at most 1 MB in 20 ms.
    point = ("gather", "--streams", "2", "--sizes", "500000")
    [row] = any_fabmark.measure(*point, *QUICK, ranks=4, fault="delay gather 3 1 1000000 20000")
    found = figures(row)
    assert found["stream_2_mb_s"] <= 55 < found["stream_1_mb_s"]
    assert found["fairness"] < 0.95
    assert found["stream_1_mb_s"] + found["stream_2_mb_s"] == pytest.approx(float(row["bandwidth_mb_s"]), rel=1e-3)


def test_wrong_data_in_a_later_stream_is_found(any_fabmark):
    point = ("bcast", "--streams", "2", "--sizes", "64")
    any_fabmark.run(*point, *QUICK, ranks=4, fault="corrupt bcast 3 64 64 5").expect(1).says_once("error", "rank 3")


def test_two_streams_share_one_link(two_by_two):
    [row] = OPEN_MPI.measure("bandwidth", "--streams", "2", "--sizes", "1MiB", "--window", "2", **two_by_two)
    assert float(row["bandwidth_mb_s"]) == pytest.approx(LINK_MB_S, rel=0.1)
    assert figures(row)["fairness"] > 0.9


def test_load_on_a_shaped_link_delays_the_victim(two_by_two):
    rows = OPEN_MPI.measure("congestion", **two_by_two)
    assert len(rows) == 4
    for row in rows:
        assert figures(row)["p99_impact"] > 0
        assert float(row["time_p99_us"]) > 1000  # the queue holds most of a block of 1 MiB


def test_the_broadcast_study_is_one_table_with_its_formulas(any_fabmark):
    outcome = any_fabmark.run("broadcast-study", "--sizes", "64K,1M", *QUICK, "-o", "study.json", ranks=4).expect(0)
    assert outcome.out.count("of unicast") == 2
    assert "until the last rank has it" in outcome.out
    outcome.says_once("[broadcast]", "what one broadcast moves alone")
    points = json.loads(Path("study.json").read_text())["points"]
    assert {(p["ranks"], p["streams"]) for p in points if p["benchmark"] == "bcast"} == {(2, 1), (2, 2), (4, 1)}
    any_fabmark("report", "study.json", "-o", "study.html").expect(0)
    assert "Broadcast against unicast" in Path("study.html").read_text()


def test_a_run_waits_for_its_time_and_refuses_one_that_has_passed(any_fabmark):
    point = ("barrier", *QUICK, "--start-at")
    any_fabmark.run(*point, "1000").expect(2).says_once("--start-at had passed")
    start = int(time.time()) + 4
    any_fabmark.run(*point, start).expect(0)
    assert time.time() >= start
