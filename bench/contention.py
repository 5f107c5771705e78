"""Measures streams and multicast on hosts at 1 Gbit/s. Needs root."""

import json
from pathlib import Path
from statistics import median
from typing import Any

from harness import LIBRARIES, Cluster, Setup, work_in_scratch_folder
from targets import at_least, near_one

HOSTS = ["n1", "n2", "n3", "n4"]
LINK_MB_S = 125


def streams(setup: Setup, cluster: Any) -> None:
    launcher = cluster.launcher(setup.library, ["n1", "n1", "n2", "n2"])
    setup.fabmark("bandwidth", "bcast", "--sizes", "4MiB", "--streams", "1,2", "-o", "r.json", launcher=launcher)
    points = json.loads(Path("r.json").read_text())["points"]
    for one, two in zip(points[::2], points[1::2], strict=True):
        ratio = two["bandwidth_mb_s"] / one["bandwidth_mb_s"]
        near_one(f"{one['benchmark']}, two streams over one", ratio, detail=f"fairness {two['figures']['fairness']}")


def multicast(setup: Setup, cluster: Any) -> None:
    def percent_of_link(layer: str) -> float:
        # Far more than the 128 KiB that the links let through at once.
        words = ("bcast", "--layer", layer, "--sizes", "8MiB", "--no-probes")
        rows = [setup.fabmark(*words, launcher=cluster.launcher(setup.library, HOSTS)).rows[0] for _ in range(3)]
        return 100 * median(float(row["bandwidth_mb_s"]) for row in rows) / LINK_MB_S

    detail = f"MPI_Bcast has {percent_of_link('mpi'):.0f}%"
    at_least("multicast to three receivers", percent_of_link("multicast"), 80, "% of the link", detail)


def main() -> None:
    work_in_scratch_folder()
    cluster = Cluster(len(HOSTS), Path.cwd())
    cluster.limit("1gbit")
    for setup in map(Setup, LIBRARIES):
        print(setup)
        streams(setup, cluster)
        multicast(setup, cluster)
    cluster.close()


if __name__ == "__main__":
    main()
