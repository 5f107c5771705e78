"""Repeats `links` on four hosts at 1 Gbit/s: healthy, and with the sending of n3 cut to 100 Mbit/s. Needs root."""

import argparse
import json
import statistics
from pathlib import Path

from harness import LIBRARIES, Cluster, Fabmark, work_in_scratch_folder
from targets import often

HOSTS = ["n1", "n2", "n3", "n4"]


def trial(library: str, launcher: list[str], runs: int, bad_host: str | None) -> None:
    fabmark = Fabmark(library)
    expected = [("slow-link", bad_host, "sending")] if bad_host else []
    right = 0
    seconds = []
    rates: dict[bool, list[float]] = {False: [], True: []}
    for _ in range(runs):
        fabmark.run("links", "-o", "r.json", launcher=launcher).expect(0)
        findings = fabmark("explain", "r.json", "--format", "json").json["findings"]
        warnings = [finding for finding in findings if finding["severity"] != "info"]
        if expected == [(found["id"], found.get("from"), found.get("direction")) for found in warnings]:
            right += 1
        else:
            print("  wrong:", [found["message"] for found in warnings])
        result = json.loads(Path("r.json").read_text())
        seconds.append(result["duration_s"])
        for link in result["links"]:
            rates[HOSTS[link["from"]] == bad_host].append(link["bandwidth_mb_s"])
    spans = ", ".join(f"{min(found):.1f} to {max(found):.1f} MB/s" for found in rates.values() if found)
    what = f"{library}, {'names the slow host' if bad_host else 'no warning'}"
    often(what, right, runs, detail=f"{statistics.median(seconds):.1f} s; {spans}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--library", choices=LIBRARIES)
    parser.add_argument("--case", choices=("healthy", "slow"))
    parser.add_argument("--at-once", action="store_true", help="run whole rounds at once, although cores are shared")
    options = parser.parse_args()
    work_in_scratch_folder()
    cluster = Cluster(len(HOSTS), Path.cwd())
    if options.at_once:
        cluster.hide_shared_cores()
    for case in [options.case] if options.case else ["healthy", "slow"]:
        bad_host = "n3" if case == "slow" else None
        cluster.limit("1gbit")
        if bad_host:
            cluster.limit("100mbit", bad_host)
        for library in [options.library] if options.library else LIBRARIES:
            trial(library, cluster.launcher(library, HOSTS), options.runs, bad_host)
    cluster.close()


if __name__ == "__main__":
    main()
