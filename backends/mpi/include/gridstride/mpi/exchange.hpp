// Turns each rank's partial results into the whole result on all ranks.
//
// MPI only moves the records, and kernels merge them in rank order: MPI's own reductions fix no order, and cannot run
// a merge on a GPU. A few records go to everybody. Of many, each rank receives one share from all (MPI_Alltoall),
// merges it and hands it round (MPI_Allgather), so it sends about twice its records however many ranks there are.
#pragma once

#include <gridstride/mpi/channel.hpp>
#include <gridstride/wrap.hpp>

#include <algorithm>
#include <typeinfo>

namespace gridstride::mpi::detail {

using gridstride::detail::runs_on_host;

template <class Data, class Exec>
using Borrowed = Wrapped<Data, Exec, Kokkos::LayoutRight>;

template <class... Types>
Term types_term() {
  return text_term("the types of the elements or the operation", typeid(void (*)(Types...)).name());
}

template <class View>
Index extent_of(const View& view, unsigned dimension) {
  if constexpr (View::rank() == 0) {
    return 1;
  } else {
    return dimension < View::rank() ? static_cast<Index>(view.extent(dimension)) : 1;
  }
}

/// Memory that is kept between calls.
template <class Space>
class Buffer {
 public:
  template <class Exec>
  char* hold(const Exec& exec, Index bytes) {
    if (static_cast<std::size_t>(bytes) > memory_.size()) {
      exec.fence("gridstride::mpi::grow");
      memory_ = {};
      // Zeroed, because the padding of the last share is sent too.
      memory_ = Kokkos::View<char*, Space>(Kokkos::view_alloc(exec, "gridstride::mpi::buffer"), bytes);
    }
    return data();
  }
  [[nodiscard]] char* data() const { return memory_.data(); }

 private:
  Kokkos::View<char*, Space> memory_;
};

/// One rank's partial results, and how they will travel.
struct Records {
  char* data;
  Index count;
  Index bytes;  ///< Of each.
  Index share;  ///< The most that a rank merges at once.
  bool to_everybody;

  template <class Record>
  [[nodiscard]] Record* as() const {
    return reinterpret_cast<Record*>(data);
  }
};

/// `count` records from every rank, those of rank r from record r * pitch on, to be merged into `merged`.
struct Arrival {
  char* data;
  Index count;
  Index pitch;
  int ranks;
  char* merged;
};

template <class Exec>
class Exchange {
  using Memory = typename Exec::memory_space;
  using Staging = std::conditional_t<runs_on_host<Exec>, Kokkos::HostSpace, Kokkos::SharedHostPinnedSpace>;

 public:
  Exchange(Context<Exec>& context, MPI_Comm communicator, bool direct, Index round_bytes)
      : context_(context), channel_(communicator), direct_(direct), round_bytes_(round_bytes) {}

  [[nodiscard]] Context<Exec>& context() const { return context_; }
  [[nodiscard]] const Channel& channel() const { return channel_; }
  [[nodiscard]] bool is_direct() const { return direct_; }

  /// Does this rank's `work`. If it throws on any rank, or the terms differ, all ranks throw.
  template <class Work>
  void together(const char* call, Terms terms, const Work& work) {
    if (context_.is_rehearsing()) return work();
    std::optional<std::string> failure;
    try {
      if (context_.is_capturing()) throw Error(call, "this cannot be captured in a graph, because it waits for MPI");
      work();
    } catch (const std::exception& error) {
      failure = error.what();
    }
    channel_.agree(call, terms, failure);
  }

  /// Throws what the one-process `call` would on the same arguments, without running it.
  template <class Call>
  void check_as(const Call& call) {
    if (context_.is_rehearsing()) return call();
    static_cast<void>(context_.workspace_for(call));
  }

  Index sum(Index value) { return context_.is_rehearsing() ? value : channel_.sum(value); }
  Index sum_before(Index value) { return context_.is_rehearsing() ? 0 : channel_.sum_before(value); }

