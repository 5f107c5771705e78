"""Counts the planted causes that the probes name and their false warnings, and times them.

usage: probes.py [planted] [healthy] [loaded] [time] [openmpi] [mpich]
"""

import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

from harness import CORES, LIBRARIES, QUICK, TCP, Cluster, Fabmark, work_in_scratch_folder
from targets import at_most, note, often

SHORT = ("latency", "--sizes", "8", *QUICK, "-o", "r.json")
EAGER = {
    "openmpi": ("OMPI_MCA_btl_vader_eager_limit", 16384, 16328),
    "mpich": ("UCX_RNDV_THRESH", 20000, 19999),
}
SLOW_BCAST = {
    "OMPI_MCA_coll_tuned_use_dynamic_rules": 1,
    "OMPI_MCA_coll_tuned_bcast_algorithm": 3,
    "OMPI_MCA_coll_tuned_bcast_algorithm_segmentsize": 64,
}
Findings = list[dict[str, Any]]


def run(library: str, *more: str, **how: Any) -> float:
    return float(Fabmark(library).run(*SHORT, *more, **how).expect(0).seconds)


def explain(library: str, runs: int, **how: Any) -> list[Findings]:
    """The probes' findings in each of some runs."""
    fabmark = Fabmark(library)
    found = []
    for _ in range(runs):
        run(library, **how)
        findings = fabmark("explain", "r.json", "--format", "json").json["findings"]
        found.append([one for one in findings if one["id"] in ("transport", "protocol-switch")])
    return found


def count(runs: list[Findings], **wanted: object) -> int:
    return sum(any(wanted.items() <= one.items() for one in findings) for findings in runs)


def standard_findings(library: str, *names: str, **how: Any) -> Findings:
    fabmark = Fabmark(library)
    fabmark.run(*names, "-o", "r.json", **how).expect(0)
    return list(fabmark("explain", "r.json", "--format", "json").json["findings"])


def one_core(library: str) -> list[str]:
    return ["taskset", "-c", "0", f"mpirun.{library}", "-bind-to", "none", "-n", "2"]


def planted(library: str, cluster: Any) -> None:
    hosts = cluster.launcher(library, ["n1", "n2"])

    def names(cause: str, wanted: dict[str, object], **how: Any) -> None:
        often(f"names {cause}", count(explain(library, 10, **how), **wanted), 10)

    names("TCP within a host", {"transport": "tcp", "severity": "warning"}, env=TCP)
    names("TCP across hosts", {"transport": "tcp", "interface": "eth0"}, launcher=hosts)
    setting, value, limit = EAGER[library]
    names(f"an eager limit of {limit} B", {"bytes": limit, "mode": "both", "setting": setting}, env={setting: value})
    if library == "mpich":
        wanted: dict[str, object] = {"transport": "shared-memory", "severity": "warning"}
        names("shared memory across host names", wanted, launcher=hosts, env={"UCX_TLS": "all"})
    else:
        runs = [standard_findings(library, "bcast", "allgather", env=SLOW_BCAST) for _ in range(10)]
        often("names a bcast in 64-byte segments", count(runs, id="guideline", severity="warning"), 10)


def healthy(library: str, cluster: Any) -> None:
    runs = [standard_findings(library) for _ in range(20)]
    often("no warning in the standard suite", 20 - count(runs, severity="warning"), 20)
    runs = explain(library, 20, launcher=cluster.launcher(library, ["n1", "n2"]))
    often("no warning of the probes on two hosts", 20 - count(runs, severity="warning"), 20)


def loaded(library: str, _cluster: Any) -> None:
    setting, value, limit = EAGER[library]

    def report(case: str, **how: Any) -> None:
        runs = explain(library, 10, env={setting: value}, **how)
        wrong = sum(one.get("bytes", limit) != limit for findings in runs for one in findings)
        note(f"{case}, of 10 runs: the eager limit in {count(runs, bytes=limit)}, a wrong one in {wrong}")

    report("one core", launcher=one_core(library))
    hogs = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(CORES)]
    try:
        report("a busy loop on each core")
    finally:
        for hog in hogs:
            hog.kill()


def time(library: str, cluster: Any) -> None:
    def report(case: str, **how: Any) -> None:
        pairs = [(run(library, **how), run(library, "--no-probes", **how)) for _ in range(5)]
        added = statistics.median(pair[0] for pair in pairs) - statistics.median(pair[1] for pair in pairs)
        at_most(f"the probes add, {case}", 1000 * added, 200, " ms")

    report("shared memory")
    report("8 ranks", ranks=8)
    report("one core", launcher=one_core(library))
    for rate in ("1gbit", "100mbit"):
        cluster.limit(rate)
        report(rate, launcher=cluster.launcher(library, ["n1", "n2"]))


def main() -> None:
    work_in_scratch_folder()
    parts = [planted, healthy, loaded, time]
    for library in [name for name in LIBRARIES if name in sys.argv] or LIBRARIES:
        print(library)
        cluster = Cluster(2, Path.cwd())
        for part in [part for part in parts if part.__name__ in sys.argv] or parts:
            part(library, cluster)
        cluster.close()


if __name__ == "__main__":
    main()
