"""The coroutine library through tests/coro, and its layers through `fabmark run`."""

import pytest

from coroutines import MODES, TRANSPORTS, check
from launch import QUICK, Fabmark, Job


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("transport", TRANSPORTS)
def test_semantics(fabmark, transport, mode):
    check(fabmark, transport, mode, "semantics")


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("transport", TRANSPORTS)
def test_a_million_messages(transport, mode):
    # Both libraries take every mode, but a transport of ours only once.
    library = "openmpi" if (transport == "mpi") == (mode != "event") else "mpich"
    check(Fabmark(library), transport, mode, "stress", 1_000_000, ranks=4)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("transport", TRANSPORTS)
def test_messages_across_hosts(cluster, transport, mode):
    launcher = cluster.launcher("openmpi", ["n1", "n2", "n3", "n4"])
    check(Fabmark("openmpi"), transport, mode, "stress", 50_000, ranks=4, launcher=launcher)
    assert cluster.bytes_sent("n4") > 1_000_000


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_closing_with_work_pending(fabmark, transport):
    check(fabmark, transport, "adaptive", "cycles", 200)


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_beside_an_open_mpi_that_uses_ucx(transport):
    over_ucx = {"OMPI_MCA_pml": "ucx", "OMPI_MCA_pml_ucx_tls": "any", "OMPI_MCA_pml_ucx_devices": "any"}
    fabmark = Fabmark("openmpi")
    preload = [fabmark.built("tests/libreceive_type_check.so")]
    check(fabmark, transport, "adaptive", "semantics", env=over_ucx | {"REQUIRE_BASIC_TYPES": "1"}, preload=preload)


@pytest.mark.parametrize("helpers", [[], ["says_gpu_aware"]], ids=["host-only", "gpu-aware"])
def test_receive_datatypes_do_not_overlap(helpers):
    fabmark = Fabmark("openmpi")
    preload = [fabmark.built(f"tests/lib{name}.so") for name in ["receive_type_check", *helpers]]
    check(fabmark, "mpi", "adaptive", "semantics", env={"OMPI_MCA_pml": "ob1"}, preload=preload)


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_an_exception_on_any_rank_reaches_its_handler(fabmark, transport):
    check(fabmark, transport, "adaptive", "unwinding")


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_over_two_gibibytes(any_fabmark, transport):
    check(any_fabmark, transport, "adaptive", "huge")


def test_the_example(any_fabmark):
    out = Job(any_fabmark.command(any_fabmark.built("examples/ring"))).finish().expect(0).out
    assert "hello from rank 1" in out
    assert out.count("timed out") == 2


def test_every_layer_beside_its_raw_one(fabmark):
    axes = ("--layer", "mpi,mpi-coro,ucx,ucx-coro", "--progress", ",".join(MODES), "--sizes", "0,8,300000")
    rows = fabmark.measure("pt2pt", *axes, *QUICK, "-o", "r.json")
    assert "Layers side by side: bandwidth" in fabmark("show", "r.json").out
    assert "ucx-coro adds" in fabmark("explain", "r.json").out
    assert {row["status"] for row in rows} == {"ok"}
    assert len(rows) == 8 * 10 * 3
    assert all(("added_us" in row["figures"]) == row["layer"].endswith("-coro") for row in rows)
