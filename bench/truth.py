"""Measures the standard suite's default figures against injected stalls, corruption and token buckets."""

import argparse
import itertools
import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any

from harness import LIBRARIES, Cluster, Job, Outcome, Setup, work_in_scratch_folder
from targets import at_least, at_most, note, often

Point = dict[str, Any]
STALL_US = 1000
# The injected call of each benchmark, and the number of reported times in one of its operations.
INJECTED_CALLS = {"allreduce": ("allreduce", 1), "latency": ("recv", 2), "bcast": ("bcast", 1), "gather": ("gather", 1)}
GIGABIT_MB_S = 119.5


@dataclass
class Suite:
    """Runs the standard suite, on one host or across two."""

    setup: Setup
    repeats: int
    launch_options: dict[str, Any] = field(default_factory=dict)

    def run(self, *arguments: str, fault: str | None = None, output: str = "result.json") -> Outcome:
        command = [str(self.setup.built("bin/fabmark")), "run", *arguments, "-o", output]
        return Job(self.setup.command(*command, fault=fault, **self.launch_options)).finish(timeout=600)

    def measure(self, *arguments: str, fault: str | None = None, output: str = "result.json") -> list[Point]:
        self.run(*arguments, fault=fault, output=output).expect(0)
        return list(json.loads(Path(output).read_text())["points"])

    def analyze(self, *arguments: str) -> Outcome:
        return Job([self.setup.built("bin/fabmark"), *arguments, "--format", "json"]).finish()


def make_fault(kind: str, benchmark: str, value: int, period: int) -> str:
    rank = 0 if benchmark == "gather" else 1  # one that receives
    return f"{kind} {INJECTED_CALLS[benchmark][0]} {rank} 1 {1 << 30} {value} {period}"


def has_recurring_stall(point: Point) -> bool:
    return "stall" in point and point["stall"]["cause"] != "machine"


def get_half_width(point: Point) -> float:
    return float(max(point["time_high_us"] / point["time_us"] - 1, 1 - point["time_low_us"] / point["time_us"]))


def measure_stalls(suite: Suite) -> None:
    suite.measure(output="clean.json")
    for period in (10, 100):
        found, accurate, regressions = [], [], []
        for benchmark, (_, divisor) in INJECTED_CALLS.items():
            added_us = STALL_US / period / divisor
            for point in suite.measure(fault=make_fault("delay", benchmark, STALL_US, period)):
                is_expected = added_us >= point["time_us"] / 4 if period == 10 else point["time_us"] < 20
                if point["benchmark"] == benchmark and is_expected:
                    found.append(has_recurring_stall(point))
                    # The median leaves the stalls out, and shares the machine's state with the mean.
                    ratio = point["time_mean_us"] / (point["time_us"] + added_us)
                    accurate.append(abs(ratio - 1) <= 0.25)
                    if period == 10 and not accurate[-1]:
                        detail = f"a median of {point['time_us']} us and a maximum of {point['time_max_us']} us"
                        note(f"{benchmark} at {point['bytes']} B: {ratio:.2f} of the true mean, with {detail}")
            regressions.append(suite.analyze("compare", "clean.json", "--vs", "result.json").status == 1)
        often(f"1 ms in every {period}th call, points with a stall", sum(found), len(found))
        if period == 10:
            often("points with a mean within 25%", sum(accurate), len(accurate))
        else:
            note(f"points with a mean within 25%: {sum(accurate)} of {len(accurate)}")
        often("compare exits 1", sum(regressions), len(regressions))


def measure_corruption(suite: Suite) -> None:
    benchmarks = itertools.islice(itertools.cycle(INJECTED_CALLS), suite.repeats)
    statuses = [
        suite.run("--seed", str(seed), fault=make_fault("corrupt", benchmark, 0, 1000)).status
        for seed, benchmark in enumerate(benchmarks)
    ]
    often("one bit in every 1000th message, exit 1", statuses.count(1), len(statuses), 0.95)


def measure_idle_runs(suite: Suite) -> None:
    clean_count, widths = 0, []
    for seed in range(suite.repeats):
        widths.append([get_half_width(point) for point in suite.measure("--seed", str(seed))])
        findings = suite.analyze("explain", "result.json").json["findings"]
        warnings = [item["message"] for item in findings if item["id"] == "stall" and item["severity"] == "warning"]
        clean_count += not warnings
        for message in warnings:
            note(message)
    often("no fault, runs without a stall warning", clean_count, suite.repeats, 0.95)

    def summarize_percent(is_counted: Callable[[float], bool]) -> tuple[float, str]:
        percents = [100 * sum(map(is_counted, run)) / len(run) for run in widths]
        return median(percents), f"single runs {min(percents):.0f} to {max(percents):.0f}%"

    for limit, target in ((0.05, 90), (0.02, 65)):
        percent, detail = summarize_percent(limit.__ge__)
        at_least(f"points within +-{limit:.0%}", percent, target, "%", detail)
    percent, detail = summarize_percent((0.1).__lt__)
    at_most("points wider than +-10%", percent, 2, "%", detail)


def measure_token_buckets(suite: Suite, hosts: Cluster) -> None:
    for (rate, rate_mb_s), burst in itertools.product(
        [("1gbit", GIGABIT_MB_S), ("100mbit", GIGABIT_MB_S / 10)], ["32k", "1m"]
    ):
        hosts.limit(rate, burst=burst)
        # Larger messages dwarf every burst, and take minutes at 100 Mbit/s.
        sizes = [] if rate == "1gbit" else ["--sizes", "1:64KiB"]
        points = suite.measure("bandwidth", "bi-bandwidth", "multi-bandwidth", "latency", *sizes)
        ratios = [point["bytes"] / point["time_us"] / rate_mb_s for point in points if "window" in point]
        at_most(f"highest bandwidth over the link's rate, {rate} with a burst of {burst}", max(ratios), 1.03)


def main() -> None:
    parts = {"stalls": measure_stalls, "corruption": measure_corruption, "idle": measure_idle_runs}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--libraries", nargs="+", default=LIBRARIES)
    parser.add_argument("--networks", nargs="+", choices=["shm", "shaped"], default=["shm", "shaped"])
    parser.add_argument("--parts", nargs="+", choices=[*parts, "buckets"], default=[*parts, "buckets"])
    parser.add_argument("--repeats", type=int, default=20, help="on shared memory; shaped hosts get a fifth")
    options = parser.parse_args()
    work_in_scratch_folder()
    for library, network in itertools.product(options.libraries, options.networks):
        print(f"{library} {network}", flush=True)
        suite = Suite(Setup(library), options.repeats)
        hosts = Cluster(2, Path(tempfile.mkdtemp(dir="."))) if network == "shaped" else None
        if hosts:
            hosts.limit("1gbit")
            launcher = hosts.launcher(library, ["n1", "n2"])
            suite = Suite(Setup(library), max(1, options.repeats // 5), {"launcher": launcher})
        for name in options.parts:
            if name in parts:
                parts[name](suite)
            elif hosts:
                measure_token_buckets(suite, hosts)
        if hosts:
            hosts.close()


if __name__ == "__main__":
    main()
