"""Launches fabmark and its peers alike, and reads their figures."""

import atexit
import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/support"))
import cluster
import launch
import link_results
import pythons

Cluster = cluster.Cluster
Fabmark = launch.Fabmark
Job = launch.Job
save_links = link_results.save_links
CORES = launch.CORES
QUICK = launch.QUICK
TCP = launch.TCP
Outcome = Any
Figures = dict[tuple[str, int], float]
LIBRARIES = ("openmpi", "mpich")


@dataclass(frozen=True)
class Setup:
    library: str
    transport: str = "shm"

    def __str__(self) -> str:
        return f"{self.library} {self.transport}"

    def built(self, path: str) -> Path:
        return Path(Fabmark(self.library).built(path))

    def bound_pair(self) -> list[str]:
        return [f"mpirun.{self.library}", "-bind-to", "core", "-n", "2"]

    def command(self, *words: str | Path, **how: Any) -> list[str]:
        how["env"] = (launch.TCP if self.transport == "tcp" else {}) | how.get("env", {})
        return list(Fabmark(self.library).command(*words, **how))

    def launch(self, *words: str | Path, **how: Any) -> Outcome:
        return Job(self.command(*words, **how)).finish(timeout=300).expect(0)

    def peer(self, *words: str | Path, **how: Any) -> Outcome:
        """MPICH 4 over TCP can hang in MPI_Finalize, and the peers do nothing about it."""
        for _ in range(2 if self.transport == "tcp" else 0):
            with contextlib.suppress(subprocess.TimeoutExpired):
                return Job(self.command(*words, **how)).finish(timeout=60).expect(0)
        return self.launch(*words, **how)

    def fabmark(self, *arguments: str | Path, **how: Any) -> Outcome:
        return self.launch(self.built("bin/fabmark"), "run", "--format", "csv", *arguments, **how)


def python_settings(library: str) -> dict[str, str]:
    return dict(pythons.python_settings(Fabmark(library)))


def work_in_scratch_folder() -> None:
    scratch = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, scratch)
    os.chdir(scratch)


def find_program(folder: Path, name: str) -> Path:
    for path in folder.rglob(name):
        if path.is_file():
            return path
    raise SystemExit(f"there is no {name} under {folder}")


def omb_figures(output: str) -> dict[int, float]:
    """The first figure of each row, by size."""
    rows = (line.split() for line in output.splitlines())
    return {int(words[0]): float(words[1]) for words in rows if words and words[0].isdigit()}
