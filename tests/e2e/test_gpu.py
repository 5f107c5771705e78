"""GPU memory without a GPU: on a pretend one, any access by the host to device memory is a crash."""

import pytest

from launch import QUICK, Fabmark, Job

CUDA = ("--memory", "cuda")


class OnPretendGpu(Fabmark):
    @property
    def program(self):
        return self.built("tests/fabmark_on_pretend_gpu")


@pytest.fixture
def gpu(fabmark):
    return OnPretendGpu(fabmark.library)


@pytest.fixture
def any_gpu():
    return OnPretendGpu("mpich")


@pytest.fixture
def nccl(any_gpu):
    if not any_gpu.built("tests/libnccl.so.2").exists():
        pytest.skip("built without NCCL's header")
    return {"LD_LIBRARY_PATH": any_gpu.built("tests"), "PRETEND_GPUS": "4"}


@pytest.mark.parametrize("ranks", [2, 3])
def test_staging_moves_the_right_bytes(gpu, ranks):
    axes = ["--memory", "cuda,cuda:host,pinned:managed", "--sizes", "0,1008,600000", "--counts", "uneven"]
    axes += ["--window", "13"]
    rows = gpu.measure("all", "--layer", "mpi-staged", *axes, "--root", "rotate", *QUICK, ranks=ranks)
    not_staged = ("init", "links", "congested-", "bcast-pipelined")
    excused = ("needs --layer mpi", "no partitioned sends", "works on host memory", "takes no part")
    rows = [row for row in rows if not row["benchmark"].startswith(not_staged) and not row["status"].endswith(excused)]
    assert {row["status"] for row in rows} == {"ok"}
    assert {row["memory"] for row in rows if row["benchmark"] != "barrier"} == {"cuda", "cuda:host", "pinned:managed"}


@pytest.mark.parametrize(
    "request_",
    [
        "pt2pt --sizes 40000001 --window 2",
        "collectives --in-place --sizes 40000",
        "standard gpu-copies --buffers cold --sizes 999",
    ],
)
def test_staging_beyond_its_ring_in_place_and_cold(any_gpu, request_):
    rows = any_gpu.measure(*request_.split(), *CUDA, "--layer", "mpi-staged", *QUICK, ranks=3)
    assert {row["status"] for row in rows} == {"ok"}


@pytest.mark.parametrize("offset", [77, 1003])
def test_a_corrupted_byte_is_found_on_the_device(any_gpu, offset):
    fault = f"corrupt bcast 1 1004 1004 {offset}"
    outcome = any_gpu.run("bcast", *CUDA, "--layer", "mpi-staged", "--sizes", "1004", fault=fault)
    outcome.expect(1).says_once("cuda memory", f"offset {offset} ")


def test_an_aware_mpi_gets_device_memory_and_the_result_says_which(gpu):
    run = ["bandwidth", "alltoall", *CUDA, "--sizes", "8,1MiB", *QUICK, "--format", "json"]
    result = gpu.run(*run, env={"PRETEND_AWARE": "1"}).expect(0).json
    gpus = [rank["gpu"] for rank in result["circumstances"]["ranks"]]
    assert [(one["uuid"], one["shared"]) for one in gpus] == [("GPU-0", False), ("GPU-1", False)]
    shared = gpu.run(*run, env={"PRETEND_AWARE": "1", "PRETEND_GPUS": "1"})
    shared.expect(0).says_once("warning: Ranks 0-1 share GPUs")


@pytest.mark.parametrize(("vouches", "status"), [("1", 0), ("0", 2), ("", 2)])
def test_vouching_for_an_mpi_that_cannot_be_asked(any_gpu, tmp_path, vouches, status):
    stand_in = tmp_path / "osu_alltoall"
    stand_in.symlink_to(any_gpu.program)
    settings = {"PRETEND_AWARE": "1", "PRETEND_SILENT": "1", "FABMARK_ASSUME_GPU_AWARE": vouches}
    outcome = Job(any_gpu.command(stand_in, "-d", "cuda", "-m", "8:8", env=settings)).finish().expect(status)
    assert ("has no way to be asked" in outcome.err) == (status == 2)


def test_windows_in_gpu_memory_are_created_by_default(any_gpu, tmp_path):
    aware = {"PRETEND_AWARE": "1"}
    rows = any_gpu.measure("put-latency", "--memory", "host,cuda", "--sizes", "8", *QUICK, env=aware)
    assert [(row["status"], "creation=create" in row["variant"]) for row in rows] == [("ok", True)] * 2
    stand_in = tmp_path / "osu_put_latency"
    stand_in.symlink_to(any_gpu.program)
    command = any_gpu.command(stand_in, "-m", "8:8", "D", "D", env=aware)
    assert "# Window creation: MPI_Win_create" in Job(command).finish().expect(0).out


