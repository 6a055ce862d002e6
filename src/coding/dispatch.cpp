#include "coding/dispatch.hpp"

#include "coding/ledger.hpp"
#include "coding/workers.hpp"
#include "comm/mailbox.hpp"

namespace ensc {
namespace {

constexpr double kGrantSeconds = 0.2;
constexpr double kReportSeconds = 0.25;

/// Every letter starts with this. A request goes to rank 0, which answers with a grant. With warm starts, the rank
/// then sends a fetch to the slots' owner, which answers with their starts.
struct Header {
  enum class Kind : std::int32_t { request, grant, fetch, starts };
  Kind kind;
  std::int32_t halt = 0;  // someone failed or was asked to stop
  Range slots{};
  Index wanted = 0;
  Index finished = 0;  // since the sender's last request
};

class Dispatch {
 public:
  Dispatch(const Communicator& comm, const BatchSolver& solver, const Workload& workload, Journal& journal)
      : comm_(comm),
        workload_(workload),
        slots_(std::ssize(workload.targets)),
        ledger_(comm, workload.targets, workload.atoms, journal, workload.name),
        unassigned_(slots_ - ledger_.restored().count()),
        done_(ledger_.restored().count()),
        in_flight_(std::clamp<Index>(unassigned_ / (4 * comm.total_threads()), 1, kMostInFlight)),
        mailbox_(comm),
        workers_(solver, comm.threads(), in_flight_) {}

  std::vector<Solution> run() {
    if (done_ > 0)
      comm_.note(fmt::format("{}: {} of {} points come from the checkpoint", workload_.name, done_, slots_));
    guarded([&] { comm_.progress({workload_.name, done_, slots_}); });
    while (!mailbox_.all_closed()) step();
    comm_.together([&] {
      if (error_) std::rethrow_exception(error_);
      if (stopped_) throw Error(Failure::stopped, "stopped on request");
      if (!halted_) comm_.progress({workload_.name, slots_, slots_});
    });
    return ledger_.deliver();
  }

 private:
  /// A rank in trouble must go on answering letters, so its error waits until all have left the loop.
  void guarded(const std::function<void()>& work) {
    try {
      work();
    } catch (...) {
      if (!error_) error_ = std::current_exception();
    }
  }

  [[nodiscard]] Index batch() const { return in_flight_ * comm_.threads(); }
  [[nodiscard]] Index work_for(double seconds) const {
    return static_cast<Index>(seconds * static_cast<double>(finished_) / (running_.seconds() + 1e-3));
  }

  void step() {
    const bool can_ask = !awaiting_ && !exhausted_;
    const Index low_water = can_ask ? std::max(divide_up(batch(), 2), work_for(kGrantSeconds / 10)) : 0;
    const bool serves = comm_.size() > 1 && (comm_.is_root() || workload_.starts != nullptr);
    const Stopwatch idle;
    Workers::Status status = workers_.collect(awaiting_ || ended_ ? 5e-4 : serves ? 2e-3 : 5e-2, low_water);
    if (ended_) comm_.traffic().waiting_seconds += idle.seconds();
    ended_ = status.ended;
    finished_ += std::ssize(status.finished);
    if (status.error && !error_) error_ = status.error;
    guarded([&] {
      for (Solution& solution : status.finished) ledger_.add(std::move(solution));
      ledger_.save(ended_);
      stopped_ = stopped_ || comm_.stop_requested();
    });
    const bool troubled = error_ || stopped_;
    if (troubled) workers_.halt();
    if (!awaiting_) {
      const bool hungry = status.queued < low_water;
      if (hungry || (troubled && !halted_) || (!ended_ && since_report_.seconds() > kReportSeconds)) {
        const Index wanted = hungry ? std::max(batch(), work_for(kGrantSeconds)) : 0;
        ask(0, {Header::Kind::request, troubled, {}, wanted, finished_ - std::exchange(reported_, finished_)});
        since_report_.restart();
      } else if (ended_) {
        mailbox_.close();
        closed_ = true;
      }
    }
    while (const auto letter = mailbox_.receive()) read(*letter);
  }

