"""The Spack recipe. It installs the main branch of the checkout that holds this file."""

from __future__ import annotations

from pathlib import Path

from spack.package import conflicts, depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Gridstride(CMakePackage, CudaPackage):
    """Dense kernels for Kokkos applications: reductions, distances, products and neighbours."""

    git = Path(__file__).resolve().parents[5].as_uri()

    license("Apache-2.0")

    version("main", branch="main")

    variant("shared", default=True, description="Build shared libraries")
    variant("openmp", default=True, description="Run the CPU's kernels on OpenMP threads")
    variant("mpi", default=False, description="Build gridstride::mpi")

    depends_on("cxx", type="build")
    depends_on("cmake@4.4:", type="build")
    depends_on("kokkos@4.7.01: cxxstd=20")
    depends_on("kokkos+openmp", when="+openmp")
    depends_on("kokkos~openmp+serial", when="~openmp")
    depends_on("mpi@3:", when="+mpi")

    # The library has the backends of its Kokkos, whatever they are.
    depends_on("kokkos~cuda", when="~cuda")
    depends_on("cuda@12:", when="+cuda")
    for arch in CudaPackage.cuda_arch_values:
        depends_on(f"kokkos+cuda cuda_arch={arch}", when=f"+cuda cuda_arch={arch}")
    conflicts("cuda_arch=none", when="+cuda", msg="Name the GPU, as in cuda_arch=90")
    conflicts("%gcc@:15", when="~cuda")
    conflicts("%gcc@:11")

    def cmake_args(self) -> list[str]:
        return [
            self.define("Kokkos_ROOT", self.spec["kokkos"].prefix),
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
            self.define_from_variant("GRIDSTRIDE_ENABLE_MPI", "mpi"),
            self.define("CMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit", self.spec.satisfies("~cuda")),
            self.define("GRIDSTRIDE_BUILD_EXAMPLES", self.run_tests),
            self.define("GRIDSTRIDE_BUILD_TESTS", False),
            # The program needs libcsv, which Spack does not have.
            self.define("GRIDSTRIDE_BUILD_PROGRAM", False),
        ]