def test_a_library_that_crashes_anyway(any_gpu):
    outcome = any_gpu.run("latency", *CUDA, "--sizes", "0,8", "--format", "csv", env={"PRETEND_AWARE": "1"})
    outcome.says_once("crashed", "latency", "cuda memory", "at 8 B")
    assert outcome.rows[0]["status"] == "ok"


def test_the_default_window_is_larger_in_gpu_memory(any_gpu):
    run = ["bandwidth", "--memory", "pinned,cuda", "--sizes", "1MiB", *QUICK]
    assert [row["window"] for row in any_gpu.measure(*run, env={"PRETEND_AWARE": "1"})] == ["8", "64"]


def test_managed_memory_is_moved_before_every_operation(any_gpu):
    run = ["latency", "--memory", "managed:host", "--layer", "mpi-staged", "--sizes", "8", *QUICK, "--format", "csv"]
    for home, other in (("host", "device"), ("device", "host")):
        outcome = any_gpu.run(*run, "--residency", home, env={"PRETEND_LOG": "1"}).expect(0)
        assert outcome.rows[0]["variant"] == f"residency={home}"
        assert outcome.err.count(f"moved to {home}") >= 2 * int(outcome.rows[0]["operations"])
        assert f"moved to {other}" not in outcome.err


@pytest.mark.parametrize(
    ("arguments", "env", "message"),
    [
        ("--memory cuda", {}, "--layer mpi-staged"),
        ("--memory managed", {}, "not GPU-aware"),
        (
            "--memory cuda --assume-gpu-aware",
            {"OMPI_MCA_opal_cuda_support": "0", "MPIR_CVAR_ENABLE_GPU": "0"},
            "switched off",
        ),
        ("--memory host:pinned", {"PRETEND_GPUS": "0"}, "rank 1 on"),
        ("--memory cuda --layer mpi-staged --sizes 600MiB", {}, "a GPU of"),
        ("--layer mpi-staged", {}, "only GPU memory"),
        ("--residency host", {}, "--memory managed"),
    ],
)
def test_refusals(gpu, arguments, env, message):
    gpu.run("latency", *arguments.split(), env=env).expect(2).says_once(message)


def test_the_real_program_without_a_device(fabmark):
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    listed = fabmark("list", "--format", "json", env=hidden).json["unavailable"][0]["description"]
    assert any(cause in listed for cause in ("without CUDA", "no NVIDIA driver", "no GPU is visible"))
    fabmark("run", *CUDA, env=hidden).expect(2).says_once(listed)


@pytest.mark.parametrize("place", [[], ["--in-place"]])
def test_nccl_rows_mean_what_mpi_rows_do(any_gpu, nccl, place):
    run = [
        "pt2pt",
        "collectives",
        *CUDA,
        "--layer",
        "nccl",
        "--sizes",
        "1200,120000",
        "--root",
        "rotate",
        *place,
        *QUICK,
    ]
    rows = [row for row in any_gpu.measure(*run, ranks=3, env=nccl) if row["layer"] == "nccl"]
    assert all(row["status"] == "ok" or row["status"].startswith("skipped: NCCL has no") for row in rows)
    assert len({row["benchmark"] for row in rows if row["status"] == "ok"}) == (12 if place else 16)


def test_queued_nccl_calls_are_validated_and_reported_per_call(any_gpu, nccl):
    run = ["sendrecv", "allreduce", "gather", *CUDA, "--layer", "nccl", "--sizes", "1200", "--queue-depth", "1,20"]
    rows = any_gpu.measure(*run, "--validate", "all", *QUICK, env=nccl, fault="delay allreduce 1 1200 1200 1000")
    assert [row["status"] for row in rows] == ["ok"] * 6
    for row in rows:
        depth = 20 if "queue-depth=20" in row["variant"] else 1
        assert int(row["validated_count"]) >= depth * int(row["operations"])
        if row["benchmark"] == "allreduce":
            assert 1000 <= float(row["time_min_us"]) < 10_000


def test_nccl_on_a_shared_gpu(any_gpu, nccl):
    outcome = any_gpu.run("latency", *CUDA, "--layer", "nccl", env=nccl | {"PRETEND_GPUS": "1"})
    outcome.expect(2).says_once("NCCL_HOSTID")


def test_coroutines_carry_device_memory_only_where_the_transport_can(gpu):
    run = ["latency", "bandwidth", *CUDA, "--sizes", "8,1MiB", *QUICK]
    rows = gpu.measure(*run, "--layer", "mpi-coro", env={"PRETEND_AWARE": "1"})
    assert {row["status"] for row in rows} == {"ok"}
    gpu.run(*run, "--layer", "mpi-coro").expect(2).says_once("not GPU-aware")
    gpu.run(*run, "--layer", "ucx-coro").expect(2).says_once("UCX", "no CUDA support")
