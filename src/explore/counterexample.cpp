#include "explore/counterexample.hpp"

#include "store/arrivals.hpp"

namespace tropism::explore {
namespace {

void require(bool is_as_modelled) {
  if (!is_as_modelled)
    throw InputError(
        "the schedule that was found does not run in the same way again; does a rule depend on the number in a "
        "conversation's name?");
}

class Performance final : Sink {
 public:
  Performance(Program& program, const std::function<void(const Event*)>& show)
      : show_(show), encoder_(words_of(program), 0), system_(program, *this), world_(system_.world()) {
    wants_sides = true;
    system_.start();
  }

  void perform(Actor actor) {
    if (actor.is_time()) {
      require(!world_.clock.deadlines.empty());
      play({.time = world_.clock.deadlines.earliest().time});
    } else {
      Input step{.kind = Input::Kind::step, .agent = world_.agents[actor.agent]->label};
      // With no sender, it reads a notice of its own, if it has one.
      std::deque<Id>& senders = senders_[actor.agent];
      if (const auto mail = std::ranges::find(senders, actor.sender); mail != senders.end()) {
        step.content = std::to_string(mail - senders.begin());
        senders.erase(mail);
      } else {
        require(actor.sender == Actor::nobody);
      }
      play({.inputs = {step}});
    }
    note_senders(actor.agent);
  }

  [[nodiscard]] bool has_faults() const { return world_.recorder.tally.has_faults(); }
  void finish() { play({.inputs = {{.kind = Input::Kind::finish}}}); }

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
    arrivals.round = world_.round + 1;
    arrivals.time = std::max(arrivals.time, world_.clock.now);
    system_.round(arrivals);
    rows_.push_back(encode(arrivals));
  }

  /// Whatever is new in a mailbox comes from the step just made.
  void note_senders(Id sender) {
    for (const auto& agent : world_.agents) {
      std::deque<Id>& senders = senders_[agent->index];
      std::size_t place = 0;
      for (const Mail* mail = agent->mailbox.first(); mail != nullptr; mail = mail->next) {
        if (place++ == senders.size()) senders.push_back(mail->kind == Mail::Kind::admitted ? arbiter : sender);
      }
    }
  }

  const std::function<void(const Event*)>& show_;
  Encoder encoder_;
  System system_;
  World& world_;
  std::vector<InputRow> rows_;
  /// For each mailbox, who sent each of its items.
  std::map<Id, std::deque<Id>> senders_;
};

}  // namespace

void run_counterexample(ProgramText text, const Refutation& refutation, Destination* destination, Layout layout,
                        const std::function<void(const Event*)>& show) {
  text.settings.emplace_back(scheduled_setting);
  const std::unique_ptr<Program> program = compile_program(text);
  std::optional<RunLock> lock;
  if (destination != nullptr) lock.emplace(Journal::create(*destination, *program, layout));
  Performance performance(*program, show);
  for (std::size_t index = 0; index < refutation.schedule.size(); ++index) {
    if (refutation.loop == index) show(nullptr);
    performance.perform(refutation.schedule[index]);
  }
  require(refutation.kind != Refutation::Kind::fault || performance.has_faults());
  if (refutation.kind == Refutation::Kind::bad_end) performance.finish();
  if (destination != nullptr) Journal(destination->path).commit(std::array{performance.take()});
}

}  // namespace tropism::explore
