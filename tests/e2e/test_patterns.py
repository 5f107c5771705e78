"""The patterns, message forms and threads of docs/patterns.md."""

import json
from pathlib import Path

import pytest

from launch import QUICK

MANY = ("stencil2d", "stencil3d", "unirandom", "birandom", "corandom", "sendrecv-replace")
FANS = ("fan-in-bandwidth", "fan-out-bandwidth")
TINY = ("--sizes", "8", "--no-probes", *QUICK)


def statuses(rows):
    return {row["status"] for row in rows}


def messages_at_once(row):
    return round(float(row["bandwidth_mb_s"]) * float(row["time_us"]) / int(row["bytes"]), 2)


def test_patterns_among_eight_ranks_follow_their_formulas(fabmark):
    rows = fabmark.measure(*MANY, *FANS, "--buffers", "hot,cold", "--sizes", "40000", "--no-probes", *QUICK, ranks=8)
    assert statuses(rows) == {"ok"}
    expected = dict.fromkeys(MANY, 8) | dict.fromkeys(FANS, 7)
    assert {row["benchmark"]: messages_at_once(row) for row in rows} == expected


def test_a_fan_keeps_no_stream_within_a_host(fabmark, cluster):
    launcher = cluster.launcher(fabmark.library, sorted(list(cluster.hosts)[:2] * 2))
    rows = fabmark.run(*FANS, *TINY, "--format", "csv", launcher=launcher).rows
    assert [messages_at_once(row) for row in rows] == [2, 2]


def test_layouts_and_wildcards_deliver_the_right_data(fabmark):
    layouts = "contiguous,vector:64:24,indexed:3:1:40:0:7:100"
    axes = ["--layout", layouts, "--source", "any", "--datatype", "byte,double", "--sizes", "0,70000"]
    rows = fabmark.measure("pingping", "bandwidth", "sendrecv", *axes, "--window", "2", "--no-probes", *QUICK)
    assert (len(rows), statuses(rows)) == (36, {"ok"})


@pytest.mark.parametrize("offset", [65, 30, 130, 170], ids=["block", "gap", "last block", "behind the last"])
def test_a_corrupted_byte_in_a_layout(fabmark, offset):
    run = ["latency", "--layout", "vector:64:24", "--sizes", "52", *QUICK]
    fabmark.run(*run, fault=f"corrupt recv 1 52 52 {offset}").expect(1).says_once("wrong data", f"offset {offset} ")


@pytest.mark.parametrize("request_", ["unirandom", "multi-thread-latency", "latency --threads 2"])
def test_a_corrupted_byte(fabmark, request_):
    outcome = fabmark.run(*request_.split(), "--sizes", "52", *QUICK, fault="corrupt recv 1 52 52 7")
    outcome.expect(1).says_once("wrong data", "offset 7 ")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("latency --layout vector:4:8", "longer than its stride"),
        ("latency --layout indexed:4", "indexed:BLOCK:GAP"),
        ("latency --layout indexed:1048576:1", "limit"),
        ("exchange --source any", "changes none"),
        ("latency --threads 1:2:3", "SENDER:RECEIVER"),
        ("latency --threads 1:2", "only multi-thread-latency"),
    ],
)
def test_refusals(fabmark, arguments, message):
    fabmark.run(*arguments.split()).expect(2).says_once(message)


def test_partitions(fabmark):
    run = ["latency", "partitioned-latency", "--partitions", "3,8", "--buffers", "hot,cold", "--sizes", "80000"]
    rows = [row for row in fabmark.measure(*run, *QUICK) if row["benchmark"] != "latency"]
    assert statuses(rows) in (
        {"ok", "skipped: the size does not divide into 3 partitions"},
        {"skipped: this MPI has no partitioned sends"},
    )
    assert fabmark.library != "mpich" or "ok" in statuses(rows)


def test_each_thread_runs_the_benchmark_and_the_level_is_recorded(fabmark):
    names = ["latency", "bandwidth", "exchange", "allreduce", "multi-thread-latency"]
    rows = fabmark.measure(*names, "--threads", "2", *TINY, "-o", "r.json")
    assert [messages_at_once(row) for row in rows] == [2, 2, 8, 2, 2]
    assert all("threads=2" in row["variant"] for row in rows)
    assert json.loads(Path("r.json").read_text())["circumstances"]["settings"]["thread level"] == "MPI_THREAD_MULTIPLE"


@pytest.mark.parametrize(("name", "variant"), [("thread", "threads=1:2"), ("process", "processes=2:2")])
def test_what_changes_the_process_runs_only_alone(fabmark, name, variant):
    (alone,) = fabmark.measure(f"multi-{name}-latency", *TINY)
    assert (alone["status"], alone["variant"]) == ("ok", variant)
    plain, beside = fabmark.measure("latency", f"multi-{name}-latency", *TINY, "-o", "r.json")
    assert plain["status"] == "ok"
    assert "would change the other benchmarks" in beside["status"]
    assert 'MPI_THREAD_MULTIPLE"' not in Path("r.json").read_text()


def test_start_up_is_one_sample_of_this_launch(fabmark):
    outcome = fabmark.run("init", "--format", "json", "--no-probes", *QUICK, ranks=3).expect(0)
    (point,) = outcome.json["points"]
    assert (point["operations"], point.get("time_low_us")) == (1, None)
    assert 100 < point["figures"]["fastest_rank_us"] <= point["time_rank_mean_us"] <= point["time_us"]
    assert point["time_us"] < outcome.seconds * 1e6
