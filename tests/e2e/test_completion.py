"""Completion in bash."""

import pytest

from launch import ROOT, Job

ASK = """
. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
_fabmark "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}"
"""


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ex", "explain"),
        ("run allr", "allreduce"),
        ("run --in-place allr", "allreduce"),
        ("run --la", "--layer --layout"),
        ("run --layer mpi,u", "mpi,ucx mpi,ucx-coro"),
        ("run --budget a", ""),
        ("run -o a", ""),
        ("compare --th", "--threshold"),
    ],
)
def test_it_offers(any_fabmark, typed, offered):
    words = ["bash", "-c", ASK, ROOT / "packaging/completion.bash", any_fabmark.program, *typed.split()]
    assert Job(words).finish().expect(0).out.strip() == offered
