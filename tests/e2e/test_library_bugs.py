"""Points that would crash the MPI library are skipped, and their neighbors are measured."""

from launch import QUICK, Fabmark


def test_mpich_skips_only_the_in_place_reduce_scatter_that_overlaps():
    mpich = Fabmark("mpich")
    arguments = ("reduce-scatter", "--in-place", "--sizes", "256K,512K", *QUICK)
    assert [row["status"] for row in mpich.measure(*arguments)] == ["ok", "ok"]
    small, large = (row["status"] for row in mpich.measure(*arguments, "--counts", "uneven"))
    assert small == "ok"
    assert large.startswith("skipped: MPICH")
