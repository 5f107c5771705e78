"""The OSU checks of ReFrame's test library, with their own flags, sanity check and extraction."""

import reframe
from hpctestlib.microbenchmarks.mpi.osu import osu_benchmark
from reframe.core.builtins import run_before


@reframe.simple_test
class OnTwoLocalRanks(osu_benchmark):
    valid_systems = ["*"]  # noqa: RUF012
    valid_prog_environs = ["*"]  # noqa: RUF012
    num_tasks = 2
    num_iters = 3
    num_warmup_iters = 1

    @run_before("run")
    def start_without_a_gpu(self):
        # The library asks for device buffers even where it means the host's, which OMB ignores and fabmark refuses.
        self.executable_opts = [word for word in self.executable_opts if word != "D"]
        self.executable = f"mpirun.mpich -n 2 {self.executable}"
