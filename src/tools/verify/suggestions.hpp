// The contents that the rules' patterns suggest for a message from outside.
//
// A variable in a pattern is followed to wherever the rules take it: into beliefs, actions, the states of protocols and
// other messages. It gets the values that it is matched with there, the numbers on and beside each bound that it is
// compared with, and else `other`, which stands for all that the rules do not tell apart.
#pragma once

#include <map>
#include <set>

#include "language/compile/program.hpp"

namespace tropism::verify {

/// A pattern with which a rule waits for a message.
struct Hearing {
  const Rule* rule;
  Term performative;
  Term sender;
  Term content;
  Term protocol;
};

std::vector<Hearing> hearings_in(const RuleSet& rules, Terms& terms);
/// The number with its two neighbours, or any other term alone.
std::vector<Term> around(Terms& terms, Term value);

class Suggestions {
 public:
  explicit Suggestions(Program& program);

  /// `hearer` stands for `self`.
  std::vector<Term> of(const Hearing& hearing, Term hearer) {
    return of({hearing.content, hearing.rule->outline}, hearer);
  }
  /// By what the rules ask of the state that the arc leads to.
  std::vector<Term> of(const Arc& arc, Term hearer) { return of({arc.content, &arc}, hearer); }

  const Term other;

 private:
  /// The outline of a rule, or an arc: whatever the variables of a pattern belong to.
  using Frame = const void*;
  struct Site {
    Term pattern;
    Frame frame;
  };
  enum class Channel : std::uint8_t { belief, act, message, state };
  /// An effect, a fact or a conclusion gives what a test takes.
  enum class End : std::uint8_t { gives, takes };
  using Key = std::tuple<Channel, std::uint64_t, End>;
  /// A pattern that has the variable, and what it may meet.
  struct Use {
    Term pattern;
    std::optional<Key> key{};
    Term partner{};
    bool is_numeric = false;
    bool is_question = false;
  };
  using Variable = std::pair<Frame, std::uint32_t>;
  using Values = std::vector<Term>;

  void read(const Rule& rule);
  void read(const Goal& goal, const Rule& rule);
  void read(const Language& language);
  void place(Channel channel, End end, Term pattern, const Rule* rule, Term name = {});
  void connect(Key key, Site site);
  void use(const Use& use, Frame frame);

  Values of(Site site, Term hearer);
  Values instances(Site site);
  Values values_of(Variable variable);
  void add_bounds(Site site, Values& bounds);
  Values numbers_about(Values bounds);
  void add_questions(Values& values);
  /// Adds what the variable in `own` gets when that meets `site`.
  void meet(Term own, std::uint32_t slot, Site site, Values& values);
  /// Keeps the most telling few.
  void trim(Values& values) const;

  Program& program_;
  Terms& terms_;
  Term self_;
  /// The values of the hearer's ranges.
  Term member_;
  std::map<Key, std::vector<Site>> sites_;
  std::map<Variable, std::vector<Use>> uses_;
  /// While a bound is sought, comparisons suggest nothing.
  bool seeks_bound_ = false;
  std::map<std::pair<Variable, bool>, Values> known_;
  /// The hashes of the names and numbers in the user's own files.
  std::set<std::uint64_t> own_words_;
};

}  // namespace tropism::verify
