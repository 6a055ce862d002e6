#include "solve/schedule/dispatch.hpp"

#include "parallel/mailbox.hpp"
#include "solve/orgen/tuning.hpp"
#include "solve/schedule/client.hpp"
#include "solve/schedule/ledger.hpp"
#include "solve/schedule/workers.hpp"

namespace ensc {
namespace {

/// Every message starts with its kind. A request goes to rank 0, which answers with a grant. With warm starts, the
/// rank then sends a fetch to the slots' owner, which answers with their starts.
enum class Kind : std::int64_t { request, grant, fetch, starts };

/// Seconds between looks at the mailbox: while an answer is due, on a rank that others may ask, and on any other.
constexpr double kWaitingPause = 5e-4;
constexpr double kServingPause = 2e-3;
constexpr double kWorkingPause = 5e-2;
/// A small job goes in at least so many batches per thread, to share it evenly.
constexpr Index kLeastBatches = 4;

template <class Body>
Bytes message_of(Kind kind, const Body& body) {
  Bytes bytes;
  bytes.reserve(sizeof kind + sizeof body);
  put(bytes, kind);
  put(bytes, body);
  return bytes;
}

/// Connects a rank's client, and on rank 0 the coordinator, to its workers, its ledger and the other ranks.
class Dispatch {
 public:
  Dispatch(const Communicator& comm, const BatchSolver& solver, const Workload& workload, Journal* journal)
      : comm_(comm),
        workload_(workload),
        slots_(std::ssize(workload.targets)),
        ledger_(comm, workload.targets, workload.atoms, journal, workload.name + workload.variant,
                workload.adopted),
        coordinator_(
            slots_, ledger_.restored(), comm.size(),
            [this](Index slot) { return ledger_.partition().range(owner(slot)).end; }, workload.run_end),
        in_flight_(std::clamp<Index>((slots_ - coordinator_.finished()) / (kLeastBatches * comm.total_threads()), 1,
                                     tuning::kMostInFlight)),
        client_(in_flight_ * comm.threads(), workload.starts != nullptr),
        mailbox_(comm),
        workers_(solver, comm.threads(), in_flight_, workload.run_end) {}

  std::vector<Solution> run() {
    if (const Index restored = coordinator_.finished(); restored > 0)
      comm_.note(fmt::format("{}: {} of {} points come from the checkpoint", workload_.name, restored, slots_));
    comm_.progress({workload_.name, coordinator_.finished(), slots_});
    while (!mailbox_.all_closed()) {
      collect();
      if (const auto request = client_.update(status_)) mailbox_.send(0, message_of(Kind::request, *request));
      if (client_.state() == Client::State::finished) mailbox_.close();
      while (const auto message = mailbox_.receive()) read(*message);
    }
    comm_.together([&] {
      if (trouble_) std::rethrow_exception(trouble_);
      if (client_.outlook() != Grant::Outlook::halt) comm_.progress({workload_.name, slots_, slots_});
    });
    return ledger_.deliver();
  }

 private:
  [[nodiscard]] int owner(Index slot) const { return ledger_.partition().owner(slot); }

  /// Waits a little for the workers, and books what they have finished. A rank in trouble must go on answering
  /// messages, so its error waits until all have left the loop.
  void collect() {
    const bool serves = comm_.size() > 1 && (comm_.is_root() || workload_.starts != nullptr);
    const bool waits = client_.state() != Client::State::working || status_.ended;
    const Stopwatch idle;
    Workers::Status found = workers_.collect(waits    ? kWaitingPause
                                             : serves ? kServingPause
                                                      : kWorkingPause,
                                             client_.low_water());
    if (status_.ended) comm_.traffic().waiting_seconds += idle.seconds();
    try {
      for (Solution& solution : found.finished) ledger_.add(std::move(solution));
      ledger_.save(found.ended);
      if (found.error) std::rethrow_exception(found.error);
      if (!trouble_ && comm_.stop_requested())
        trouble_ = std::make_exception_ptr(Error(Failure::stopped, "stopped on request"));
    } catch (...) {
      trouble_ = std::current_exception();  // a fault outranks a stop
    }
    if (trouble_) workers_.halt();
    status_ = {running_.seconds(), status_.finished + std::ssize(found.finished), found.queued, found.ended,
               trouble_ != nullptr};
  }

  void read(const Mailbox::Message& message) {
    ByteReader reader(message.bytes);
    switch (reader.take<Kind>()) {
      case Kind::request:
        mailbox_.send(message.sender, message_of(Kind::grant, coordinator_.answer(reader.take<Request>())));
        if (coordinator_.finished() < slots_) comm_.progress({workload_.name, coordinator_.finished(), slots_});
        return;
      case Kind::grant:
        return take(reader.take<Grant>(), reader);
      case Kind::fetch:
        return send_starts(message.sender, reader.take<Range>());
      case Kind::starts:
        client_.on_starts();
        return enqueue(reader.take<Range>(), reader);
    }
  }

  void take(const Grant& grant, ByteReader& no_starts) {
    client_.on_grant(grant);
    if (grant.outlook == Grant::Outlook::halt) return workers_.halt();
    if (grant.outlook == Grant::Outlook::exhausted) return workers_.close();
    if (client_.state() == Client::State::fetching)
      return mailbox_.send(owner(grant.slots.begin), message_of(Kind::fetch, grant.slots));
    enqueue(grant.slots, no_starts);
  }

  void send_starts(int rank, Range slots) {
    Bytes bytes = message_of(Kind::starts, slots);
    for (Index slot = slots.begin; slot < slots.end; ++slot)
      (*workload_.starts)[slot - ledger_.partition().mine().begin].pack(bytes);
    mailbox_.send(rank, std::move(bytes));
  }

  void enqueue(Range slots, ByteReader& starts) {
    std::vector<Task> tasks;
    for (Index slot = slots.begin; slot < slots.end; ++slot) {
      tasks.push_back({workload_.targets[slot], starts.empty() ? Solution() : Solution::unpack(starts)});
      tasks.back().start.facts.slot = slot_at(slot);
    }
    workers_.add(std::move(tasks));
  }

  const Communicator& comm_;
  const Workload& workload_;
  Index slots_;
  Ledger ledger_;
  Coordinator coordinator_;  // only rank 0's is asked
  Index in_flight_;
  Client client_;
  Client::Status status_;
  std::exception_ptr trouble_;
  Stopwatch running_;
  Mailbox mailbox_;
  Workers workers_;
};

}  // namespace

std::vector<Solution> solve_all(const Communicator& comm, const BatchSolver& solver, const Workload& workload,
                                Journal* journal) {
  return Dispatch(comm, solver, workload, journal).run();
}

}  // namespace ensc
