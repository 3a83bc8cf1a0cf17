// Runs a system of agents inside a C++ program. The manual is docs/embedding.md.
//
// Every callback runs on the thread that is calling `step`, `run`, `run_for`, `serve` or `query`. All that a callback
// gives is journalled, so a stored run replays with no callbacks.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>

#include "tropism/value.hpp"

namespace tropism::inline v0 {

class Session;
struct Deed;

/// One execution of a bound action. Copies share it, may be used on any thread, and may outlive the engine.
class Action {
 public:
  explicit Action(std::shared_ptr<Deed> deed) : deed_(std::move(deed)) {}

  /// Unique in the run, and the same after a resume.
  [[nodiscard]] const std::string& id() const;
  /// It was begun before the run was resumed, and has no recorded result. It may have been done already.
  [[nodiscard]] bool is_retry() const;
  [[nodiscard]] const Value& agent() const;
  [[nodiscard]] const Value& term() const;
  const Value& operator[](std::size_t index) const { return term()[index]; }

  /// The agent comes to believe this along with the result.
  void believe(const Value& belief) const;
  /// Gives a value to an argument that the caller has left unbound, which is a blank in `term`.
  void result(std::size_t index, const Value& value) const;
  /// Only the first of these counts.
  void succeed() const;
  void fail() const;
  /// With what `reason(R)` will give.
  void fail(const Value& reason) const;

 private:
  std::shared_ptr<Deed> deed_;
};

/// A call of a bound predicate. An argument that is not known yet is a blank. With no answer, the call fails.
class Question {
 public:
  Question(const Value& agent, const Value& term) : agent_(agent), term_(term) {}

  [[nodiscard]] const Value& agent() const { return agent_; }
  [[nodiscard]] const Value& term() const { return term_; }
  const Value& operator[](std::size_t index) const { return term_[index]; }

  /// Adds an answer: a value for every argument. One that disagrees with a known argument is passed over.
  void answer(std::vector<Value> args);
  /// It holds as it is asked.
  void confirm() { answer(term_.args()); }
  [[nodiscard]] const std::vector<Value>& answers() const { return answers_; }

 private:
  Value agent_;
  Value term_;
  std::vector<Value> answers_;
};

/// What has to be known before a program is compiled. Bindings hold for every agent.
class Setup {
 public:
  /// Is given an agent and its queued intentions, oldest first, and returns the place of the one to execute.
  using Select = std::function<std::size_t(const Value& agent, const std::vector<Value>& queued)>;

  /// The action succeeds when the callback returns, unless that has called `fail`.
  Setup& action(std::string_view name, std::size_t arity, std::function<void(const Action&)> callback);
  /// The action runs until `succeed` or `fail` is called. It fails if its last copy is dropped before that.
  Setup& async_action(std::string_view name, std::size_t arity, std::function<void(const Action&)> callback);
  Setup& predicate(std::string_view name, std::size_t arity, std::function<void(Question&)> callback);
  Setup& select(Select callback);
  /// The engine throws and closes when the whole process, or the store, grows past this; 0 is no limit. By default that
  /// is three quarters of what there is room for.
  Setup& max_memory(std::uint64_t megabytes);
  Setup& max_disk(std::uint64_t megabytes);

  // A resumed run keeps these five as they were.
  Setup& set(std::string_view parameter, const Value& value);
  Setup& seed(std::uint64_t number);
  /// Orders the agents of each round by the seed, in place of the order of creation.
  Setup& shuffle();
  /// In place of the virtual clock, which jumps to the next deadline.
  Setup& real_clock();
  /// Stores the run in a new file.
  Setup& store(std::filesystem::path database);

 private:
  friend class Session;
  using Signature = std::pair<std::string, std::size_t>;
  struct Performer {
    std::function<void(const Action&)> callback;
    bool finishes_later = false;
  };

