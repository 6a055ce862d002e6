#pragma once

#include <mpi.h>

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/bytes.hpp"
#include "base/fixed_sum.hpp"
#include "base/range.hpp"
#include "ensc/options.hpp"
#include "parallel/cores.hpp"

namespace ensc {

/// What a rank has spent on communication so far.
struct Traffic {
  double waiting_seconds = 0;
  Index messages = 0;  ///< sent; a collective call counts as one
  Index bytes = 0;     ///< sent
};

/// The ranks of a job and their threads. Calls are collective unless they say otherwise, and come from one thread.
/// A rank that waits long sleeps, leaving its core to others.
class Communicator {
 public:
  /// MPI counts are ints, so longer messages are split.
  static constexpr Index kLargestMessage = Index{1} << 30;

  /// With MPI_COMM_NULL it is a lone process, which never calls MPI.
  explicit Communicator(MPI_Comm parent, RunOptions options = {}, Index largest_message = kLargestMessage);
  ~Communicator();
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;

  /// From the integer that stands for a communicator in Fortran, and in other languages' bindings.
  /// Refuses one that stands for none.
  static MPI_Comm from_integer(int handle);
  /// The name and version of the MPI library. It may be called before MPI starts.
  static std::string library();

  // Local.
  [[nodiscard]] MPI_Comm handle() const { return all_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return static_cast<int>(leaders_.size()); }
  [[nodiscard]] bool is_root() const { return rank_ == 0; }
  /// Among the ranks that share this rank's memory.
  [[nodiscard]] int node_rank() const { return node_rank_; }
  [[nodiscard]] int node_size() const { return node_size_; }
  /// The first rank on this node.
  [[nodiscard]] int node_leader() const { return leaders_[rank_]; }
  [[nodiscard]] int nodes() const { return nodes_before(size()); }
  [[nodiscard]] int node() const { return nodes_before(node_leader()); }
  [[nodiscard]] Index largest_message() const { return largest_message_; }
  [[nodiscard]] int threads() const { return options_.threads; }
  /// For parallel_for(). Its threads spin between loops, so more than the rank's share of cores would stall other
  /// ranks.
  [[nodiscard]] int loop_threads() const { return std::min(threads(), share_of_cores_); }
  [[nodiscard]] Index total_threads() const { return total_threads_; }
  [[nodiscard]] Traffic& traffic() const { return traffic_; }
  /// Also throws what a callback has thrown since, so call it where a failure reaches all ranks.
  [[nodiscard]] bool stop_requested() const;
  void ignore_stops() { options_.should_stop = {}; }
  void note(std::string_view line, Note::Topic topic = Note::Topic::other) const {
    tell({line, Note::Severity::info, topic});
  }
  void warn(Note::Topic topic, std::string_view line) const { tell({line, Note::Severity::warning, topic}); }
  void progress(const Progress& progress) const;

  /// Runs fallible local work. If it throws on any rank, or any rank is asked to stop, all throw the same Error.
  void together(const std::function<void()>& work) const;
  void check_stop() const {
    together([] {});
  }
  /// Runs this rank's `count` items on its threads, failing and stopping like together() about once a second.
  void for_each(Index count, const std::function<void(Index)>& work) const;
  /// Likewise for `count` items that all ranks know, each run by one rank.
  void share(Index count, const std::function<void(Index)>& work) const;

  void sum(std::span<Index> values) const { reduce(values.data(), std::ssize(values), MPI_INT64_T, MPI_SUM); }
  [[nodiscard]] Index total(Index value) const;
  [[nodiscard]] Matrix total(FixedSum& partial) const;
  [[nodiscard]] double max(double value) const;
  void max(std::span<Index> values) const { reduce(values.data(), std::ssize(values), MPI_INT64_T, MPI_MAX); }
  /// Whether all ranks pass the same value.
  [[nodiscard]] bool agree_on(std::uint64_t value) const {
    return std::ranges::count(gather(std::vector{value}), value) == size();
  }
  /// Bitwise or.
  void merge(std::span<std::uint64_t> words) const {
    reduce(words.data(), std::ssize(words), MPI_UINT64_T, MPI_BOR);
  }

  /// For zeroed memory that each node shares and has filled its own parts of: gives every node all parts. It is
  /// rounded up to whole words.
  void merge_nodes(void* memory, Index bytes) const;

