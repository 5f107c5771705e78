"""The coroutine library as `make sanitize` builds it."""

import pytest

from coroutines import TRANSPORTS, check
from launch import ROOT, Fabmark

# The MPI libraries leak, and UCX's hooks into the allocator fight with ASan's.
SETTINGS = {"ASAN_OPTIONS": "detect_leaks=0", "UCX_MEM_EVENTS": "n"}


@pytest.mark.parametrize(
    "words", ["adaptive semantics", "adaptive stress 20000", "event stress 20000", "poll cycles 9"]
)
@pytest.mark.parametrize("transport", TRANSPORTS)
def test_coroutines(transport, words):
    program = ROOT / "build/sanitize/tests/coro_check"
    check(Fabmark("openmpi"), transport, *words.split(), program=program, env=SETTINGS)
