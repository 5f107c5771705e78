"""Faults planted in a run are reported, and what was measured is kept."""

import contextlib
import fcntl
import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path
from socket import gethostname

import pytest

from launch import QUICK, Fabmark, Job

SWEEP = ("latency", "--sizes", "8,64,4096", "-o", "r.json")
LONG_RUN = ("latency", "--sizes", "8", "--precision", "0.0001%", "--no-probes", "--timeout", "1", "-o", "r.json")


def saved():
    return json.loads(Path("r.json").read_text())


def measured():
    return [point["bytes"] for point in saved()["points"] if "time_us" in point]


def get_failure_finding(fabmark):
    findings = fabmark("explain", "r.json", "--format", "json").expect(1).json["findings"]
    (failure,) = (finding for finding in findings if finding["id"] == "failure")
    return failure


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize(("name", "call"), [("latency", "recv"), ("bcast", "bcast"), ("allreduce", "allreduce")])
def test_a_corrupted_byte(fabmark, name, call):
    outcome = fabmark.run(name, "--sizes", "8,4096", *QUICK, "--format", "csv", fault=f"corrupt {call} 1 4096 4096 77")
    outcome.expect(1).says_once(f"wrong data in {name}", "4 KiB", "rank 1", "offset 77")
    actual, expected = (int(byte, 16) for byte in re.findall(r"0x(\w\w)\b", outcome.err))
    assert actual ^ expected == 0x10
    assert [(row["status"], bool(row["time_us"])) for row in outcome.rows] == [("ok", True), ("wrong data", False)]


def test_a_message_that_never_arrives(any_fabmark):
    any_fabmark.run("gather", "--sizes", "64", *QUICK, fault="drop gather 0 64 64").expect(1).says_once("offset 0")


def test_a_rank_never_starts(any_fabmark):
    late = 'test "$PMI_RANK" = 0 || exec sleep 100; exec "$@"'
    job = Job(any_fabmark.command("sh", "-c", late, "sh", any_fabmark.program, "run", "--timeout", "0.2"))
    outcome = job.finish().says_once("MPI did not start within 1 s")
    assert outcome.status != 0


def test_a_rank_stops_answering(fabmark):
    outcome = fabmark.run(*SWEEP, "--timeout", "2", fault=f"signal recv 1 4096 4096 {signal.SIGSTOP:d}")
    outcome.expect(1).says_once("no progress for 2 s", "latency", "4 KiB", "no response from rank 1")
    assert measured() == [8, 64]
    assert not saved()["complete"]
    assert get_failure_finding(fabmark)["rank"] == 1


@pytest.mark.parametrize(("library", "host", "rank"), [("openmpi", "n3", 2), ("mpich", "n1", 0)])
def test_one_message_names_the_disconnected_host(cluster, library, host, rank):
    fabmark = Fabmark(library)
    options = ("--sizes", "8", "--precision", "0.0001%", "--budget", "60", "--no-probes", "--timeout", "2")
    job = fabmark.start("allreduce", *options, "-o", "r.json", launcher=cluster.launcher(library, list(cluster.hosts)))
    wait_until(Path("r.json").exists)
    cluster.disconnect(host)
    # The launcher runs on n1, and can wait indefinitely for its daemon on a host that it cannot reach.
    reachable_ranks = {0} if host == "n1" else {0, 1, 2, 3} - {rank}
    wait_until(lambda: reachable_ranks.isdisjoint(job.ranks()))
    with contextlib.suppress(subprocess.TimeoutExpired):
        job.process.wait(1)
    for pid in job.pids():
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    job.finish().says_once("error:").says_once("no progress for 2 s", f"host {host}")
    failure = get_failure_finding(fabmark)
    assert (failure["host"], failure["rank"]) == (host, rank)


