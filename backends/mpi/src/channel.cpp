#include <gridstride/base/error.hpp>
#include <gridstride/mpi/channel.hpp>

#if defined(OPEN_MPI)
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <vector>

namespace gridstride::mpi::detail {
namespace {

/// MPI returns errors only if the caller's communicator asks it to; by default they end the job.
void check(int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw Error("mpi", "MPI failed: " + std::string(text.data(), length));
}

bool is_running() {
  int initialized = 0;
  int finalized = 0;
  MPI_Initialized(&initialized);
  MPI_Finalized(&finalized);
  return initialized != 0 && finalized == 0;
}

}  // namespace

Term text_term(const char* name, std::string_view text) {
  return {name, static_cast<Index>(std::hash<std::string_view>{}(text)), false};
}

// Adding zero makes one value of -0 and 0.
Term real_term(const char* name, double value) { return {name, std::bit_cast<Index>(value + 0.0), false}; }

std::optional<bool> mpi_reads_cuda_memory() {
#if defined(MPIX_CUDA_AWARE_SUPPORT)
  return MPIX_Query_cuda_support() != 0;
#else
  return std::nullopt;
#endif
}

Channel::Channel(MPI_Comm communicator) {
  constexpr const char* call = "mpi::Communicator";
  if (!is_running()) throw Error(call, "it must be made between MPI_Init and MPI_Finalize");
  if (communicator == MPI_COMM_NULL) throw Error(call, "the communicator is MPI_COMM_NULL");
  int joins_two_groups = 0;
  check(MPI_Comm_test_inter(communicator, &joins_two_groups));
  if (joins_two_groups != 0) throw Error(call, "the communicator is an intercommunicator");
  check(MPI_Comm_rank(communicator, &rank_));
  check(MPI_Comm_size(communicator, &size_));
  check(MPI_Comm_dup(communicator, &communicator_));
}

Channel::~Channel() {
  if (is_running()) MPI_Comm_free(&communicator_);
}

void Channel::agree(const char* call, Terms terms, const std::optional<std::string>& failure) {
  // Every call sends a ballot of one size, so even ranks in different calls meet here. The maximum of a value's
  // complements gives its minimum.
  constexpr std::size_t places = 8;
  std::array<Term, places> all{text_term("which call to make", call)};
  if (terms.size() >= places) throw Error(call, "it has too many terms to agree on");
  std::ranges::copy(terms, all.begin() + 1);
  std::array<Index, 2 * places + 1> ballot{};
  for (std::size_t i = 0; i < places; ++i) {
    ballot[2 * i] = all[i].value;
    ballot[2 * i + 1] = ~all[i].value;
  }
  ballot.back() = failure ? size_ - rank_ : 0;
  check(MPI_Allreduce(MPI_IN_PLACE, ballot.data(), ballot.size(), MPI_INT64_T, MPI_MAX, communicator_));

  for (std::size_t i = 0; i < places; ++i) {
    if (ballot[2 * i] != ~ballot[2 * i + 1]) throw Error(call, describe_dispute(all[i]));
  }
  if (ballot.back() != 0) throw Error(call, failure_of(size_ - static_cast<int>(ballot.back()), failure.value_or("")));
}

std::string Channel::describe_dispute(const Term& term) {
  std::vector<Index> values(size_);
  check(MPI_Allgather(&term.value, 1, MPI_INT64_T, values.data(), 1, MPI_INT64_T, communicator_));
  const auto other = std::ranges::find_if(values, [&](Index value) { return value != values[0]; });
  const std::string text = "ranks 0 and " + std::to_string(other - values.begin()) + " disagree on " + term.name;
  return term.readable ? text + ": " + std::to_string(values[0]) + " and " + std::to_string(*other) : text;
}

std::string Channel::failure_of(int rank, std::string failure) {
  constexpr std::size_t longest = 1024;
  failure.resize(longest);
  check(MPI_Bcast(failure.data(), longest, MPI_CHAR, rank, communicator_));
  return "on rank " + std::to_string(rank) + ": " + failure.substr(0, failure.find('\0'));
}

Index Channel::sum(Index value) {
  check(MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_SUM, communicator_));
  return value;
}

Index Channel::sum_before(Index value) {
  Index with_own = 0;
  check(MPI_Scan(&value, &with_own, 1, MPI_INT64_T, MPI_SUM, communicator_));
  return with_own - value;
}

void Channel::all_gather(const char* from, char* to, int bytes) {
  check(MPI_Allgather(from, bytes, MPI_BYTE, to, bytes, MPI_BYTE, communicator_));
  bytes_sent_ += Index{bytes} * (size_ - 1);
}

void Channel::all_to_all(const char* from, char* to, int bytes) {
  check(MPI_Alltoall(from, bytes, MPI_BYTE, to, bytes, MPI_BYTE, communicator_));
  bytes_sent_ += Index{bytes} * (size_ - 1);
}

}  // namespace gridstride::mpi::detail
