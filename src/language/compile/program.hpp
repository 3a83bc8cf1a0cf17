// A compiled system, and the way from source text to one.
#pragma once

#include <algorithm>
#include <deque>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "language/classes/model.hpp"
#include "language/compile/embedding.hpp"
#include "language/compile/placement.hpp"
#include "language/compile/program_text.hpp"
#include "language/compile/property.hpp"
#include "language/compile/rule_set.hpp"
#include "language/compile/settings.hpp"
#include "language/syntax/diagnostics.hpp"
#include "language/term/terms.hpp"

namespace tropism {

/// A run can have no more agents than this, declared and spawned together.
constexpr std::size_t max_agents = 20'000'000;

/// The agents of one declaration.
struct Family {
  const RuleSet* rules = nullptr;
  std::vector<Term> names;
  /// For each of them, the value of `Term::member()`.
  std::vector<Term> members;
};

/// The rows of a CSV file, as facts.
struct ImportedFacts {
  /// Null after an error.
  const Symbol* predicate = nullptr;
  std::vector<Term> facts;
  /// Where each stands in the file.
  std::vector<Span> rows;
};

/// Where a protocol was written.
struct ProtocolSource {
  /// One source and one act of an arc as written.
  struct Line {
    Span source;
    Span act;
    Span target;
    bool from_any = false;
    bool inherited = false;
  };

  const Protocol* protocol = nullptr;
  Span name;
  std::vector<Line> lines;
};

/// The terms of a run join the program's table, so each run needs a program of its own.
struct Program {
  ProgramText text;
  Sources sources;
  Terms terms;
  std::deque<Protocol> protocols;
  std::vector<ProtocolSource> protocol_sources;
  std::deque<Language> languages;
  RuleStore store;
  std::deque<RuleSet> rule_sets;
  /// One list to a language.
  std::deque<std::vector<Precondition>> preconditions;
  /// Some agent has a precondition with `knows(F)`.
  bool asks_knowledge = false;

  classes::Model classes;
  std::vector<DerivedLine> class_lines;
  std::vector<Family> families;
  /// By the names of the file and of the facts.
  std::map<std::pair<std::string, std::string>, ImportedFacts> imports;
  /// The plans that `spawn` may name.
  std::vector<std::pair<Term, const RuleSet*>> spawnable;
  /// Each has the agents' pattern as `head.agent`.
  RuleList expectations;
  const Rule* query = nullptr;
  std::vector<Property> properties;
  std::vector<Property> fairness;
  /// The range of a property of which only the first instance was compiled, as it has too many.
  std::optional<Span> overlong_range;
  std::vector<StateFormula> state_formulas;
  Embedding embedding;
  /// For one node of a cluster.
  std::optional<Placement> placement;
  /// It says `use commitments.`, so its runs keep the stores.
  bool reads_commitments = false;
  /// See `edition_setting`.
  bool is_first_edition = false;
  /// Some rule has a `U` of its own agent.
  bool may_doubt = false;
  /// The terms of rules that were compiled during the run, which a sweep must keep.
  std::vector<Term> held;

  /// The source that holds the rules of the classes. It follows the files, so settings do not move it.
  [[nodiscard]] std::uint32_t class_rules() const { return static_cast<std::uint32_t>(text.files.size()); }
  /// Null if `spawn` may not name it.
  [[nodiscard]] const RuleSet* plan_to_spawn(Term plan) const {
    const auto found = std::ranges::find(spawnable, plan, &std::pair<Term, const RuleSet*>::first);
    return found == spawnable.end() ? nullptr : found->second;
  }
  [[nodiscard]] bool has_externals() const {
    return std::ranges::any_of(families,
                               [](const Family& family) { return family.rules->is_external && !family.names.empty(); });
  }
  /// Its runs have inputs from outside, and so need a journal of them.
  [[nodiscard]] bool takes_inputs() const {
    return embedding.is_used || has_externals() || is_scheduled() || placement;
  }
  [[nodiscard]] bool is_scheduled() const {
    return std::ranges::find(text.settings, scheduled_setting) != text.settings.end();
  }
  [[nodiscard]] bool has_real_clock() const { return embedding.is_used ? embedding.has_real_clock : has_externals(); }
};

/// Mistakes in source text, each with its place.
class CompileError : public std::exception {
 public:
  CompileError(const Sources& sources, const Diagnostics& diagnostics)
      : plain_(diagnostics.render(sources, false)),
        coloured_(diagnostics.render(sources, true)),
        located_(diagnostics.locate(sources)) {}
  [[nodiscard]] const char* what() const noexcept override { return plain_.c_str(); }
  [[nodiscard]] const std::string& coloured() const { return coloured_; }
  [[nodiscard]] const std::vector<LocatedDiagnostic>& located() const { return located_; }

 private:
  std::string plain_;
  std::string coloured_;
  std::vector<LocatedDiagnostic> located_;
};

/// Reads a file, those that it imports, and the shipped library. Throws InputError or CompileError.
/// The first `optional_settings` of the settings are passed over if the program lacks their parameters.
std::unique_ptr<Program> load_program(const std::filesystem::path& file, const std::vector<std::string>& settings,
                                      std::size_t optional_settings = 0);

/// As `load_program`, with the text of the first file given.
std::unique_ptr<Program> load_text(const std::filesystem::path& name, std::string text,
                                   const std::vector<std::string>& settings);

/// Compiles a program again. A query is a condition to compile along with it.
std::unique_ptr<Program> compile_program(const ProgramText& text, const std::optional<std::string>& query = {});

}  // namespace tropism
