"""Under a real Slurm, on two test hosts."""

import json
import os
from pathlib import Path

import pytest

import cluster as namespaces
from launch import QUICK, ROOT, Fabmark
from slurm import Slurm

MPICH = Fabmark("mpich")
SETTINGS = {"PATH": f"{MPICH.program.parent}:{os.environ['PATH']}", "UCX_TLS": "tcp,self", "UCX_NET_DEVICES": "eth0"}
# Both hosts bind their rank to the same core.
SETTINGS["LD_PRELOAD"] = str(MPICH.built("tests/libyield.so"))
SETTINGS["OMPI_MCA_mpi_yield_when_idle"] = "1"
TWO_NODES = ("--nodes", "2", "--ntasks-per-node", "1")


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    if not namespaces.is_permitted():
        pytest.skip("this user may not make network namespaces")
    hosts = namespaces.Cluster(2, tmp_path_factory.mktemp("cluster"))
    started = Slurm(hosts, tmp_path_factory.mktemp("slurm"))
    yield started
    started.close()
    hosts.close()


def test_srun_with_pmi(slurm, fabmark):
    pmi = "--mpi=pmix" if fabmark.library == "openmpi" else "--mpi=pmi2"
    words = (pmi, fabmark.program, "run", "latency", "--sizes", "8", "--expect-nodes", "2", *QUICK, "--format", "json")
    circumstances = slurm("srun", *TWO_NODES, *words, env=SETTINGS).expect(0).json["circumstances"]
    assert circumstances["launcher"] == "srun"
    assert [rank["host"] for rank in circumstances["ranks"]] == ["n1", "n2"]


def test_srun_without_pmi(slurm, fabmark):
    outcome = slurm("srun", "--mpi=none", *TWO_NODES, fabmark.program, "run", env=SETTINGS)
    outcome.expect(2).says_once("without PMI", "srun --mpi=")


def run_batch(slurm, script, *arguments):
    """The job's output and exit status. `sbatch --wait` would ask only every few seconds."""
    words = ("--parsable", "--output", "out", *TWO_NODES, ROOT / "examples/slurm" / script, *arguments)
    job = slurm("sbatch", *words, env=SETTINGS).expect(0).out.strip()
    slurm.wait_until(lambda: not slurm("squeue", "-h", "-j", job).out)
    return Path("out").read_text(), "ExitCode=0:0" in slurm("scontrol", "show", "job", job).out


def test_finding_a_slow_node(slurm):
    out, has_succeeded = run_batch(slurm, "find-slow-node.sh")
    assert has_succeeded, out
    (result,) = Path().glob("links-*.json")
    assert len(json.loads(result.read_text())["links"]) == 2
    assert result.with_suffix(".html").exists()
