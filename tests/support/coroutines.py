"""Runs tests/coro."""

from launch import Job

TRANSPORTS = ("mpi", "ucx")
MODES = ("adaptive", "poll", "event")


def check(fabmark, *words, ranks=2, program=None, **how):
    command = fabmark.command(program or fabmark.built("tests/coro_check"), *words, ranks=ranks, **how)
    outcome = Job(command).finish().expect(0)
    assert (outcome.out, outcome.err) == ("passed\n" * ranks, "")
