#include "parallel/communicator.hpp"

#include <omp.h>

#include <atomic>
#include <cstdlib>
#include <limits>
#include <mutex>
#include <numeric>
#include <thread>

#include "base/stopwatch.hpp"

namespace ensc {
namespace {

int default_threads(int cores) {
  const char* asked = std::getenv("OMP_NUM_THREADS");
  const long cap = asked == nullptr ? 0 : std::strtol(asked, nullptr, 10);
  return cap > 0 ? static_cast<int>(std::min<long>(cores, cap)) : cores;
}

/// Most calls would abort the process otherwise.
void require_running_mpi() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (started == 0 || ended != 0)
    refuse("a communicator was given, but the MPI that ensc was built with {}",
           ended != 0 ? "has been finalised" : "has not been started; the communicator may come from another MPI");
}

}  // namespace

MPI_Comm Communicator::from_integer(int handle) {
  require_running_mpi();
  MPI_Comm comm = MPI_Comm_f2c(handle);
  if (comm == MPI_Comm() || comm == MPI_COMM_NULL) refuse("the communicator is null, or has been freed");
  return comm;
}

std::string Communicator::library() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  return text.data();
}

Communicator::Communicator(MPI_Comm parent, RunOptions options, Index largest_message)
    : options_(std::move(options)), largest_message_(largest_message), leaders_{0} {
  if (parent == MPI_COMM_NULL) {
    share_of_cores_ = cores_.fair_share(MPI_COMM_NULL);
  } else {
    join(parent);
  }
  if (options_.threads <= 0) options_.threads = default_threads(share_of_cores_);
  cores_.free_team(loop_threads());
  total_threads_ = total(options_.threads);
}

void Communicator::join(MPI_Comm parent) {
  require_running_mpi();
  int joins_two_groups = 0;
  MPI_Comm_test_inter(parent, &joins_two_groups);
  if (joins_two_groups != 0) refuse("an intercommunicator cannot run a job; merge its groups first");
  MPI_Comm_dup(parent, &all_);
  MPI_Comm_set_errhandler(all_, MPI_ERRORS_ARE_FATAL);  // so no call below returns an error
  MPI_Comm_rank(all_, &rank_);
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(all_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &node_rank_);
  MPI_Comm_size(node, &node_size_);
  int leader = rank_;
  MPI_Bcast(&leader, 1, MPI_INT, 0, node);
  share_of_cores_ = cores_.fair_share(node);
  MPI_Comm_free(&node);
  int ranks = 0;
  MPI_Comm_size(all_, &ranks);
  leaders_.resize(ranks);
  MPI_Allgather(&leader, 1, MPI_INT, leaders_.data(), 1, MPI_INT, all_);
  if (nodes() > 1) MPI_Comm_split(all_, node_rank_, rank_, &across_);
}

Communicator::~Communicator() {
  if (across_ != MPI_COMM_NULL) MPI_Comm_free(&across_);
  if (all_ != MPI_COMM_NULL) MPI_Comm_free(&all_);
}

void Communicator::merge_nodes(void* memory, Index bytes) const {
  if (nodes() == 1) return;
  if (node_rank_ == 0) reduce(memory, divide_up(bytes, 8), MPI_UINT64_T, MPI_BOR, across_);
  check_stop();  // the other ranks wait
}

int Communicator::nodes_before(int end) const {
  int count = 0;
  for (int rank = 0; rank < end; ++rank) count += leaders_[rank] == rank ? 1 : 0;
  return count;
}

void Communicator::call_back(const std::function<void()>& callback) const {
  try {
    callback();
  } catch (...) {
    if (!callback_error_) callback_error_ = std::current_exception();
  }
}

void Communicator::tell(const Note& note) const {
  if (is_root() && options_.on_note) call_back([&] { options_.on_note(note); });
}

void Communicator::progress(const Progress& progress) const {
  if (is_root() && options_.on_progress) call_back([&] { options_.on_progress(progress); });
}