@pytest.mark.parametrize("rank", [0, 1])
@pytest.mark.parametrize(("kind", "message"), [("signal", "crashed"), ("fail", "error from MPI")])
def test_the_library_fails(fabmark, rank, kind, message):
    outcome = fabmark.run(*SWEEP, fault=f"{kind} recv {rank} 4096 4096 {signal.SIGSEGV:d}")
    outcome.says_once("error:", f"rank {rank}", message, "latency", "4 KiB")
    assert outcome.status != 0
    assert measured() == [8, 64]
    failure = get_failure_finding(fabmark)
    assert [failure[key] for key in ("host", "rank", "benchmark", "bytes")] == [gethostname(), rank, "latency", 4096]
    assert failure.get("signal") == (signal.SIGSEGV if kind == "signal" else None)


@pytest.mark.parametrize("rank", [0, 1])
def test_a_killed_rank(fabmark, rank):
    assert fabmark.run(*SWEEP, fault=f"signal recv {rank} 4096 4096 {signal.SIGKILL:d}").status != 0
    assert "incomplete" in fabmark("show", "r.json").expect(1).out
    # Hydra kills the other ranks with SIGKILL, which leaves no time for a diagnosis.
    if (fabmark.library, rank) == ("openmpi", 1):
        assert get_failure_finding(fabmark)["rank"] == 1


@pytest.mark.parametrize("rank", [0, 1])
def test_a_rank_that_is_suspended_in_finalize(any_fabmark, rank):
    any_fabmark.run(*SWEEP, *QUICK, fault=f"signal finalize {rank} 0 0 {signal.SIGSTOP:d}").expect(0)
    assert saved()["complete"]


def test_rank_0_is_suspended_while_a_reader_holds_up_its_output(fabmark):
    os.mkfifo("out")
    pipe = os.open("out", os.O_RDWR)
    os.write(pipe, bytes(fcntl.fcntl(pipe, fcntl.F_GETPIPE_SZ)))
    into_pipe = ("sh", "-c", 'exec "$@" > out', "sh")
    job = Job(fabmark.command(*into_pipe, fabmark.program, "run", *SWEEP, *QUICK, "--no-probes", "--format", "csv"))
    wait_until(lambda: any("pipe_write" in Path(f"/proc/{pid}/wchan").read_text() for pid in job.ranks().values()))
    os.kill(job.ranks()[0], signal.SIGSTOP)
    os.read(pipe, 1 << 20)
    job.finish().expect(0).says_once("Saved r.json")
    os.close(pipe)


def test_a_waiting_rank_is_suspended(any_fabmark):
    job = any_fabmark.start(*LONG_RUN, "--budget", "3", ranks=3)
    wait_until(Path("r.json").exists)
    os.kill(job.ranks()[2], signal.SIGSTOP)
    assert job.finish().says_once("no progress for 1 s").status != 0


def test_ranks_wait_for_longer_than_the_time_out(any_fabmark):
    any_fabmark.run(*LONG_RUN, "--budget", "7", ranks=3).expect(0)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run(fabmark, stop):
    job = fabmark.start(*SWEEP, "--budget", "30", "--precision", "0.0001%")
    wait_until(lambda: Path("r.json").exists() and measured())
    job.process.send_signal(stop)
    job.finish()
    assert measured()
    assert "incomplete" in fabmark("show", "r.json").expect(1).out


@pytest.mark.parametrize("stuck_rank", [-1, 1], ids=["all", "one"])
def test_the_result_is_final_before_finalize_hangs(any_fabmark, stuck_rank):
    outcome = any_fabmark.run(*SWEEP, *QUICK, ranks=3, fault=f"delay finalize {stuck_rank} 0 0 100000000")
    outcome.expect(0).says_once("MPI_Finalize did not return")
    assert saved()["complete"]


def test_ranks_on_one_core_finish_with_a_warning_first(fabmark):
    launcher = ["taskset", "-c", "0", f"mpirun.{fabmark.library}", "-bind-to", "none", "-n", "2"]
    outcome = fabmark.run("latency", "bcast", "--sizes", "8,64", "--format", "csv", launcher=launcher).expect(0)
    assert outcome.err.startswith("warning: Ranks 0-1 share cores")
    assert {row["start"] for row in outcome.rows} == {"barrier"}
