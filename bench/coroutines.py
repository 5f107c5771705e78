"""Measures the coroutine library beside raw calls, and the raw UCX layer beside ucx_perftest."""

import argparse
import time
from statistics import median

from harness import LIBRARIES, Job, Setup, work_in_scratch_folder
from targets import at_most, near_one, span

MEBIBYTE = 2**20


def perftest(test: str, size: int, *options: str) -> list[float]:
    """The figures of its last row: iterations, three times in us, two bandwidths in MiB/s, two rates."""
    server = Job(["ucx_perftest", "-c", "0"])
    time.sleep(0.3)
    iterations = max(min(2**31 // size, 300_000), 500)
    words = ["-t", test, "-s", str(size), "-n", str(iterations), "-w", str(iterations // 10), "-c", "1", "-f"]
    output = Job(["ucx_perftest", "127.0.0.1", *words, *options]).finish().expect(0).out
    server.finish()
    return [float(word) for word in output.splitlines()[-1].removeprefix("Final:").split()]


def against_perftest(setup: Setup, launches: int) -> None:
    for size in (8, 65536, MEBIBYTE):
        latencies, bandwidths = [], []
        for _ in range(launches):
            axes = ("--layer", "ucx", "--progress", "poll", "--sizes", str(size), "--no-probes", "--budget", "50ms")
            latency, bandwidth = setup.fabmark("latency", "bandwidth", *axes, launcher=setup.bound_pair()).rows
            latencies.append(float(latency["time_us"]) / perftest("tag_lat", size)[3])
            bandwidths.append(float(bandwidth["bandwidth_mb_s"]) / (perftest("tag_bw", size)[5] * MEBIBYTE / 1e6))
        near_one(f"raw UCX over tag_lat, {size} B", median(latencies), detail=span("launches", latencies))
        near_one(f"raw UCX over tag_bw, {size} B", median(bandwidths), detail=span("launches", bandwidths))


def library_cost(setup: Setup, *sizes: int) -> None:
    outcome = setup.launch(setup.built("bench/coroutine_cost"), *map(str, sizes), launcher=setup.bound_pair())
    for kind, transport, *words in map(str.split, outcome.out.splitlines()):
        if kind == "idle":
            at_most(f"{transport}, idle", float(words[0]), 1, "% of a core")
            at_most(f"{transport}, waking up", float(words[1]), 300, " us")
            continue
        size, pending, ratio, raw_us = words
        what = f"{transport}, {size} B, {pending} pending: coroutines over raw"
        at_most(what, float(ratio), 1.1 if int(size) < 65536 else 1.03, detail=f"raw takes {float(raw_us):.3g} us")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--libraries", nargs="*", default=LIBRARIES)
    parser.add_argument("--launches", type=int, default=11)
    arguments = parser.parse_args()
    work_in_scratch_folder()
    for setup in map(Setup, arguments.libraries):
        print(setup)
        library_cost(setup, 8, 65536, MEBIBYTE, 16 * MEBIBYTE)
    against_perftest(Setup("mpich"), arguments.launches)


if __name__ == "__main__":
    main()
