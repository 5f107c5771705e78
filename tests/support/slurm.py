"""A Slurm of its own on test hosts, which runs jobs as this user."""

import os
import subprocess
import time

from launch import CORES, Job

CONFIGURATION = """
ClusterName=test
SlurmctldHost=n1
SlurmUser=root
AuthType=auth/none
CredType=cred/none
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
TmpFS={folder}/tmp-%n
ProctrackType=proctrack/pgid
TaskPlugin=task/affinity
MpiDefault=pmi2
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
NodeName=n[1-2] CPUs={cores}
PartitionName=all Nodes=ALL Default=YES
"""


class Slurm:
    def __init__(self, cluster, folder):
        self.hosts = cluster.hosts
        self.settings = {"SLURM_CONF": str(folder / "slurm.conf")}
        (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder, cores=CORES))
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        self.log = (folder / "log").open("w")
        self.daemons = []
        self.start("n1", "slurmctld", "-D")
        for host in ("n1", "n2"):
            (folder / f"tmp-{host}").mkdir()
            self.start(host, "slurmd", "-D")
        self.wait_until(lambda: self("sinfo", "-h", "-o", "%D %t").out.strip() == "2 idle")

    def __call__(self, *words, env=None):
        return Job([*self.hosts["n1"].enter, *words], self.settings | (env or {})).finish()

    def start(self, host, *words):
        enter = self.hosts[host].enter
        self.daemons.append(subprocess.Popen([*enter, *words], env=os.environ | self.settings, stderr=self.log))

    def wait_until(self, is_ready):
        deadline = time.monotonic() + 60
        while not is_ready():
            if time.monotonic() > deadline:
                self.close()
                raise TimeoutError(f"Slurm did not start; see {self.log.name}")
            time.sleep(0.1)

    def close(self):
        for daemon in self.daemons:
            daemon.kill()
            daemon.wait()
        self.log.close()
