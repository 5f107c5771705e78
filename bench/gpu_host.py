"""Launches ranks on a GPU host, within the timeout of the current step."""

import importlib.util
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

from harness import Job, Outcome

ROOT = Path(__file__).resolve().parents[1]
# All traffic stays on this host.
OPEN_MPI_SETTINGS = {
    "OMPI_MCA_opal_cuda_support": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "^tcp,ofi,uct",
    "OMPI_MCA_osc": "^ucx",
    "UCX_TLS": "self,sm,cuda",
}
UCX_PML_SETTINGS = {"OMPI_MCA_pml": "ucx", "OMPI_MCA_pml_ucx_tls": "any", "OMPI_MCA_pml_ucx_devices": "any"}
NCCL_SETTINGS = {"NCCL_NET": "Socket", "NCCL_SOCKET_IFNAME": "lo"}


class StepSkippedError(Exception):
    """A step cannot run on this host. The message says why."""


def require_modules(*modules: str) -> None:
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise StepSkippedError(f"the Python package {module} is not installed")


def count_gpus() -> int:
    if "CUDA_VISIBLE_DEVICES" in os.environ:
        return len(os.environ["CUDA_VISIBLE_DEVICES"].split(","))
    if shutil.which("nvidia-smi") is None:
        return 0
    listing = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, timeout=20).stdout
    return sum(line.startswith("GPU ") for line in listing.splitlines())


def find_nccl_wheel_directories() -> list[str]:
    """PyTorch's and JAX's wheels bring NCCL, outside the loader's path."""
    spec = importlib.util.find_spec("nvidia")
    return [f"{directory}/nccl/lib" for directory in (spec and spec.submodule_search_locations) or []]


@dataclass
class GpuHost:
    build_directory: Path
    program: Path
    peers_directory: Path | None
    is_fake: bool
    launch_count: int
    deadline: float = 0
    gpu_count: int = field(default_factory=count_gpus)

    def launch(self, *arguments: str | Path, rank_count: int = 2, settings: dict[str, str] | None = None) -> Outcome:
        """Runs `arguments` on each rank. Raises unless the job succeeds before the deadline."""
        # NCCL accepts two ranks on one GPU only if it takes them for two hosts.
        host_id = "NCCL_HOSTID=$OMPI_COMM_WORLD_RANK" if self.gpu_count < rank_count else ""
        command = ["mpirun", "--oversubscribe", "-n", str(rank_count), "sh", "-c", f'{host_id} exec "$@"', "rank"]
        library_path = [os.environ.get("LD_LIBRARY_PATH"), *find_nccl_wheel_directories()]
        if self.is_fake:
            library_path.insert(0, str(self.build_directory / "tests"))
        environment = OPEN_MPI_SETTINGS | NCCL_SETTINGS | (settings or {})
        environment["LD_LIBRARY_PATH"] = ":".join(filter(None, library_path))
        print("$", *arguments, file=sys.stderr)
        outcome = Job([*command, *arguments], environment).finish(timeout=max(self.deadline - time.monotonic(), 0.1))
        print(f"{outcome.out}{outcome.err}status {outcome.status} after {outcome.seconds:.1f} s", file=sys.stderr)
        return outcome.expect(0)

    def run_fabmark(self, arguments: str, rank_count: int = 2, settings: dict[str, str] | None = None) -> Outcome:
        command = [str(self.program), "run", *arguments.split(), "--format", "csv"]
        return self.launch(*command, rank_count=rank_count, settings=settings)

    def run_python(self, script: str, *arguments: str, rank_count: int = 2) -> Outcome:
        return self.launch(sys.executable, ROOT / script, *arguments, rank_count=rank_count)

    def require_real_gpu(self, *modules: str) -> None:
        if self.is_fake:
            raise StepSkippedError("needs a real GPU")
        require_modules(*modules)

    def find_peer(self, name: str) -> Path:
        self.require_real_gpu()
        for path in self.peers_directory.rglob(name) if self.peers_directory else ():
            if path.is_file():
                return path
        raise StepSkippedError(f"no directory with {name} was given")
