// The real runtime, run on one agent at a time.
//
// What a cycle does depends only on the agent's own state and the mail that it reads. So each such pair is run once,
// however many states of the whole system it occurs in, and its outcome is remembered.
#pragma once

#include <deque>
#include <optional>
#include <unordered_map>

#include "explore/post.hpp"
#include "runtime/part.hpp"
#include "runtime/system.hpp"

namespace tropism::explore {

/// One agent's state. Agents are known by their index in a *roster*: all that exist, and which have stopped.
struct Local {
  Id agent = 0;
  const std::string* saved = nullptr;
  bool has_work = false;
  /// A timeout or the end of a wait is due, and is read before any other mail.
  bool has_notice = false;
  /// The time until its first deadline.
  std::optional<std::int64_t> next_deadline{};
  std::vector<Name> mentions{};
  /// Those with whom it has a thread, or remembers one.
  std::vector<Id> peers{};
  /// Its exclusive conversations, oldest first: the number of each, then its other parties.
  std::vector<std::vector<Id>> claims{};
  bool awaits_admission = false;
};

/// What a sender must know for its act to be sincere. The rest of the system is not in the sandbox, so it is judged
/// later.
struct Knowledge {
  Term formula;
  /// The formula's beliefs that the sender had as it spoke.
  std::vector<Term> own_beliefs{};
};

struct Step {
  Id local = 0;
  Id roster = 0;
  /// Receivers and parcels.
  std::vector<std::pair<Id, Id>> sends{};
  std::vector<Id> spawned{};
  /// How many numbers it took for new conversations.
  Id opened = 0;
  /// The first thing that went wrong, in words.
  std::string fault{};
  std::vector<Knowledge> needs{};
};

class Sandbox final : Sink {
 public:
  Sandbox(Program& program, Post& post);
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  /// All agents count as spawned by it.
  Step start();
  /// With no parcel it reads its own notice, if it has one. New conversations get the `numbers`, as far as they go.
  const Step& step(Id roster, Id local, Id parcel, Words numbers);
  Id after_time(Id roster, Id local, std::int64_t time);

  const Local& operator[](Id local) const { return locals_[local]; }
  [[nodiscard]] std::size_t size() const { return locals_.size(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_ + step_keys_.bytes(); }
  [[nodiscard]] Program& program() const { return program_; }
  /// `none` if there is no such agent.
  [[nodiscard]] Id index_of(Id roster, Term name) const;

  /// Calls `look` on the agent, brought back to life. It may spoil it.
  template <class Look>
  auto visit(Id roster, Id local, Look look) {
    Agent& agent = load(roster, local);
    return look(*system_, agent);
  }
  bool believes(Id roster, Id local, Term belief);
  /// The same for two states that the agent itself could not tell apart.
  Id view(Id roster, Id local);

 private:
  struct Member {
    const RuleSet* rules;
    Term name;
    Term number;
    bool stopped;

    auto operator<=>(const Member& other) const {
      const auto key = [](const Member& each) {
        return std::tuple(each.name.hash(), each.rules->span.file, each.rules->span.begin, each.stopped);
      };
      return key(*this) <=> key(other);
    }
  };

  void record(const Event& event) override;
  void build_system(const std::vector<Member>& members);
  void note_need(Term formula);
  void clear(Agent& agent);
  Agent& load(Id roster, Id local);
  Id save(Agent& agent);
  Id current_roster();
  std::vector<Name> names_in(const std::vector<Term>& texts) const;
  void collect_post(const Agent& sender, Step& step);
  Step run(Id roster, Id local, Id parcel, Words numbers);
  Id rested(Id roster, Id local);

  Program& program_;
  Post& post_;
  Curiosity curiosity_;
  std::unique_ptr<System> system_;
  Id loaded_roster_ = none;
  Agent* loaded_ = nullptr;
  std::string fault_;
  std::vector<Knowledge> needs_;
  std::map<std::tuple<Id, Id, std::uint64_t>, bool> beliefs_;

  std::map<std::vector<Member>, Id> roster_ids_;
  std::vector<const std::vector<Member>*> rosters_;
  std::unordered_map<std::string, Id> local_ids_;
  std::deque<Local> locals_;
  Interner step_keys_;
  std::deque<Step> steps_;
  std::vector<Id> key_;
  std::map<std::tuple<Id, Id, std::int64_t>, Id> later_;
  std::unordered_map<std::string, Id> views_;
  std::size_t bytes_ = 0;
};

}  // namespace tropism::explore
