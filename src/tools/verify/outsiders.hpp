// The moves that an outside party may make: any that its protocols allow, with each of a few contents.
#pragma once

#include "tools/verify/sandbox.hpp"
#include "tools/verify/suggestions.hpp"

namespace tropism::verify {

struct Liberties {
  /// A list, in place of those that the rules suggest. No term if there is none.
  Term contents{};
  /// How many conversations of its own a party may have open or still being worked on, and how many unread messages
  /// with one agent.
  Id most_open = 2;
};

class Outsiders {
 public:
  Outsiders(Sandbox& sandbox, Liberties liberties);

  const std::vector<const Saying*>& sayings(Id scene, Id local);
  /// By performative, the contents that have been tried.
  [[nodiscard]] const std::map<std::string, std::set<std::string>>& contents() const { return tried_; }

  const Liberties liberties;

 private:
  /// What a party can say to one agent in one protocol.
  struct Line {
    World& world;
    const Agent& party;
    const Agent& hearer;
    const Protocol& protocol;
    Standing standing;
    Role role;
    std::optional<std::size_t> conversation;
  };

  [[nodiscard]] std::vector<Hearing> hearings(const Line& line, Term performative);
  std::vector<Term> suggested(const Line& line, Term performative, const std::vector<Hearing>& heard);
  std::vector<Term> contents_for(const Line& line, Term performative);
  void add_for_arc(const Line& line, const Arc& arc, std::vector<Term>& contents) const;
  void add_sayings(const Line& line, std::vector<const Saying*>& sayings);

  Sandbox& sandbox_;
  Suggestions suggestions_;
  std::map<const RuleSet*, std::vector<Hearing>> hearings_;
  std::map<std::tuple<Id, Id, const Protocol*, std::uint64_t>, std::vector<Term>> suggested_;
  std::deque<Saying> sayings_;
  std::map<std::pair<Id, Id>, std::vector<const Saying*>> by_state_;
  std::map<std::string, std::set<std::string>> tried_;
};

}  // namespace tropism::verify
