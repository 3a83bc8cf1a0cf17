#include "tools/verify/counterexample.hpp"

#include <set>

#include "store/arrivals.hpp"

namespace tropism::verify {
namespace {

void require(bool is_as_modelled) {
  if (!is_as_modelled) throw std::logic_error("the schedule that was found does not run in the same way again");
}

class Performance final : Sink {
 public:
  Performance(Program& program, const std::function<void(const Event*)>& show)
      : show_(show), encoder_(words_of(program), 0), system_(program, *this), world_(system_.world()) {
    wants_sides = true;
    system_.start();
  }

  void perform(const Turn& turn) {
    round_.time = turn.time;
    if (turn.actor.is_time()) {
      require(!world_.clock.deadlines.empty());
      round_.time = std::max(turn.time, world_.clock.deadlines.earliest().time);
    } else {
      round_.inputs.push_back(input_for(turn));
    }
    for (const Id receiver : turn.receivers) senders_[receiver].push_back(turn.actor.agent);
    if (turn.ends_round) play(std::exchange(round_, {}));
  }

  [[nodiscard]] bool has_faults() const { return world_.recorder.tally.has_faults(); }
  void finish() { play({.inputs = {input::Finish{}}}); }

  Batch take() {
    world_.recorder.report_open_sides();
    Batch batch = encoder_.take();
    batch.inputs = std::move(rows_);
    batch.progress = {Stage::finished, world_.round, world_.clock.now, encoder_.events(),
                      world_.recorder.tally.messages()};
    return batch;
  }

 private:
  void record(const Event& event) override {
    encoder_.add(event);
    show_(&event);
  }
  void record(const Side& side) override { encoder_.add(side); }

  void play(Arrivals arrivals) {
    spoken_for_.clear();
    arrivals.round = world_.round + 1;
    arrivals.time = std::max(arrivals.time, world_.clock.now);
    system_.round(arrivals);
    rows_.push_back(encode(arrivals));
  }

  Input input_for(const Turn& turn) {
    const Agent& agent = *world_.agents[turn.actor.agent];
    if (turn.saying) {
      input::Say say = turn.saying->input_for(agent);
      say.at_once = turn.at_once;
      return say;
    }
    input::Step step{.agent = agent.label, .at_once = turn.at_once};
    std::deque<Id>& senders = senders_[agent.index];
    auto sender = senders.begin();
    std::size_t place = 0;
    for (const Mail* mail = agent.mailbox.first(); mail != nullptr; mail = mail->next) {
      if (spoken_for_.contains(mail)) continue;
      const bool is_posted =
          mail->kind == Mail::Kind::message || mail->kind == Mail::Kind::broken || mail->kind >= Mail::Kind::errand;
      require(!is_posted || sender != senders.end());
      // With no sender, it reads a notice of its own, if it has one.
      if (turn.actor.sender == (is_posted ? *sender : (mail->kind == Mail::Kind::admitted ? arbiter : Actor::nobody))) {
        if (is_posted) senders.erase(sender);
        spoken_for_.insert(mail);
        step.mail = place;
        return step;
      }
      if (is_posted) ++sender;
      ++place;
    }
    require(turn.actor.sender == Actor::nobody);
    return step;
  }

  const std::function<void(const Event*)>& show_;
  Encoder encoder_;
  System system_;
  World& world_;
  Arrivals round_;
  std::vector<InputRow> rows_;
  /// For each mailbox, who sent each item but its own notices.
  std::map<Id, std::deque<Id>> senders_;
  /// The mail that earlier turns of this round will have read.
  std::set<const Mail*> spoken_for_;
};

}  // namespace

void run_counterexample(ProgramText text, const Counterexample& found, Destination* destination, Layout layout,
                        const std::function<void(const Event*)>& show) {
  const Schedule& schedule = found.schedule;
  text.settings.emplace_back(scheduled_setting);
  text.settings.insert(text.settings.end(), schedule.draws.begin(), schedule.draws.end());
  const std::unique_ptr<Program> program = compile_program(text);
  std::optional<RunLock> lock;
  if (destination != nullptr) lock.emplace(Journal::create(*destination, *program, layout));
  Performance performance(*program, show);
  for (std::size_t index = 0; index < schedule.turns.size(); ++index) {
    if (schedule.loop == index) show(nullptr);
    performance.perform(schedule.turns[index]);
  }
  require(found.kind != Refutation::Kind::fault || performance.has_faults());
  if (found.kind == Refutation::Kind::bad_end) performance.finish();
  if (destination != nullptr) {
    Batch batch = performance.take();
    Journal(destination->path).commit({&batch, 1});
  }
}

}  // namespace tropism::verify
