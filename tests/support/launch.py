"""Runs fabmark as a user would, with a time-out, and leaves no process behind."""

import contextlib
import csv
import io
import json
import os
import re
import signal
import subprocess
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CORES = len(os.sched_getaffinity(0))
QUICK = ("--budget", "1ms", "--precision", "50%")
# Open MPI would wait two seconds for the other ranks of a failed job, which only those of a crashed one need.
NO_GRACE = {"OMPI_MCA_odls_base_sigkill_timeout": "0"}
TCP = {
    "OMPI_MCA_btl": "tcp,self",
    "OMPI_MCA_btl_tcp_if_include": "lo",
    "MPIR_CVAR_NOLOCAL": "1",
    "UCX_TLS": "tcp,self",
    "UCX_NET_DEVICES": "lo",
}


@dataclass
class Outcome:
    status: int
    out: str
    err: str
    seconds: float

    def expect(self, status):
        assert self.status == status, self.out[-2000:] + self.err[-4000:]
        return self

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out)))

    @property
    def json(self):
        return json.loads(self.out)

    def says_once(self, *pieces):
        lines = [line for line in self.err.splitlines() if all(piece in line for piece in pieces)]
        assert len(lines) == 1, self.err
        return self


class Job:
    """A command and everything that it starts, known by a mark in their environment."""

    def __init__(self, command, env=None, stdin=""):
        self.mark = uuid.uuid4().hex
        self.stdin = stdin
        self.started = time.perf_counter()
        as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
        prompt = {} if any(str(word).startswith(("FAULT=signal", "FAULT=fail")) for word in command) else NO_GRACE
        self.process = subprocess.Popen(
            list(map(str, command)),
            env=os.environ | as_root | prompt | {"TEST_JOB": self.mark} | (env or {}),
            stdin=subprocess.PIPE if stdin else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def pids(self):
        found = []
        for path in Path("/proc").glob("[0-9]*/environ"):
            with contextlib.suppress(OSError):
                if self.mark.encode() in path.read_bytes():
                    found.append(int(path.parent.name))
        return found

    def ranks(self):
        """The process id of each rank that has become fabmark."""
        found = {}
        for pid in self.pids():
            with contextlib.suppress(OSError):
                rank = re.search(rb"(?:PMI|OMPI_COMM_WORLD)_RANK=(\d+)", Path(f"/proc/{pid}/environ").read_bytes())
                if rank and Path(f"/proc/{pid}/comm").read_text() == "fabmark\n":
                    found[int(rank[1])] = pid
        return found

    def finish(self, timeout=120):
        try:
            out, err = self.process.communicate(self.stdin or None, timeout)
            seconds = time.perf_counter() - self.started
        finally:
            for pid in self.pids():
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
        return Outcome(self.process.returncode, out, err, seconds)


@dataclass
class Fabmark:
    library: str

    def built(self, path):
        return ROOT / "build" / self.library / path

    @property
    def program(self):
        return self.built("bin/fabmark")

    def __call__(self, *arguments, env=None, stdin=""):
        """With no launcher."""
        return Job([self.program, *arguments], env, stdin).finish()

    def launcher(self, ranks):
        spare = ["--oversubscribe"] if self.library == "openmpi" else []
        return [f"mpirun.{self.library}", *spare, "-n", str(ranks)]

    def command(self, *words, ranks=2, launcher=None, fault=None, env=None, preload=()):
        """The line that starts `words` on each rank. `fault` is as in faults.cpp."""
        launcher = launcher or self.launcher(ranks)
        settings = dict(env or {})
        preloaded = [self.built("tests/libfaults.so")] if fault else []
        if int(launcher[-1]) > CORES:
            preloaded.append(self.built("tests/libyield.so"))
            settings["OMPI_MCA_mpi_yield_when_idle"] = "1"
        settings |= {"LD_PRELOAD": ":".join(map(str, [*preloaded, *preload])), "FAULT": fault or ""}
        return [*launcher, "env", *(f"{name}={value}" for name, value in settings.items()), *map(str, words)]

    def start(self, *arguments, **how):
        return Job(self.command(self.program, "run", *arguments, **how))

    def run(self, *arguments, **how):
        return self.start(*arguments, **how).finish()

    def measure(self, *arguments, **how):
        """The CSV rows of a run that must succeed."""
        return self.run(*arguments, "--format", "csv", **how).expect(0).rows