  /// A vector or string.
  template <class Values>
  void broadcast(Values& values, int root = 0) const {
    Index count = std::ssize(values);
    broadcast_bytes(std::as_writable_bytes(std::span(&count, 1)), root);
    values.resize(count);
    broadcast_bytes(std::as_writable_bytes(std::span(values)), root);
  }

  /// Replaces a matrix that all ranks computed by rank 0's, since different processors round differently.
  template <class Dense>
  void adopt_root(Dense& matrix) const {
    broadcast_bytes(std::as_writable_bytes(std::span(matrix.data(), matrix.size())), 0);
  }

  /// Every rank's values, in rank order.
  template <class T>
  [[nodiscard]] std::vector<T> gather(const std::vector<T>& values) const {
    std::vector<T> all;
    gather_bytes(values.data(), std::ssize(values), sizeof(T), resizer(all));
    return all;
  }

  /// Shares `count` items among the ranks, and gives every rank all the results.
  template <class T>
  [[nodiscard]] std::vector<std::vector<T>> compute_each(
      Index count, const std::function<std::vector<T>(Index)>& compute) const {
    std::vector<std::vector<T>> results(count);
    share(count, [&](Index item) { results[item] = compute(item); });
    Bytes own;
    for (Index item = rank_; item < count; item += size()) {
      put(own, item);
      put(own, results[item]);
    }
    const Bytes all = gather(own);
    for (ByteReader reader(all); !reader.empty();) {
      const auto item = reader.take<Index>();
      results[item] = reader.take_vector<T>();
    }
    return results;
  }

  /// Sends outgoing[r] to rank r. Returns what arrives, in rank order.
  template <class T>
  [[nodiscard]] std::vector<T> exchange(std::vector<std::vector<T>> outgoing) const {
    if (size() == 1) return std::move(outgoing[0]);
    std::vector<std::span<const std::byte>> parts;
    parts.reserve(outgoing.size());
    for (const auto& part : outgoing) parts.push_back(std::as_bytes(std::span(part)));
    std::vector<T> incoming;
    exchange_bytes(parts, resizer(incoming));
    return incoming;
  }

  template <class Byte>
  struct Parcel {
    int rank;
    std::span<Byte> bytes;
  };
  /// Involves only the ranks named, which must agree on the sizes.
  void transfer(std::span<const Parcel<const std::byte>> sends, std::span<const Parcel<std::byte>> receives) const;

 private:
  using Resizer = std::function<std::byte*(Index bytes)>;
  template <class T>
  static Resizer resizer(std::vector<T>& values) {
    return [&values](Index bytes) {
      values.resize(bytes / sizeof(T));
      return reinterpret_cast<std::byte*>(values.data());
    };
  }

  void join(MPI_Comm parent);
  [[nodiscard]] int nodes_before(int end) const;
  void tell(const Note& note) const;
  void call_back(const std::function<void()>& callback) const;
  void wait(std::span<MPI_Request> requests, Index bytes_sent) const;
  void reduce(void* values, Index count, MPI_Datatype type, MPI_Op operation, MPI_Comm among = MPI_COMM_NULL) const;
  void broadcast_bytes(std::span<std::byte> bytes, int root) const;
  void gather_bytes(const void* values, Index count, int item_bytes, const Resizer& resize) const;
  void exchange_bytes(std::span<const std::span<const std::byte>> parts, const Resizer& resize) const;

  MPI_Comm all_ = MPI_COMM_NULL;
  MPI_Comm across_ = MPI_COMM_NULL;  // the ranks with the same place on their nodes
  RunOptions options_;
  Index largest_message_;
  int rank_ = 0;
  int node_rank_ = 0;
  int node_size_ = 1;
  std::vector<int> leaders_;
  Cores cores_;
  int share_of_cores_ = 1;
  Index total_threads_ = 1;
  mutable Traffic traffic_;
  mutable std::exception_ptr callback_error_;
};

/// Ends the idle threads of parallel loops, which a forked child would wait for in vain.
void release_threads();

/// Runs `count` items on threads, without MPI. The first exception is rethrown.
void parallel_for(int threads, Index count, const std::function<void(Index)>& work);

}  // namespace ensc
