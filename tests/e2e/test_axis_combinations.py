"""Seeded combinations of axes under a known delay: each point must show it, be skipped, or be refused."""

import os
import random

import pytest

from launch import QUICK, Fabmark

DELAY_US = 1000
SEED_COUNT = int(os.environ.get("AXIS_SEED_COUNT", "12"))
POINT_TO_POINT = ["latency", "bandwidth", "bi-bandwidth", "multi-latency", "pingping", "sendrecv", "exchange"]
COLLECTIVES = ["barrier", "bcast", "reduce", "allreduce", "gather", "scatter", "allgather", "alltoall", "alltoallv"]
OTHERS = ["bcast-pipelined", "congested-latency", "congested-allreduce", "put-latency", "get-bandwidth"]
AXES = {
    "--mode": ["nonblocking", "persistent"],
    "--buffers": ["cold", "separate"],
    "--validate": ["all"],
    "--streams": ["2"],
    "--threads": ["1", "2"],
    "--layer": ["mpi-coro"],
    "--datatype": ["double", "int32"],
    "--start": ["barrier"],
    "--root": ["rotate", "1"],
    "--counts": ["uneven"],
    "--source": ["any"],
    "--in-place": [None],
}


def draw_arguments(generator):
    """Every draw has a windowed benchmark, so that --window applies."""
    names = ["bandwidth", *generator.sample(POINT_TO_POINT, 2), *generator.sample(COLLECTIVES, 3)]
    arguments = [*dict.fromkeys(names), *generator.sample(OTHERS, 2), "--window", "2"]
    for option in generator.sample(sorted(AXES), generator.randint(1, 3)):
        arguments += filter(None, [option, generator.choice(AXES[option])])
    return [*arguments, "--sizes", generator.choice(["64", "40000"])]


def get_min_time_us(row):
    """The delay hits each operation at least once. A round trip and a window are reported per message."""
    is_round_trip = "latency" in row["benchmark"] and not row["benchmark"].startswith("put")
    return DELAY_US / int(row["window"] or (2 if is_round_trip else 1))


@pytest.mark.parametrize("seed", range(SEED_COUNT))
def test_every_point_shows_an_injected_delay(seed):
    generator = random.Random(seed)
    fabmark = Fabmark(generator.choice(["mpich", "mpich", "openmpi"]))
    arguments = draw_arguments(generator)
    settings = {"DELAY_RANK": "0", "DELAY_US": str(DELAY_US)}
    preload = [fabmark.built("tests/libdelay_every_call.so")]
    outcome = fabmark.run(*arguments, *QUICK, "--no-probes", "--format", "csv", ranks=4, env=settings, preload=preload)
    if outcome.status == 2:
        outcome.says_once("fabmark: ")
        return
    for row in outcome.expect(0).rows:
        if "--streams" in arguments:
            assert row["streams"] == "2", (arguments, row)
        if not row["status"].startswith("skipped"):
            assert row["status"] == "ok"
            for column in ("time_us", "time_mean_us", "time_max_us"):
                assert float(row[column]) >= 0.99 * get_min_time_us(row), (arguments, column, row)
            assert ("impact=" in row["figures"]) == row["benchmark"].startswith("congested"), (arguments, row)


def test_a_delay_in_the_second_stream_shows_in_time_and_tail(fabmark):
    run = ("allreduce", "--sizes", "8", "--streams", "2", "--budget", "20ms")
    (row,) = fabmark.measure(*run, ranks=4, fault="delay allreduce 1 8 8 500")
    assert min(float(row[column]) for column in ("time_us", "time_mean_us", "time_max_us")) >= 500
    assert float(row["time_p99_us"] or 500) >= 500


@pytest.mark.parametrize(
    ("option", "reason"), [("--threads=1", "no form with --threads"), ("--streams=2", "one stream")]
)
def test_a_victim_under_load_refuses_threads_and_streams(any_fabmark, option, reason):
    any_fabmark.run("congested-latency", "congested-allreduce", option, ranks=4).expect(2).says_once(reason)