  /// Room for a call's records, and all else that `combine` needs, so that it cannot fail on one rank alone. A call
  /// with two sets of records holds the second `aside`.
  Records make_records(Index count, Index bytes, bool aside = false) {
    constexpr Index small_bytes = 128 << 10;
    const Index ranks = channel_.size();
    const bool to_everybody = count <= 2 || count <= std::min(small_bytes, round_bytes_) / bytes / ranks;
    const Index even_share = (count + ranks - 1) / ranks;
    const Index share = to_everybody ? count : std::clamp<Index>(round_bytes_ / bytes / ranks, 1, even_share);
    const Exec& exec = context_.execution_space();
    if (ranks > 1) {
      received_.hold(exec, (ranks + 1) * share * bytes);
      if (!direct_) staged_.hold(exec, 2 * ranks * share * bytes);
    }
    char* data = (aside ? aside_ : records_).hold(exec, (to_everybody ? count : even_share * ranks) * bytes);
    return {data, count, bytes, share, to_everybody};
  }

  char* make_scratch(Index bytes) { return aside_.hold(context_.execution_space(), bytes); }

  /// Replaces the records with what merge(Arrival) makes of all ranks' records. All ranks call it equally often.
  template <class Merge>
  void combine(const Records& records, const Merge& merge) {
    const int ranks = channel_.size();
    if (ranks == 1 || records.count == 0) return;
    char* received = received_.data();
    if (records.to_everybody) {
      move(&Channel::all_gather, records.data, 1, received, records.count * records.bytes);
      merge(Arrival{received, records.count, records.count, ranks, records.data});
      return;
    }
    // Rounds bound the buffers, and keep every count within MPI's int.
    for (Index first = 0; first < records.count; first += records.share * ranks) {
      const Index left = records.count - first;
      const Index share = std::min(records.share, (left + ranks - 1) / ranks);
      char* round = records.data + first * records.bytes;
      char* merged = received + ranks * share * records.bytes;
      move(&Channel::all_to_all, round, ranks, received, share * records.bytes);
      merge(Arrival{received, std::clamp<Index>(left - channel_.rank() * share, 0, share), share, ranks, merged});
      move(&Channel::all_gather, merged, 1, round, share * records.bytes);
    }
  }

  /// What call(out) leaves in a rank-0 View, on the host.
  template <class T, class Call>
  T returned(const Call& call) {
    static_assert(sizeof(T) <= result_bytes, "gridstride: pass a rank-0 View for a result this large");
    const Borrowed<T, Exec> out(reinterpret_cast<T*>(result_.data()));
    call(out);
    T result{};
    if (context_.is_rehearsing()) return result;
    gridstride::detail::fetch_bytes(context_.execution_space(), &result, out.data(), sizeof result);
    return result;
  }
  void make_room_for_results() { result_.hold(context_.execution_space(), result_bytes); }

 private:
  static constexpr Index result_bytes = 4096;

  /// Sends `blocks` blocks of `bytes`, and receives one from each rank.
  void move(void (Channel::*collective)(const char*, char*, int), char* from, int blocks, char* to, Index bytes) {
    if (context_.is_rehearsing()) return;
    using Staged = Kokkos::View<char*, Staging, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
    const Exec& exec = context_.execution_space();
    const Index sent = blocks * bytes;
    const Index received = channel_.size() * bytes;
    char* outgoing = direct_ ? from : staged_.data();
    char* incoming = direct_ ? to : staged_.data() + sent;
    if (!direct_) Kokkos::deep_copy(exec, Staged(outgoing, sent), Borrowed<char*, Exec>(from, sent));
    exec.fence("gridstride::mpi::send");  // MPI knows nothing of the instance's queue.
    (channel_.*collective)(outgoing, incoming, static_cast<int>(bytes));
    if (!direct_) Kokkos::deep_copy(exec, Borrowed<char*, Exec>(to, received), Staged(incoming, received));
  }

  Context<Exec>& context_;
  Channel channel_;
  bool direct_;
  Index round_bytes_;
  Buffer<Memory> result_;
  Buffer<Memory> records_;
  Buffer<Memory> aside_;
  Buffer<Memory> received_;
  Buffer<Staging> staged_;
};

}  // namespace gridstride::mpi::detail
