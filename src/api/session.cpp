#include "api/session.hpp"

#include <fmt/format.h>

#include <set>

#include "api/values.hpp"
#include "base/errors.hpp"
#include "base/setting.hpp"
#include "base/text.hpp"
#include "language/compile/read_term.hpp"
#include "language/term/print.hpp"
#include "tools/report/transcript.hpp"

namespace tropism {
namespace {

using SteadyClock = std::chrono::steady_clock;

/// While the agents of a stored run are busy, callbacks wait this long, so that they share a commit.
constexpr auto longest_hold = std::chrono::milliseconds(5);

/// Of the exception that is being handled.
std::string what_was_thrown() try { throw; } catch (const std::exception& error) {
  return "the callback threw: " + safe(error.what());
} catch (...) {
  return "the callback threw an exception";
}

/// Gives the mistakes that are found inside their public type.
template <class Work>
auto translated(Work work) try {
  return work();
} catch (const CompileError& error) {
  throw Error(error.what());
} catch (const InputError& error) {
  throw Error(error.what());
} catch (const RuleError& error) {
  throw Error(error.what());
} catch (const StoreError& error) {
  throw Error(error.what());
}

template <class Item>
Item pop(std::deque<Item>& queue) {
  Item first = std::move(queue.front());
  queue.pop_front();
  return first;
}

/// Drops the notes that are made in its lifetime.
struct Unnoted {
  Callouts& callouts;
  ~Unnoted() { callouts.take_notes(); }
};

bool is_binding(std::string_view setting) {
  const std::string_view name = setting_name(setting);
  return name == action_setting || name == predicate_setting || name == select_setting;
}

std::string listed(const std::vector<std::string>& bindings) {
  std::vector<std::string> words;
  for (const std::string& each : bindings)
    words.push_back(each.starts_with(select_setting) ? "select" : each.substr(2).replace(each.find('=') - 2, 1, " "));
  return words.empty() ? "nothing" : fmt::format("{}", fmt::join(words, ", "));
}

}  // namespace

Session::Session(Setup setup, const Load& load) : setup_(std::move(setup)) {
  std::vector<std::string> settings = bindings();
  settings.push_back(fmt::format("{}={}", clock_setting, setup_.has_real_clock_ ? "real" : "virtual"));
  settings.insert(settings.end(), setup_.settings_.begin(), setup_.settings_.end());
  translated([&] {
    std::unique_ptr<Program> program = load(settings);
    const Layout layout = layout_of(*program);
    std::optional<Destination> destination;
    if (!setup_.database_.empty()) {
      file_.emplace(setup_.database_);
      destination = {setup_.database_, {}};
    }
    run_ = std::make_unique<Run>(std::move(program), destination, layout, static_cast<Console&>(*this));
    open();
  });
}

Session::Session(Setup setup, const std::filesystem::path& database) : setup_(std::move(setup)) {
  file_.emplace(database);
  translated([&] {
    run_ = std::make_unique<Run>(database, static_cast<Console&>(*this));
    const Program& program = world().program;
    if (!program.takes_inputs())
      throw Error(fmt::format("{0} has no journal of inputs; go on with `tropism resume {0}`", database.string()));
    std::vector<std::string> stored;
    std::ranges::copy_if(program.text.settings, std::back_inserter(stored), is_binding);
    if (stored != bindings()) {
      throw Error(fmt::format("the run in {} binds {}, but this setup binds {}", database.string(), listed(stored),
                              listed(bindings())));
    }
    open();
    for (const auto& [key, action] : world().callouts.begun) {
      if (action->phase != Intention::Phase::running) continue;
      begin(*world().agents[key.first], *action);
      orders_.back().is_retry = true;
    }
  });
}

Session::~Session() {
  try {
    end(Ending::quietly);
  } catch (...) {  // NOLINT(bugprone-empty-catch): `close` is for those who want to know
  }
  let_go();
}

void Session::let_go() {
  inbox_->close();
  queries_.reset();
  run_.reset();
  file_.reset();
}

std::vector<std::string> Session::bindings() const {
  std::vector<std::string> settings;
  const auto add = [&](std::string_view kind, const auto& bound) {
    for (const auto& [key, callback] : bound) settings.push_back(fmt::format("{}={}/{}", kind, key.first, key.second));
  };
  add(action_setting, setup_.actions_);
  add(predicate_setting, setup_.predicates_);
  if (setup_.select_) settings.push_back(fmt::format("{}=true", select_setting));
  return settings;
}

void Session::open() {
  options_.open_links = [this](Exchange& exchange) {
    inbox_ = std::make_shared<Inbox>(exchange);
    return Links{};
  };
  options_.allowance = {.memory = setup_.max_memory_, .disk = setup_.max_disk_};
  run_->begin(options_);
  // Not before now: an initial state has no round with which answers could be journalled.
  world().callouts.embedder = this;
  time_ = world().clock.now;
}

void Session::show(const Event& event) {
  if (!wants_messages) return;
  events_.push_back({static_cast<Engine::Event::Kind>(event.kind), std::chrono::milliseconds(event.time), event.seq,
                     std::string(event.agent), std::string(event.conversation), std::string(event.protocol),
                     std::string(event.sender), std::string(event.receiver), std::string(event.performative),
                     std::string(event.content), std::string(event.state), std::string(event.text)});
}

void Session::begin(const Agent& agent, const Intention& action) {
  orders_.push_back({value_of(agent.name),
                     value_of(action.act),
                     {.agent = agent.label, .intention = action.id, .act = to_string(action.act)}});
}

std::string Session::answer(const Agent& agent, Term question) try {
  Question asked(value_of(agent.name), value_of(question));
  setup_.predicates_.at({asked.term().text(), question.arity()})(asked);
  return Value::list(asked.answers()).to_string();
} catch (...) {
  throw RuleError(fmt::format("in the bound predicate {}: {}", brief(question), what_was_thrown()));
}

std::size_t Session::choose(const Agent& agent, const std::vector<const Intention*>& queued) {
  std::vector<Value> acts;
  acts.reserve(queued.size());
  for (const Intention* each : queued) acts.push_back(value_of(world().mirrors.act(*each)));
  std::size_t place = 0;
  try {
    place = setup_.select_(value_of(agent.name), acts);
  } catch (...) {
    throw RuleError(what_was_thrown());
  }
  if (place >= acts.size()) throw RuleError(fmt::format("the callback chose index {} of {}", place, acts.size()));
  return place;
}

/// `allowed` is the most that this thread may already be doing with the engine.
template <class Work>
auto Session::exclusively(Activity allowed, Work work) {
  const std::unique_lock lock(driving_, std::try_to_lock);
  if (!lock) throw Error("another thread is driving this engine");
  if (activity_ > allowed) throw Error("the engine cannot do that from inside this callback");
  if (!run_) throw Error("the engine is closed");
  const Setting<Activity> busy(activity_, Activity::round);
  return translated([&] {
    try {
      return work();
    } catch (const StoreError&) {
      let_go();
      throw;
    }
  });
}

void Session::stop() {
  is_stopping_ = true;
  inbox_->wake();
}

void Session::observe(std::function<void(const Engine::Event&)> observer) {
  exclusively(Activity::callback, [&] { observers_.push_back(std::move(observer)); });
}

std::vector<Engine::Answer> Session::query(std::string_view agent_name, std::string_view condition) {
  return exclusively(Activity::callback, [&] {
    World& state = world();
    Agent* agent = state.find(read_term(state.terms, agent_name));
    if (agent == nullptr) throw Error(fmt::format("there is no agent {}", agent_name));
    if (!queries_) queries_ = std::make_unique<Queries>(state.program);
    const Rule& rule = queries_->compile(std::string(condition), *agent->rules.language);
    if (rule.outline->reads.has(Space::done) && !agent->mirrored.has(Space::done))
      throw Error(fmt::format("no rule of {} reads DONE(Agent, Act), so it keeps no messages", agent->label));

    // A query is not journalled, so it must leave no trace.
    const Setting<std::uint64_t> same_draws(agent->draws, agent->draws);
    const Unnoted unnoted{state.callouts};
    std::vector<Engine::Answer> answers;
    std::set<std::vector<std::uint64_t>> seen;
    run_->system().view().ask(*agent, rule, [&](const Term* frame) {
      Engine::Answer found;
      std::vector<std::uint64_t> words;
      for (const std::uint32_t slot : rule.named) {
        const Term value = state.bindings.settled(frame[slot]);
        words.push_back(std::bit_cast<std::uint64_t>(value));
        if (value.is_ground()) found.emplace(rule.outline->slots[slot].name.text(), value_of(value));
      }
      if (seen.insert(std::move(words)).second) answers.push_back(std::move(found));
      return !rule.named.empty();
    });
    if (state.terms.wants_sweep()) run_->system().sweep();
    return answers;
  });
}

bool Session::has_news() {
  return !events_.empty() || !orders_.empty() || !answered_.empty() || run_->gateway().has_news();
}

/// A virtual clock goes no further than `horizon`, and not at all before the callbacks have had their say.
bool Session::round(std::int64_t horizon) {
  wants_messages = !observers_.empty();
  run_->gateway().horizon = has_news() ? world().clock.now : horizon;
  const bool has_run = run_->step(options_);
  time_.store(world().clock.now, std::memory_order_relaxed);
  return has_run;
}

/// Returns false if there was nothing to do.
bool Session::advance(std::int64_t horizon, bool waits_for_actions) {
  const bool has_run = round(waits_for_actions && inbox_->unfinished > 0 ? world().clock.now : horizon);
  // A commit may settle the last unfinished action, and so free the clock.
  const bool has_committed = !has_run && flush();
  if (!has_news()) return has_run || has_committed;
  if (!has_run || run_->path().empty() || SteadyClock::now() - flushed_at_ >= longest_hold) deliver();
  return true;
}

/// Returns whether there was anything to commit.
bool Session::flush() {
  const bool is_due = flushed_round_ != world().round || run_->gateway().has_news();
  if (is_due) {
    run_->flush(options_);
    flushed_round_ = world().round;
    flushed_at_ = SteadyClock::now();
  }
  std::ranges::move(inbox_->take_answered(), std::back_inserter(answered_));
  return is_due;
}

/// If one throws, the rest hear at the next step.
void Session::tell_listeners() {
  const Setting<Activity> calling(activity_, Activity::callback);
  while (!events_.empty()) {
    const Engine::Event event = pop(events_);
    std::exception_ptr thrown;
    // NOLINTNEXTLINE(modernize-loop-convert): an observer may add another
    for (std::size_t index = 0, count = observers_.size(); index < count; ++index) {
      try {
        observers_[index](event);
      } catch (...) {
        if (!thrown) thrown = std::current_exception();
      }
    }
    if (thrown) std::rethrow_exception(thrown);
  }
  while (!answered_.empty()) {
    auto [receipt, listener] = pop(answered_);
    if (!listener) throw Error("an input was refused: " + receipt.reason);
    listener({static_cast<Engine::Receipt::Status>(receipt.status), receipt.seq, std::move(receipt.conversation),
              std::move(receipt.reason), std::move(receipt.allowed)});
  }
}

void Session::start_actions() {
  const Setting<Activity> calling(activity_, Activity::callback);
  while (!orders_.empty()) {
    Order order = pop(orders_);
    const auto& [callback, finishes_later] = setup_.actions_.at({order.act.text(), order.act.args().size()});
    const auto deed = std::make_shared<Deed>(inbox_, order.agent, order.act, std::move(order.result));
    deed->is_retry = order.is_retry;
    try {
      callback(Action(deed));
      if (!finishes_later) deed->finish(true);
    } catch (...) {
      deed->finish(false, what_was_thrown());
    }
    // Slow actions must not keep the results of those before them off the disk.
    if (!run_->path().empty() && SteadyClock::now() - flushed_at_ >= longest_hold) return run_->gateway().hurry();
  }
}

void Session::deliver() {
  flush();
  tell_listeners();
  start_actions();
}

bool Session::step() {
  return exclusively(Activity::nothing, [&] {
    run_->gateway().hurry();
    const bool has_run = round(inbox_->unfinished > 0 ? world().clock.now : INT64_MAX);
    flush();
    const bool had_news = has_news();
    deliver();
    return has_run || had_news;
  });
}

void Session::run(std::optional<std::int64_t> duration, bool serves) {
  exclusively(Activity::nothing, [&] {
    Gateway& gateway = run_->gateway();
    const bool is_real = world().clock.is_real;
    const std::int64_t start = gateway.now();
    const std::int64_t until = duration ? start + std::clamp<std::int64_t>(*duration, 0, INT64_MAX - start) : INT64_MAX;
    gateway.hurry();
    while (!is_stopping_ || !is_stopping_.exchange(false)) {
      const bool has_advanced = advance(until, !duration);
      if (duration && is_real && gateway.now() >= until) break;
      if (has_advanced) continue;
      if (duration && !is_real) {
        if (world().clock.now < until) gateway.move_clock(until);
        time_ = until;
        break;
      }
      if (!duration && !serves && inbox_->unfinished == 0 && !run_->system().has_work()) break;
      gateway.wait(duration ? std::max<std::int64_t>(until - gateway.now(), 0) : -1, nullptr);
    }
    flush();
    tell_listeners();
  });
}

bool Session::end(Ending ending) {
  if (const std::unique_lock lock(driving_, std::try_to_lock); lock && !run_) return is_sound_;
  return exclusively(Activity::nothing, [&] {
    // The results that have come must be recorded, or their actions would be done again. No action is started now.
    inbox_->close();
    wants_messages = !observers_.empty();
    while (inbox_->waiting() > 0) {
      run_->gateway().hurry();
      round(world().clock.now);
      flush();
    }
    run_->end(ending == Ending::finished ? Stop::finished : Stop::interrupted, options_);
    is_sound_ = !run_->system().standing_tally().has_faults();
    let_go();
    if (ending != Ending::quietly) tell_listeners();
    return is_sound_;
  });
}

}  // namespace tropism
