#include "peers/openblas.hpp"

#include <cblas.h>
#include <omp.h>

#include "peers/blas_arguments.hpp"
#include "peers/peers.hpp"

namespace gridstride::program {
namespace {

bool has_own_threads() { return openblas_get_parallel() == OPENBLAS_THREAD; }

// OpenBLAS falls back to old kernels on a CPU newer than itself.
bool is_missing_avx512() {
#ifdef __x86_64__
  const std::string core = openblas_get_corename();
  return __builtin_cpu_supports("avx512vl") && core != "SkylakeX" && core != "Cooperlake" && core != "SapphireRapids";
#else
  return false;
#endif
}

template <class T>
void gemm(const BlasProduct& p) {
  const auto op = [](const BlasMatrix& matrix) { return matrix.transposed ? CblasTrans : CblasNoTrans; };
  const auto routine = routine_for<T>(cblas_sgemm, cblas_dgemm);
  routine(CblasColMajor, op(p.a), op(p.b), p.m, p.n, p.k, 1, static_cast<const T*>(p.a.data), p.a.leading,
          static_cast<const T*>(p.b.data), p.b.leading, 0, static_cast<T*>(p.c.data), p.c.leading);
}

template <class T>
void syrk(const BlasProduct& p) {
  const auto routine = routine_for<T>(cblas_ssyrk, cblas_dsyrk);
  routine(CblasColMajor, CblasLower, p.a.transposed ? CblasTrans : CblasNoTrans, p.n, p.k, 1,
          static_cast<const T*>(p.a.data), p.a.leading, 0, static_cast<T*>(p.c.data), p.c.leading);
}

template <class T>
void dot(int length, const Operands& x) {
  const auto routine = routine_for<T>(cblas_sdot, cblas_ddot);
  *x.output.data<T>() = routine(length, x.inputs[0].data<T>(), 1, x.inputs[1].data<T>(), 1);
}

// Each block of the product overwrites the last.
template <class T>
Call bind_blocks(const Array& a, const Array& b) {
  constexpr Index side = 8192;
  const Index columns = a.shape.columns;
  if (!is_blas_size(a.shape.rows) || !is_blas_size(b.shape.rows) || !is_blas_size(columns)) return {};
  const Shape shape = Shape::matrix(std::min(b.shape.rows, side), std::min(a.shape.rows, side), Layout::column);
  const auto values = std::make_shared<std::vector<T>>(shape.size());
  const Array block{a.dtype, shape, {values, values->data()}};
  return [=] {
    BlasProduct product{0, 0, int(columns), BlasMatrix(b), BlasMatrix(a.transposed()), BlasMatrix(block)};
    for (Index i = 0; i < a.shape.rows; i += side) {
      product.n = int(std::min(side, a.shape.rows - i));
      product.b.data = a.data<T>() + i * a.shape.row_stride();
      for (Index j = 0; j < b.shape.rows; j += side) {
        product.m = int(std::min(side, b.shape.rows - j));
        product.a.data = b.data<T>() + j * b.shape.row_stride();
        gemm<T>(product);
      }
    }
  };
}

Call bind_inner_products_in_blocks(const Problem& problem, const Operands& x) {
  return with_type(problem.dtype, [&]<class T>(T) { return bind_blocks<T>(x.inputs[0], x.inputs[1]); });
}

}  // namespace

Peer blas_dot() { return {"blas", Side::cpu, bind_vectors<dot<float>, dot<double>>, has_own_threads()}; }
Peer blas_gemm() { return {"blas", Side::cpu, bind_product<gemm<float>, gemm<double>>, has_own_threads()}; }

Peer blas_inner_products() {
  return {"blas", Side::cpu, bind_product<gemm<float>, gemm<double>, as_inner_products>, has_own_threads()};
}

Peer blas_inner_products_in_blocks() { return {"blas", Side::cpu, bind_inner_products_in_blocks, has_own_threads()}; }

std::vector<Peer> blas_gram() {
  return {gram_peer<gemm<float>, gemm<double>>(blas_gemm(), "gemm", Peer::Gives::result),
          gram_peer<syrk<float>, syrk<double>>(blas_gemm(), "syrk", Peer::Gives::triangle)};
}

std::map<std::string, std::string> openblas_environment() {
  std::map<std::string, std::string> environment;
  if (is_missing_avx512()) environment.emplace("OPENBLAS_CORETYPE", "SkylakeX");
  if (has_own_threads()) {
    // Threads started at load time would all inherit the one core that OpenMP binds the main thread to.
    environment.emplace("OPENBLAS_NUM_THREADS", "1");
    environment.emplace("OPENBLAS_THREAD_TIMEOUT", "24");  // idle threads spin for 2^24 cycles
  }
  return environment;
}

void start_openblas_threads() {
  const int threads = omp_get_max_threads();
  if (!has_own_threads()) return openblas_set_num_threads(threads);
    // Each OpenMP thread starts one of OpenBLAS's, which inherits its core.
#pragma omp parallel for ordered schedule(static, 1)
  for (int thread = 0; thread < threads; ++thread) {
#pragma omp ordered
    openblas_set_num_threads(thread + 1);
  }
}

void add_openblas_facts(MachineFacts& facts) {
  facts.blas = openblas_get_config();
  facts.blas_core = openblas_get_corename();
  facts.blas_threads = openblas_get_num_threads();
}

}  // namespace gridstride::program
