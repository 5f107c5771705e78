from spack.package import conflicts, depends_on, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Fabmark(CMakePackage):
    """Measures MPI, UCX and GPU communication, explains the figures, and says whether they changed."""

    # Built from a checkout, with `spack develop` or `spack dev-build`.
    manual_download = True
    version("0.1.0")

    variant("mpi", default=True, description="Build the commands that measure")
    variant("ucx", default=True, when="+mpi", description="Build the UCX layers")
    variant("cuda", default=False, when="+mpi", description="Measure from GPU memory")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@4.4:", type="build")
    depends_on("fmt@9:", type="build")
    depends_on("cli11@2:", type="build")
    depends_on("nlohmann-json@3.11:", type="build")
    depends_on("boost@1.74:", type="build")
    depends_on("mpi", when="+mpi")
    depends_on("hwloc@2.8:2", when="+mpi")
    depends_on("ucx@1.13:", when="+ucx")
    depends_on("cuda@12:", when="+cuda")
    conflicts("%gcc@:15")

    def cmake_args(self) -> list[str]:
        arguments = [self.define_from_variant(f"FABMARK_{name.upper()}", name) for name in ("mpi", "ucx", "cuda")]
        if self.spec.satisfies("+mpi"):
            arguments.append(self.define("MPI_C_COMPILER", self.spec["mpi"].mpicc))
        return [argument for argument in arguments if argument]