bool Communicator::stop_requested() const {
  if (callback_error_) std::rethrow_exception(std::exchange(callback_error_, nullptr));
  return options_.should_stop && options_.should_stop();
}

void Communicator::wait(std::span<MPI_Request> requests, Index bytes_sent) const {
  const Stopwatch waited;
  for (int done = 0;;) {
    // A collective call advances one step per test, so test in bursts.
    for (int i = 0; i < 16 && done == 0; ++i)
      MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE);
    if (done != 0) break;
    if (const double seconds = waited.seconds(); seconds < 1e-3) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::chrono::duration<double>(std::min(seconds / 50, 2e-3)));
    }
  }
  traffic_.waiting_seconds += waited.seconds();
  traffic_.messages += size() > 1 ? 1 : 0;
  traffic_.bytes += size() > 1 ? bytes_sent : 0;
}

void Communicator::together(const std::function<void()>& work) const {
  std::optional<Failure> failure = Failure::running;
  std::string message;
  try {
    work();
    failure = stop_requested() ? std::optional(Failure::stopped) : std::nullopt;
    if (failure) message = "stopped on request";
  } catch (const Error& error) {
    failure = error.failure();
    message = error.what();
  } catch (const std::bad_alloc&) {
    message = fmt::format("rank {} ran out of memory; use more nodes, a smaller `alpha` or `reduce`", rank_);
  } catch (const std::exception& error) {
    message = error.what();
  } catch (...) {  // NOLINT(bugprone-empty-catch): it gets the message below
  }
  if (failure && message.empty()) message = fmt::format("rank {} threw an exception that has no message", rank_);
  // The lowest rank speaks, and a fault outranks a stop.
  const Index silent = 2 * Index{size()};
  Index speaker = !failure ? silent : rank_ + (failure == Failure::stopped ? size() : 0);
  reduce(&speaker, 1, MPI_INT64_T, MPI_MIN);
  if (speaker == silent) return;
  message.push_back(static_cast<char>(failure.value_or(Failure::running)));
  broadcast(message, static_cast<int>(speaker % size()));
  throw Error(static_cast<Failure>(message.back()), message.substr(0, message.size() - 1));
}

void release_threads() { omp_pause_resource_all(omp_pause_soft); }

void parallel_for(int threads, Index count, const std::function<void(Index)>& work) {
  std::exception_ptr error;
  std::once_flag first;
  std::atomic<Index> next = 0;
#pragma omp parallel num_threads(threads) if (threads > 1 && count > 1)
  try {
    for (Index item = next++; item < count; item = next++) work(item);
  } catch (...) {
    next = count;
    std::call_once(first, [&] { error = std::current_exception(); });
  }
  if (error) std::rethrow_exception(error);
}

void Communicator::for_each(Index count, const std::function<void(Index)>& work) const {
  std::atomic<Index> next = 0;
  do {
    together([&] {
      const Stopwatch round;
      parallel_for(loop_threads(), std::min<Index>(loop_threads(), count), [&](Index) {
        for (Index item = 0; round.seconds() < 1 && (item = next++) < count;) work(item);
      });
    });
  } while (total(next < count ? 1 : 0) > 0);
}

void Communicator::share(Index count, const std::function<void(Index)>& work) const {
  for_each(divide_up(count - rank_, size()), [&](Index turn) { work(turn * size() + rank_); });
}

Index Communicator::total(Index value) const {
  sum({&value, 1});
  return value;
}

Matrix Communicator::total(FixedSum& partial) const {
  sum(partial.counts());
  return partial.totals();
}

double Communicator::max(double value) const {
  reduce(&value, 1, MPI_DOUBLE, MPI_MAX);
  return value;
}

/// For 8-byte values.
void Communicator::reduce(void* values, Index count, MPI_Datatype type, MPI_Op operation, MPI_Comm among) const {
  const Index most = std::max<Index>(largest_message_ / 8, 1);
  for (Index first = 0; first < count && size() > 1; first += most) {
    const auto part = static_cast<int>(std::min(most, count - first));
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, static_cast<std::byte*>(values) + 8 * first, part, type, operation,
                   among == MPI_COMM_NULL ? all_ : among, &request);
    wait({&request, 1}, Index{8} * part);
  }
}

