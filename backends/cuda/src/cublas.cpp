#include <gridstride/backends/cuda/cublas.hpp>
#include <gridstride/backends/cuda/native.hpp>

#include <cublas_v2.h>

#include <memory>
#include <optional>
#include <span>

namespace gridstride::detail {
namespace {

/// A matrix as BLAS describes one.
struct BlasLayout {
  cublasOperation_t operation;
  Index leading;
};

template <class T>
std::optional<BlasLayout> blas_layout(const Matrix<T>& m) {
  const auto leading = [](Index stride, Index lines, Index length) {
    return lines > 1 ? stride : std::max<Index>(length, 1);
  };
  if (m.rows == 0 || m.columns == 0) return BlasLayout{CUBLAS_OP_N, std::max<Index>(m.rows, 1)};
  if (const Index n = leading(m.column_stride, m.columns, m.rows); (m.row_stride == 1 || m.rows == 1) && n >= m.rows) {
    return BlasLayout{CUBLAS_OP_N, n};
  }
  if (const Index n = leading(m.row_stride, m.rows, m.columns);
      (m.column_stride == 1 || m.columns == 1) && n >= m.columns) {
    return BlasLayout{CUBLAS_OP_T, n};
  }
  return std::nullopt;
}

/// Measured on an H100: ours win while they are bound by memory.
bool cublas_is_faster(Strategy ours, Index rows, Index columns, Index depth) {
  if (ours == Strategy::direct) return std::min(rows, columns) > 32 && (depth > 16 || rows * columns > 1 << 20);
  if (ours == Strategy::split) return std::max(rows, columns) > 128;
  const double terms = double(rows) * double(columns) * double(depth);
  const bool thin = std::min(rows, columns) <= 16;
  if (ours == Strategy::fused) return thin ? terms > 6e7 && depth < std::max(rows, columns) : terms > 1.5e7;
  return ours == Strategy::tiled;
}

void check(const char* call, cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw Error(call, std::string("cuBLAS failed: ") + cublasGetStatusString(status));
}

cublasHandle_t handle_of(const Call<Kokkos::Cuda>& call) {
  std::shared_ptr<void>& kept = call.context.state().vendor_handle;
  if (!kept) {
    call.workspace().refuse_capture("cuBLAS has yet to be started; run the call once before the capture");
    cublasHandle_t handle = nullptr;
    check(call.name, cublasCreate(&handle));
    const std::shared_ptr<void> owner(handle, cublasDestroy);
    check(call.name, cublasSetStream(handle, call.context.execution_space().cuda_stream()));
    kept = owner;
  }
  return static_cast<cublasHandle_t>(kept.get());
}

/// Left to itself, cuBLAS adds an allocation to a captured graph for each call. The sizes are those it recommends.
std::span<char> take_cublas_workspace(const Call<Kokkos::Cuda>& call) {
  const std::size_t bytes = std::size_t{call.context.device().architecture >= 90 ? 32U : 4U} << 20;
  constexpr std::size_t alignment = 256;
  std::size_t room = bytes + alignment;
  void* memory = call.workspace().take<char>(static_cast<Index>(room));
  return {static_cast<char*>(std::align(alignment, bytes, memory, room)), bytes};
}

}  // namespace

template <Real T>
bool multiply_by_cublas(const Call<Kokkos::Cuda>& call, ProductProblem<Dot, T> problem, Strategy ours) {
  const bool forced = call.plan == Plan{.variant = Variant::vendor};
  if (!forced && (call.plan != Plan{} || !cublas_is_faster(ours, problem.a.rows, problem.b.rows, problem.a.columns)))
    return false;

  auto& a = problem.a;
  auto& b = problem.b;
  auto& sink = problem.sink;
  if (const auto c = blas_layout(sink.out); c && c->operation == CUBLAS_OP_T) {
    std::swap(a, b);
    sink.out = sink.out.transposed();
  }
  const auto a_layout = blas_layout(a);
  const auto b_layout = blas_layout(b.transposed());
  const auto c_layout = blas_layout(sink.out);
  if (!a_layout || !b_layout || !c_layout) {
    if (!forced) return false;
    throw Error(call.name, "the vendor variant needs a stride of 1 along the rows or the columns of a, b and c");
  }
  if (a.rows == 0 || b.rows == 0) return true;

  const std::span<char> memory = take_cublas_workspace(call);
  if (!call.launches()) return true;
  const ForeignKernel kernel(call, "cublas");
  check(call.name, cublasSetWorkspace(handle_of(call), memory.data(), memory.size()));
  // The default math mode keeps f32 off the TF32 tensor cores.
  constexpr cudaDataType type = std::same_as<T, float> ? CUDA_R_32F : CUDA_R_64F;
  constexpr cublasComputeType_t compute = std::same_as<T, float> ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F;
  check(call.name, cublasGemmEx_64(handle_of(call), a_layout->operation, b_layout->operation, a.rows, b.rows, a.columns,
                                   &sink.alpha, a.data, type, a_layout->leading, b.data, type, b_layout->leading,
                                   &sink.beta, sink.out.data, type, c_layout->leading, compute, CUBLAS_GEMM_DEFAULT));
  return true;
}

template bool multiply_by_cublas(const Call<Kokkos::Cuda>&, ProductProblem<Dot, float>, Strategy);
template bool multiply_by_cublas(const Call<Kokkos::Cuda>&, ProductProblem<Dot, double>, Strategy);

}  // namespace gridstride::detail
