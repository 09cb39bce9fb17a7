// All that is said to MPI: agreeing that a call can go ahead, counting rows and moving bytes.
#pragma once

#include <gridstride/base/config.hpp>

#include <mpi.h>

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace gridstride::mpi::detail {

/// Something that must be the same on all ranks.
struct Term {
  const char* name;
  Index value;
  bool readable = true;  ///< False for a hash or a bit pattern.
};

using Terms = std::initializer_list<Term>;

Term text_term(const char* name, std::string_view text);
Term real_term(const char* name, double value);

/// Whether this MPI reads CUDA memory; empty if it does not say.
std::optional<bool> mpi_reads_cuda_memory();

/// A private duplicate of the caller's communicator. Every member that is not const is collective.
class Channel {
 public:
  explicit Channel(MPI_Comm communicator);
  ~Channel();
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] Index bytes_sent() const { return bytes_sent_; }

  /// Throws the same Error on all ranks, unless all are in `call` with the same terms and none has a failure.
  void agree(const char* call, Terms terms, const std::optional<std::string>& failure);

  Index sum(Index value);
  Index sum_before(Index value);

  /// `bytes` go to each rank, and arrive in rank order.
  void all_gather(const char* from, char* to, int bytes);
  void all_to_all(const char* from, char* to, int bytes);

 private:
  std::string describe_dispute(const Term& term);
  std::string failure_of(int rank, std::string failure);

  MPI_Comm communicator_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  Index bytes_sent_ = 0;
};

}  // namespace gridstride::mpi::detail