void Communicator::broadcast_bytes(std::span<std::byte> bytes, int root) const {
  for (Index first = 0; first < std::ssize(bytes) && size() > 1; first += largest_message_) {
    const auto part = static_cast<int>(std::min(largest_message_, std::ssize(bytes) - first));
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibcast(&bytes[first], part, MPI_BYTE, root, all_, &request);
    wait({&request, 1}, rank_ == root ? part : 0);
  }
}

void Communicator::gather_bytes(const void* values, Index count, int item_bytes, const Resizer& resize) const {
  std::vector<Index> sizes(size());
  sizes[rank_] = count * item_bytes;
  sum(sizes);
  std::vector<Index> starts(size() + 1);
  std::partial_sum(sizes.begin(), sizes.end(), starts.begin() + 1);
  std::byte* all = resize(starts.back());
  std::copy_n(static_cast<const std::byte*>(values), sizes[rank_], all + starts[rank_]);
  // One window of the result at a time, so that counts and offsets fit an int.
  for (Index first = 0; first < starts.back() && size() > 1; first += largest_message_) {
    const auto within = [&](Index offset) {
      return static_cast<int>(std::clamp<Index>(offset - first, 0, largest_message_));
    };
    std::vector<int> offsets(size());
    std::vector<int> counts(size());
    for (int rank = 0; rank < size(); ++rank) {
      offsets[rank] = within(starts[rank]);
      counts[rank] = within(starts[rank + 1]) - offsets[rank];
    }
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallgatherv(MPI_IN_PLACE, 0, MPI_BYTE, all + first, counts.data(), offsets.data(), MPI_BYTE, all_,
                    &request);
    wait({&request, 1}, counts[rank_]);
  }
}

void Communicator::exchange_bytes(std::span<const std::span<const std::byte>> parts, const Resizer& resize) const {
  std::vector<Index> sent(size());
  std::vector<Index> expected(size());
  for (int rank = 0; rank < size(); ++rank) sent[rank] = std::ssize(parts[rank]);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ialltoall(sent.data(), 1, MPI_INT64_T, expected.data(), 1, MPI_INT64_T, all_, &request);
  wait({&request, 1}, Index{8} * size());
  std::byte* next = resize(std::reduce(expected.begin(), expected.end()));
  std::vector<Parcel<const std::byte>> sends;
  std::vector<Parcel<std::byte>> receives;
  for (int rank = 0; rank < size(); next += expected[rank++]) {
    if (rank == rank_) {
      std::ranges::copy(parts[rank], next);
      continue;
    }
    sends.push_back({rank, parts[rank]});
    receives.push_back({rank, {next, next + expected[rank]}});
  }
  transfer(sends, receives);
}

void Communicator::transfer(std::span<const Parcel<const std::byte>> sends,
                            std::span<const Parcel<std::byte>> receives) const {
  std::vector<MPI_Request> requests;
  const auto post = [&](const auto& parcel, auto* call) {
    for (Index first = 0; first < std::ssize(parcel.bytes); first += largest_message_) {
      const auto part = static_cast<int>(std::min(largest_message_, std::ssize(parcel.bytes) - first));
      call(&parcel.bytes[first], part, MPI_BYTE, parcel.rank, 0, all_, &requests.emplace_back());
    }
  };
  for (const auto& parcel : receives) post(parcel, MPI_Irecv);
  const Index receiving = std::ssize(requests);
  Index bytes = 0;
  for (const auto& parcel : sends) {
    post(parcel, MPI_Isend);
    bytes += std::ssize(parcel.bytes);
  }
  if (requests.empty()) return;
  traffic_.messages += std::ssize(requests) - receiving - 1;  // wait() counts one
  wait(requests, bytes);
}

}  // namespace ensc
