#include "tools/report/trace.hpp"

#include <spdlog/details/null_mutex.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>

#include "base/text.hpp"
#include "language/term/print.hpp"
#include "tools/report/describe.hpp"

namespace tropism {
namespace {

/// Holds the lines back with the rest of the output, until their round is on disk.
class PendingSink final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
 public:
  explicit PendingSink(Console& console) : console_(console) {}

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    console_.pending.diagnostics.append(line.data(), line.size());
  }
  void flush_() override {}

  Console& console_;
};

}  // namespace

Trace::Trace(WorldView world, Console& console)
    : world_(world), log_(std::make_shared<spdlog::logger>("trace", std::make_shared<PendingSink>(console))) {
  log_->set_pattern("%v");
  log_->set_level(spdlog::level::trace);
}

void Trace::line(const Mind& mind, std::string_view step, const std::string& text) {
  if (std::exchange(heading_, &mind) != &mind) {
    const std::string name = safe(static_cast<const Agent&>(mind).label);
    if (world_.round() == 0 || (cycling_ != &mind && !static_cast<const Agent&>(mind).stopped)) {
      log_->trace("{} begins", name);
    } else {
      log_->trace("round {}{}: {}", world_.round(), world_.now() == 0 ? "" : ", at " + duration_text(world_.now()),
                  name);
    }
  }
  log_->trace("  {:<13}{}", step, safe(text));
}

void Trace::created(const Agent& /*agent*/) { heading_ = nullptr; }

void Trace::cycle_began(const Agent& agent) {
  cycling_ = &agent;
  heading_ = nullptr;
}

void Trace::reading(const Agent& agent, const Mail& mail) { line(agent, "read_one", describe(world_, mail)); }
void Trace::executing(const Agent& agent, const Intention& intention) {
  line(agent, "execute_one", brief(world_.act_of(intention)));
}

void Trace::held(const Agent& agent, const Intention& intention, const Claim& /*claim*/) {
  line(agent, "",
       fmt::format("{} is {}", conversation_label(*intention.conversation),
                   hold_text(world_.arbiter(), *intention.conversation)));
}

void Trace::sent(const Agent& agent, const Intention& intention, const Mail& message) {
  line(agent, "",
       fmt::format("sends message {} to {} in {}", message.serial, brief(message.receiver_name),
                   conversation_label(*intention.conversation)));
}

void Trace::concluded(const Agent& agent, const Intention& intention, bool succeeded) {
  if (!succeeded)
    line(agent, "", fmt::format("{} has failed: {}", brief(world_.act_of(intention)), brief(intention.reason)));
}

void Trace::running(const Agent& agent, const Rule& rule, const Term* frame, const Intention* /*action*/) {
  if (rule.kind == RuleKind::statement) return;
  const std::string bindings = bindings_text(rule, frame);
  line(agent, rule.kind == RuleKind::trigger ? "trigger_all" : "",
       rule.title() + (bindings.empty() ? "" : " with " + bindings));
}

void Trace::changed(const Mind& mind, Space space, Term term, bool added) {
  if (space == Space::percept) return line(mind, "", fmt::format("  {} percept {}", added ? '+' : '-', brief(term)));
  line(mind, "",
       fmt::format("  {} {}({})", added ? '+' : '-', std::string_view("BDI").at(static_cast<std::size_t>(space)),
                   brief(term)));
}

}  // namespace tropism
