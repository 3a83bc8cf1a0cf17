#include "api/inbox.hpp"

#include <fmt/core.h>

namespace tropism {

void Inbox::add(Input input, std::function<void(const Engine::Receipt&)> listener) {
  const std::scoped_lock lock(mutex_);
  if (exchange_ == nullptr) throw Error("the engine is closed");
  if (waiting_ >= most_waiting)
    throw Error(fmt::format("{} inputs are waiting, which is the limit; let the engine run", most_waiting));
  ++waiting_;
  auto done = [this, listener = std::move(listener)](const Receipt& receipt) mutable {
    --waiting_;
    if (!listener && receipt.status <= Receipt::Status::duplicate) return;
    const std::scoped_lock answering(answering_);
    answered_.push_back({receipt, std::move(listener)});
  };
  exchange_->submit({.input = std::move(input), .done = std::move(done), .is_patient = true});
}

void Inbox::add_result(input::Result result) {
  const std::scoped_lock lock(mutex_);
  if (exchange_ == nullptr) return;
  ++waiting_;
  const auto done = [this](const Receipt& /*receipt*/) {
    --waiting_;
    --unfinished;
  };
  exchange_->submit({.input = std::move(result), .done = done, .is_patient = true});
}

void Inbox::wake() {
  const std::scoped_lock lock(mutex_);
  if (exchange_ != nullptr) exchange_->wake();
}

void Inbox::close() {
  const std::scoped_lock lock(mutex_);
  exchange_ = nullptr;
}

std::vector<Inbox::Answered> Inbox::take_answered() {
  const std::scoped_lock lock(answering_);
  return std::exchange(answered_, {});
}

Deed::Deed(std::shared_ptr<Inbox> inbox, const Value& its_agent, const Value& its_act, input::Result result)
    : id(fmt::format("{}#{}", result.agent, result.intention)),
      agent(its_agent),
      act(its_act),
      inbox_(std::move(inbox)),
      result_(std::move(result)) {
  ++inbox_->unfinished;
}

Deed::~Deed() { finish(false); }

void Deed::believe(const Value& belief) {
  const std::string text = Value::list({belief}).to_string();
  const std::scoped_lock lock(mutex_);
  if (!inbox_) throw Error(fmt::format("the action {} has finished, so it can add no belief", id));
  // The list so far is opened again.
  if (!result_.beliefs.empty()) result_.beliefs.back() = ',';
  result_.beliefs.append(text, result_.beliefs.empty() ? 0 : 1);
}

void Deed::give(std::size_t index, const Value& value) {
  const std::scoped_lock lock(mutex_);
  if (!inbox_) throw Error(fmt::format("the action {} has finished, so it can give no result", id));
  if (index >= act.args().size()) throw Error(fmt::format("the action {} has no argument {}", act.to_string(), index));
  if (arguments_.empty()) arguments_ = act.args();
  arguments_[index] = value;
}

void Deed::finish(bool succeeded, std::string fault, std::string reason) {
  const std::scoped_lock lock(mutex_);
  if (!inbox_) return;
  result_.succeeded = succeeded;
  result_.thrown = std::move(fault);
  result_.outcome = std::move(reason);
  if (succeeded && !arguments_.empty()) result_.outcome = Value::compound(act.text(), arguments_).to_string();
  std::exchange(inbox_, nullptr)->add_result(std::move(result_));
}

}  // namespace tropism
