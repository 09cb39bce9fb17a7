#include <gtest/gtest.h>

#include <gridstride/plan/kernel_file.hpp>

namespace gridstride {
namespace {

TEST(KernelName, DropsTheParametersAndKeepsPlainNames) {
  EXPECT_EQ(kernel_name("_Z6lookupPfi"), "lookup");
  EXPECT_EQ(kernel_name("_ZN10gridstride6native4copyIfLi4EEEvPT_"), "native::copy<float, 4>");
  EXPECT_EQ(kernel_name("f"), "f");
  EXPECT_EQ(kernel_name("_Znonsense"), "_Znonsense");
}

TEST(KernelName, GivesTheFunctorOfAKokkosKernel) {
  // void Kokkos::Impl::cuda_parallel_launch_local_memory<Kokkos::Impl::ParallelFor<Blur<float, 3>, int>, 256u>(...)
  EXPECT_EQ(
      kernel_name("_ZN6Kokkos4Impl33cuda_parallel_launch_local_memoryINS0_11ParallelForI4BlurIfLi3EEiEELj256EEEvT_"),
      "Blur<float, 3>");
}

}  // namespace
}  // namespace gridstride
