"""One-sided calls deliver the right data under every synchronisation and window, and wrong data is found."""

import pytest

from launch import QUICK, TCP

SYNCS = "flush,flush-local,lock,lock-all,fence,pscw"
EVERY_WINDOW = ("--creation", "allocate,create,dynamic")
BRIEF = (*QUICK, "--no-probes")


def planted(fabmark, fault):
    return {"env": {"ONE_SIDED_FAULT": fault}, "preload": [fabmark.built("tests/libone_sided_faults.so")]}


def statuses(rows):
    return {row["status"] for row in rows}


def test_every_synchronisation_and_window(fabmark):
    rows = fabmark.measure("one-sided", "--sync", SYNCS, *EVERY_WINDOW, "--sizes", "1008", *BRIEF)
    assert len(rows) == 32 * 6 * 3 + 3
    assert statuses(row for row in rows if row["benchmark"] != "busy-target-put") == {"ok"}


def test_several_targets_and_origins(fabmark):
    names = ["one-put-all", "all-get-all", "exchange-put", "all-accumulate-one"]
    rows = fabmark.measure(*names, "--sync", SYNCS, "--buffers", "hot,cold", "--sizes", "1008", *BRIEF, ranks=3)
    assert statuses(rows) == {"ok"}


def test_streams_on_one_host_have_windows_of_their_own(fabmark):
    names = ["put-bandwidth", "get-latency", "accumulate-latency", "window"]
    rows = fabmark.measure(*names, "--streams", "3", *EVERY_WINDOW, "--sizes", "8,2M", *BRIEF, ranks=6)
    skipped = {row["benchmark"] for row in rows if row["status"] != "ok"}
    assert skipped == ({"window"} if fabmark.library == "openmpi" else set())


def test_every_operator(any_fabmark):
    axes = ["--op", "sum,prod,min,max,band,bor,bxor", "--datatype", "int8,int64", "--sizes", "9000"]
    assert statuses(any_fabmark.measure("get-accumulate-latency", "fetch-and-op-bandwidth", *axes, *BRIEF)) == {"ok"}


@pytest.mark.parametrize(
    ("kind", "call", "first", "rank"),
    [
        ("short", "put", 1, 1),
        ("short", "get", 1, 0),
        ("short", "accumulate", 1, 1),
        ("drop", "accumulate", 3, 1),
        ("stale", "fetch-and-op", 2, 0),
        ("stale", "compare-and-swap", 2, 0),
    ],
)
def test_wrong_data_is_found(any_fabmark, kind, call, first, rank):
    fault = planted(any_fabmark, f"{kind} {call} {first}")
    outcome = any_fabmark.run(f"{call}-latency", "--sizes", "4096", *BRIEF, **fault)
    outcome.expect(1).says_once(f"wrong data in {call}-latency", f"rank {rank}")


def test_a_delay_in_each_call_is_in_the_time(any_fabmark):
    axes = ["--sync", "flush,fence,pscw", "--window", "4", "--sizes", "8"]
    rows = any_fabmark.measure("put-latency", "put-bandwidth", *axes, *BRIEF, **planted(any_fabmark, "delay put 1"))
    assert min(float(row["time_us"]) for row in rows) > 299


def test_bandwidths_follow_their_formulas(any_fabmark):
    factors = {"get-latency": 1, "put-bi-bandwidth": 2, "one-put-all": 3, "exchange-get": 2}
    for row in any_fabmark.measure(*factors, "--sizes", "4096", *BRIEF, ranks=4):
        bandwidth = factors[row["benchmark"]] * 4096 / float(row["time_us"])
        assert float(row["bandwidth_mb_s"]) == pytest.approx(bandwidth, rel=1e-4)


def test_a_wide_compare_and_swap_does_not_end_the_run(fabmark):
    rows = fabmark.measure("compare-and-swap-latency", "--datatype", "int64", *EVERY_WINDOW, *BRIEF)
    assert statuses(row for row in rows if "Open MPI 4 crashes" not in row["status"]) == {"ok"}


def test_a_window_that_cannot_be_made_is_skipped(fabmark):
    env = TCP | {"OMPI_MCA_osc": "sm"}
    rows = fabmark.measure("latency", "put-latency", *EVERY_WINDOW, "--sizes", "8", *BRIEF, env=env)
    refused = [row["status"].startswith("skipped: the library cannot make") for row in rows if row["status"] != "ok"]
    assert refused == ([True, True] if fabmark.library == "openmpi" else [])


def test_windows_of_small_and_odd_sizes(fabmark):
    rows = fabmark.measure("window", "put-latency", "--sizes", "1:64,1001", "--creation", "allocate,create", *QUICK)
    assert {row["status"] for row in rows} == {"ok"}
