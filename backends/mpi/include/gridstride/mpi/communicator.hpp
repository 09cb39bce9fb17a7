#pragma once

#include <gridstride/covariance.hpp>
#include <gridstride/mpi/exchange.hpp>

namespace gridstride::mpi {

/// How partial results reach MPI.
enum class Transport {
  automatic,    ///< Direct for host memory, and for CUDA memory where MPI says that it reads it.
  direct,       ///< MPI gets the Context's memory as it is.
  through_host  ///< MPI gets a copy in host memory.
};

struct Options {
  Transport transport = Transport::automatic;
  Index round_bytes = Index{64} << 20;  ///< Larger results travel in several rounds. The same on all ranks.
};

/// A Context, a duplicate of an MPI communicator, and the buffers between them. All ranks make it and end it together.
/// It must end before its Context.
template <ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
class Communicator {
 public:
  Communicator(Context<Exec>& context, MPI_Comm communicator, const Options& options = {})
      : exchange_(context, communicator,
                  options.transport == Transport::automatic ? mpi_reads_memory().value_or(false)
                                                            : options.transport == Transport::direct,
                  options.round_bytes) {
    constexpr const char* call = "mpi::Communicator";
    exchange_.together(call, {{"round_bytes", options.round_bytes}}, [&] {
      constexpr Index most = Index{1} << 30;
      if (options.round_bytes < 1 || options.round_bytes > most) {
        throw Error(call, "round_bytes is " + std::to_string(options.round_bytes) + " but must be between 1 and " +
                              std::to_string(most));
      }
      if (is_direct() && !mpi_reads_memory().value_or(true)) {
        throw Error(call, "the transport is direct, but this MPI says that it cannot read GPU memory");
      }
      exchange_.make_room_for_results();
    });
  }

  [[nodiscard]] Context<Exec>& context() const { return exchange_.context(); }
  [[nodiscard]] int rank() const { return exchange_.channel().rank(); }
  [[nodiscard]] int size() const { return exchange_.channel().size(); }
  [[nodiscard]] bool is_direct() const { return exchange_.is_direct(); }

  /// The partial results that this rank has addressed to others so far.
  [[nodiscard]] Index bytes_sent() const { return exchange_.channel().bytes_sent(); }

  /// The global index of this rank's first row, and the rows of all ranks, given this rank's. Collective.
  Index first_row(Index rows) { return exchange_.sum_before(checked("mpi::first_row", rows)); }
  Index total_rows(Index rows) { return exchange_.sum(checked("mpi::total_rows", rows)); }

  /// For the library's own use.
  [[nodiscard]] detail::Exchange<Exec>& exchange() { return exchange_; }
  [[nodiscard]] std::optional<Moments<Exec>>& moments() { return moments_; }

 private:
  static std::optional<bool> mpi_reads_memory() {
    if (detail::runs_on_host<Exec>) return true;
    return std::string_view(Exec::name()) == "Cuda" ? detail::mpi_reads_cuda_memory() : std::nullopt;
  }

  Index checked(const char* call, Index rows) {
    exchange_.together(call, {}, [&] {
      if (rows < 0) throw Error(call, "rows is " + std::to_string(rows) + " but may not be negative");
    });
    return rows;
  }

  detail::Exchange<Exec> exchange_;
  std::optional<Moments<Exec>> moments_;
};

}  // namespace gridstride::mpi
