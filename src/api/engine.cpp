// The public classes, which hand their work on.
#include <fmt/core.h>

#include "api/session.hpp"
#include "api/values.hpp"
#include "language/compile/settings.hpp"
#include "language/term/characters.hpp"
#include "record/json_text.hpp"

namespace tropism {
namespace {

std::string plain_name(std::string_view name) {
  if (!is_plain_name(checked_text(name)))
    throw Error(fmt::format("`{}` is no name; give one such as `ship`, with no arguments", name));
  return std::string(name);
}

template <class Callback>
Callback present(Callback callback) {
  if (!callback) throw Error("the callback is empty");
  return callback;
}

input::Change change(input::Change::Kind kind, std::string_view agent, const Value& formula) {
  return {kind, checked_text(agent), formula.to_string()};
}

}  // namespace

const std::string& Action::id() const { return deed_->id; }
bool Action::is_retry() const { return deed_->is_retry; }
const Value& Action::agent() const { return deed_->agent; }
const Value& Action::term() const { return deed_->act; }
void Action::believe(const Value& belief) const { deed_->believe(belief); }
void Action::succeed() const { deed_->finish(true); }
void Action::fail() const { deed_->finish(false); }
void Action::fail(const Value& reason) const { deed_->finish(false, {}, reason.to_string()); }
void Action::result(std::size_t index, const Value& value) const { deed_->give(index, value); }

void Question::answer(std::vector<Value> args) {
  if (args.size() != term_.args().size())
    throw Error(fmt::format("an answer to {} needs {} values", term_.to_string(), term_.args().size()));
  answers_.push_back(Value::compound(term_.text(), std::move(args)));
}

Setup& Setup::action(std::string_view name, std::size_t arity, std::function<void(const Action&)> callback) {
  actions_[{plain_name(name), arity}] = {present(std::move(callback)), false};
  return *this;
}

Setup& Setup::async_action(std::string_view name, std::size_t arity, std::function<void(const Action&)> callback) {
  actions_[{plain_name(name), arity}] = {present(std::move(callback)), true};
  return *this;
}

Setup& Setup::predicate(std::string_view name, std::size_t arity, std::function<void(Question&)> callback) {
  predicates_[{plain_name(name), arity}] = present(std::move(callback));
  return *this;
}

Setup& Setup::select(Select callback) {
  select_ = present(std::move(callback));
  return *this;
}

Setup& Setup::set(std::string_view parameter, const Value& value) {
  settings_.push_back(fmt::format("{}={}", plain_name(parameter), value.to_string()));
  return *this;
}

Setup& Setup::seed(std::uint64_t number) {
  settings_.push_back(fmt::format("{}={}", seed_setting, number));
  return *this;
}

Setup& Setup::shuffle() {
  settings_.emplace_back(shuffle_setting);
  return *this;
}

Setup& Setup::max_memory(std::uint64_t megabytes) {
  max_memory_ = megabytes;
  return *this;
}

Setup& Setup::max_disk(std::uint64_t megabytes) {
  max_disk_ = megabytes;
  return *this;
}

Setup& Setup::real_clock() {
  has_real_clock_ = true;
  return *this;
}

Setup& Setup::store(std::filesystem::path database) {
  if (database.empty()) throw Error("the path of the database is empty");
  database_ = std::move(database);
  return *this;
}

Engine Engine::from_file(const std::filesystem::path& file, Setup setup) {
  return Engine(std::make_unique<Session>(
      std::move(setup), [&](const std::vector<std::string>& settings) { return load_program(file, settings); }));
}

Engine Engine::from_text(std::string_view source, Setup setup) {
  return Engine(std::make_unique<Session>(std::move(setup), [&](const std::vector<std::string>& settings) {
    return load_text("program", std::string(source), settings);
  }));
}

Engine Engine::resume(const std::filesystem::path& database, Setup setup) {
  return Engine(std::make_unique<Session>(std::move(setup), database));
}

Engine::Engine(std::unique_ptr<Session> session) : session_(std::move(session)) {}
Engine::Engine(Engine&& other) noexcept = default;
Engine& Engine::operator=(Engine&& other) noexcept = default;
Engine::~Engine() = default;

Session& Engine::session() const {
  if (!session_) throw Error("the engine has been moved from");
  return *session_;
}

void Engine::believe(std::string_view agent, const Value& belief) {
  session().inbox().add(change(input::Change::Kind::believe, agent, belief));
}

void Engine::set(std::string_view agent, const Value& belief) {
  session().inbox().add(change(input::Change::Kind::set, agent, belief));
}

void Engine::forget(std::string_view agent, const Value& belief) {
  session().inbox().add(change(input::Change::Kind::forget, agent, belief));
}

void Engine::desire(std::string_view agent, const Value& formula) {
  session().inbox().add(change(input::Change::Kind::desire, agent, formula));
}

void Engine::drop_desire(std::string_view agent, const Value& formula) {
  session().inbox().add(change(input::Change::Kind::drop, agent, formula));
}

void Engine::post(const Message& message, std::function<void(const Receipt&)> on_receipt) {
  input::Say input{.agent = checked_text(message.sender), .content = message.content.to_string()};
  input.performative = checked_text(message.performative);
  input.receiver = checked_text(message.receiver);
  input.conversation = checked_text(message.conversation);
  input.protocol = checked_text(message.protocol);
  if (!message.id.empty()) input.id = json_string(checked_text(message.id));
  session().inbox().add(std::move(input), std::move(on_receipt));
}

void Engine::stop() { session().stop(); }
void Engine::observe(std::function<void(const Event&)> observer) { session().observe(present(std::move(observer))); }

std::vector<Engine::Answer> Engine::query(std::string_view agent, std::string_view condition) {
  return session().query(agent, condition);
}

std::chrono::milliseconds Engine::now() const { return std::chrono::milliseconds(session().now()); }
bool Engine::step() { return session().step(); }
void Engine::run() { session().run({}, false); }
void Engine::run_for(std::chrono::milliseconds duration) { session().run(duration.count(), false); }
void Engine::serve() { session().run({}, true); }
void Engine::close() { session().end(Session::Ending::closed); }
bool Engine::finish() { return session().end(Session::Ending::finished); }

}  // namespace tropism
