#include <cublas_v2.h>

#include "cuda/runtime.hpp"
#include "peers/blas_arguments.hpp"
#include "peers/peers.hpp"

namespace gridstride::program {
namespace {

void check_cublas(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error(std::string("cuBLAS: ") + cublasGetStatusString(status));
}

// It lasts as long as the process. Its default math mode is plain f32, without TF32.
cublasHandle_t handle(cublasPointerMode_t scalars) {
  static cublasHandle_t shared = [] {
    cublasHandle_t created = nullptr;
    check_cublas(cublasCreate(&created));
    check_cublas(cublasSetStream(created, timed_stream()));
    return created;
  }();
  check_cublas(cublasSetPointerMode(shared, scalars));
  return shared;
}

template <class T>
void gemm(const BlasProduct& p) {
  const auto op = [](const BlasMatrix& matrix) { return matrix.transposed ? CUBLAS_OP_T : CUBLAS_OP_N; };
  const T one = 1;
  const T zero = 0;
  check_cublas(routine_for<T>(cublasSgemm, cublasDgemm)(
      handle(CUBLAS_POINTER_MODE_HOST), op(p.a), op(p.b), p.m, p.n, p.k, &one, static_cast<const T*>(p.a.data),
      p.a.leading, static_cast<const T*>(p.b.data), p.b.leading, &zero, static_cast<T*>(p.c.data), p.c.leading));
}

template <class T>
void dot(int length, const Operands& x) {
  check_cublas(routine_for<T>(cublasSdot, cublasDdot)(handle(CUBLAS_POINTER_MODE_DEVICE), length, x.inputs[0].data<T>(),
                                                      1, x.inputs[1].data<T>(), 1, x.output.data<T>()));
}

template <class T>
void syrk(const BlasProduct& p) {
  const T one = 1;
  const T zero = 0;
  check_cublas(routine_for<T>(cublasSsyrk, cublasDsyrk)(
      handle(CUBLAS_POINTER_MODE_HOST), CUBLAS_FILL_MODE_LOWER, p.a.transposed ? CUBLAS_OP_T : CUBLAS_OP_N, p.n, p.k,
      &one, static_cast<const T*>(p.a.data), p.a.leading, &zero, static_cast<T*>(p.c.data), p.c.leading));
}

}  // namespace

Peer cublas_dot() { return {"cublas", Side::gpu, bind_vectors<dot<float>, dot<double>>}; }
Peer cublas_gemm() { return {"cublas", Side::gpu, bind_product<gemm<float>, gemm<double>>}; }

Peer cublas_inner_products() {
  return {"cublas", Side::gpu, bind_product<gemm<float>, gemm<double>, as_inner_products>};
}

std::vector<Peer> cublas_gram() {
  return {gram_peer<gemm<float>, gemm<double>>(cublas_gemm(), "gemm", Peer::Gives::result),
          gram_peer<syrk<float>, syrk<double>>(cublas_gemm(), "syrk", Peer::Gives::triangle)};
}

}  // namespace gridstride::program