  void ask(int rank, const Header& header) {
    if (closed_) return;
    send(rank, header);
    awaiting_ = true;
  }

  void send(int rank, const Header& header) {
    Bytes bytes;
    put(bytes, header);
    if (header.kind == Header::Kind::starts) {
      const Index first = ledger_.partition().mine().begin;
      for (Index slot = header.slots.begin; slot < header.slots.end; ++slot)
        (*workload_.starts)[slot - first].pack(bytes);
    }
    mailbox_.send(rank, std::move(bytes));
  }

  void read(const Mailbox::Letter& letter) {
    ByteReader reader(letter.bytes);
    const auto header = reader.take<Header>();
    switch (header.kind) {
      case Header::Kind::request:
        return send(letter.sender, grant(header));
      case Header::Kind::fetch:
        return send(letter.sender, {Header::Kind::starts, 0, header.slots});
      case Header::Kind::grant:
        awaiting_ = false;
        halted_ = halted_ || header.halt != 0;
        exhausted_ = halted_ || header.slots.begin == slots_;
        if (exhausted_) return halted_ ? workers_.halt() : workers_.close();
        if (workload_.starts == nullptr || header.slots.size() == 0) return enqueue(header.slots, reader);
        return ask(ledger_.partition().owner(header.slots.begin), {Header::Kind::fetch, 0, header.slots});
      case Header::Kind::starts:
        awaiting_ = false;
        return enqueue(header.slots, reader);
    }
  }

  /// On rank 0. Grants shrink towards the end, so that ranks finish together, and lie within one owner's slots.
  Header grant(const Header& request) {
    halting_ = halting_ || request.halt != 0;
    done_ += request.finished;
    if (done_ < slots_) guarded([&] { comm_.progress({workload_.name, done_, slots_}); });
    while (next_ < slots_ && ledger_.restored().contains(next_)) ++next_;
    Range slots{next_, next_};
    if (next_ < slots_) {
      const Index end = ledger_.partition().range(ledger_.partition().owner(next_)).end;
      const Index fair = comm_.size() == 1 ? unassigned_ : divide_up(unassigned_, 2 * Index{comm_.size()});
      for (Index count = std::min({request.wanted, fair, Index{1} << 14});
           count > 0 && slots.end < end && !ledger_.restored().contains(slots.end); --count)
        ++slots.end;
    }
    unassigned_ -= slots.size();
    next_ = slots.end;
    return {Header::Kind::grant, halting_, slots};
  }

  void enqueue(Range slots, ByteReader& starts) {
    std::vector<Task> tasks;
    for (Index slot = slots.begin; slot < slots.end; ++slot) {
      tasks.push_back({workload_.targets[slot], starts.empty() ? Solution() : Solution::unpack(starts)});
      tasks.back().start.facts.slot = static_cast<Id>(slot);
    }
    workers_.add(std::move(tasks));
  }

  const Communicator& comm_;
  const Workload& workload_;
  Index slots_;
  Ledger ledger_;
  // Rank 0's view of the job.
  Index unassigned_;
  Index done_;
  Index next_ = 0;
  bool halting_ = false;
  // This rank's part.
  Index in_flight_;
  Index finished_ = 0;
  Index reported_ = 0;
  bool awaiting_ = false;
  bool exhausted_ = false;
  bool halted_ = false;
  bool stopped_ = false;
  bool ended_ = false;
  bool closed_ = false;
  std::exception_ptr error_;
  Stopwatch running_;
  Stopwatch since_report_;
  Mailbox mailbox_;
  Workers workers_;
};

}  // namespace

std::vector<Solution> solve_all(const Communicator& comm, const BatchSolver& solver, const Workload& workload,
                                Journal& journal) {
  return Dispatch(comm, solver, workload, journal).run();
}

}  // namespace ensc
