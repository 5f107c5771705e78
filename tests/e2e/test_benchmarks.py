"""Every benchmark and axis runs, with its data checked, and its figures fit together."""

from pathlib import Path

import pytest

from launch import QUICK, TCP


def statuses(rows):
    return {row["status"] for row in rows}


@pytest.mark.parametrize("ranks", [2, 3, 4, 7])
def test_everything_listed_runs(fabmark, ranks):
    names = [entry["name"] for entry in fabmark("list", "--format", "json").json["benchmarks"]]
    listed = {name for name in names if not name.startswith(("copy-", "multi-thread-", "multi-process-"))}
    rows = fabmark.measure("all", "--sizes", "0,1008,70000", *QUICK, ranks=ranks)
    assert {row["benchmark"] for row in rows} == listed
    (links,) = (row for row in rows if row["benchmark"] == "links")
    assert links["status"].startswith("skipped: needs ranks on two or more hosts")
    rows.remove(links)
    rows = [row for row in rows if ranks >= 4 or not row["benchmark"].startswith("congested-")]
    rows = [row for row in rows if row["status"] != "skipped: this MPI has no partitioned sends"]
    assert statuses(rows) == {"ok"}
    for row in (row for row in rows if row["benchmark"] != "init"):
        times = [float(row[name]) for name in ("time_min_us", "time_low_us", "time_us", "time_high_us")]
        assert times == sorted(times)
        assert times[0] > 0


@pytest.mark.parametrize("ranks", [2, 3, 4])
@pytest.mark.parametrize("place", [[], ["--in-place"]])
def test_collective_variants_deliver_the_right_data(fabmark, ranks, place):
    axes = ["--root", "1,rotate", "--counts", "even,uneven", "--buffers", "hot,cold", "--sizes", "16,40000"]
    rows = fabmark.measure("collectives", *axes, *place, *QUICK, ranks=ranks)
    assert statuses(row for row in rows if "MPICH 4.0 crashes" not in row["status"]) == {"ok"}


def test_every_legal_reduction_is_checked_and_the_rest_skipped(fabmark):
    types, operators = "byte,int8,int16,int32,int64,float,double", "sum,prod,min,max,band,bor,bxor"
    rows = fabmark.measure("allreduce", "--datatype", types, "--op", operators, "--sizes", "4KiB", *QUICK, ranks=7)
    assert len(rows) == 49
    assert sum(row["status"] == "ok" for row in rows) == 39
    assert "skipped: MPI does not define band on float" in statuses(rows)


def test_standard_suite_over_tcp_with_cold_buffers(fabmark):
    assert statuses(fabmark.measure("--buffers", "cold", "--sizes", "8,1MiB", *QUICK, env=TCP)) == {"ok"}


def test_three_gibibytes(fabmark):
    available = int(Path("/proc/meminfo").read_text().split("MemAvailable:")[1].split()[0]) * 1024
    if available < 8 << 30:
        pytest.skip("needs 8 GiB of free memory")
    (row,) = fabmark.measure("bcast", "--sizes", "3GiB")
    assert (row["bytes"], row["status"]) == (str(3 << 30), "ok")


def test_bandwidths_follow_their_formulas(any_fabmark):
    factors = {
        "latency": (1, None),
        "bi-bandwidth": (2, None),
        "multi-bandwidth": (2, None),
        "exchange": (4, None),
        "bcast": (1, 1),
        "allreduce": (1, 1.5),
        "allgather": (4, 0.75),
        "reduce-scatter": (1, 0.75),
    }
    for row in any_fabmark.measure(*factors, "--sizes", "4096", *QUICK, ranks=4):
        blocks, bus = factors[row["benchmark"]]
        bandwidth = blocks * 4096 / float(row["time_us"])
        assert float(row["bandwidth_mb_s"]) == pytest.approx(bandwidth, rel=1e-4)
        if bus:
            assert float(row["bus_bandwidth_mb_s"]) == pytest.approx(bus * bandwidth, rel=1e-4)


def test_ranks_pairs_and_window_axes(any_fabmark):
    axes = ["--ranks", "2,3", "--pairs", "1,2", "--window", "4,16", "--sizes", "8"]
    rows = any_fabmark.measure("multi-bandwidth", "bcast", *axes, *QUICK, ranks=4)
    assert {(row["benchmark"], row["ranks"], row["window"]) for row in rows} == {
        *(("multi-bandwidth", ranks, window) for ranks in "24" for window in ("4", "16")),
        ("bcast", "2", ""),
        ("bcast", "3", ""),
    }


def test_an_odd_rank_waits_and_the_user_is_told(fabmark):
    outcome = fabmark.run("multi-bandwidth", "--sizes", "8", *QUICK, ranks=3).expect(0)
    assert outcome.out.count("3 ranks make 1 pair") == 1
    assert "multi-bandwidth (2 ranks)" in outcome.out