  std::map<Signature, Performer> actions_;
  std::map<Signature, std::function<void(Question&)>> predicates_;
  Select select_;
  std::vector<std::string> settings_;
  bool has_real_clock_ = false;
  std::filesystem::path database_;
  std::optional<std::uint64_t> max_memory_;
  std::optional<std::uint64_t> max_disk_;
};

/// A running system. Its functions throw Error. One thread at a time may drive it, except where they say "any thread".
class Engine {
 public:
  /// An event of the transcript. Fields that its kind does not have are empty.
  struct Event {
    enum class Kind : std::uint8_t { sent, late, violation, timeout, broken, print, error, unmet, insincere, deadlock };

    Kind kind = Kind::sent;
    std::chrono::milliseconds time{};
    /// Of this message, or else of the last one sent.
    std::uint64_t seq = 0;
    std::string agent;
    std::string conversation;
    std::string protocol;
    /// Also the peer of a timeout or a break.
    std::string sender;
    std::string receiver;
    std::string performative;
    /// For `Value::parse`.
    std::string content;
    std::string state;
    /// What was printed, or the reason.
    std::string text;
  };

  /// What an external agent says. It continues a conversation, or else opens one with the receiver.
  struct Message {
    std::string sender;
    std::string performative;
    std::string receiver{};
    Value content = Value::atom("true");
    std::string protocol{};
    std::string conversation{};
    /// Once a message with it has been accepted, any other with it is ignored, for good.
    std::string id{};
  };

  /// What became of a message. It is on disk by now.
  struct Receipt {
    enum class Status : std::uint8_t { sent, held, late, violation, duplicate, malformed, unknown, busy };

    Status status = Status::sent;
    std::uint64_t seq = 0;
    std::string conversation;
    std::string reason;
    /// The performatives that the sender may use there now.
    std::vector<std::string> allowed;
  };

  /// The values of a query's variables.
  using Answer = std::map<std::string, Value, std::less<>>;

  static Engine from_file(const std::filesystem::path& file, Setup setup = {});
  /// Its imports are relative to the working directory.
  static Engine from_text(std::string_view source, Setup setup = {});
  /// The setup must bind what the run was started with.
  static Engine resume(const std::filesystem::path& database, Setup setup = {});

  Engine(Engine&& other) noexcept;
  Engine& operator=(Engine&& other) noexcept;
  /// As `close`, but it calls no observer and throws nothing.
  ~Engine();

  // Any thread may call these. They are queued, and take effect in order when the engine next steps. One that is
  // refused then, with no callback to hear of it, is thrown from there, and the run can go on.
  void believe(std::string_view agent, const Value& belief);
  /// Replaces the beliefs that differ only in the last argument.
  void set(std::string_view agent, const Value& belief);
  /// Removes all that match. A blank, as in `stock(book, ?N)`, matches anything.
  void forget(std::string_view agent, const Value& belief);
  void desire(std::string_view agent, const Value& formula);
  void drop_desire(std::string_view agent, const Value& formula);
  void post(const Message& message, std::function<void(const Receipt&)> on_receipt = {});
  /// Makes `run`, `run_for` or `serve` return: the one under way, or else the next. Any thread.
  void stop();

  /// It hears of each event from now on, once that is on disk.
  void observe(std::function<void(const Event&)> observer);
  /// The distinct solutions of a condition, in an agent's mind as it is now.
  std::vector<Answer> query(std::string_view agent, std::string_view condition);
  /// The clock, as of the latest round. Any thread.
  [[nodiscard]] std::chrono::milliseconds now() const;

  /// Runs one round, and the callbacks that follow from it. False if nothing can be done without waiting.
  bool step();
  /// Until no work, deadline or unfinished action is left.
  void run();
  /// Until the clock has moved so far. On the virtual clock it never waits.
  void run_for(std::chrono::milliseconds duration);
  /// As `run`, but then it waits for input from other threads, until `stop`.
  void serve();

  /// Takes what is still queued, and lets go of the file. The run can be resumed.
  void close();
  /// As `close`, after testing the `expect`s. False if the run had a fault, such as a violation or a rule error.
  bool finish();

 private:
  explicit Engine(std::unique_ptr<Session> session);
  [[nodiscard]] Session& session() const;

  std::unique_ptr<Session> session_;
};

}  // namespace tropism::inline v0
