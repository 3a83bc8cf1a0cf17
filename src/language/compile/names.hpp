// Which declaration a name means. A user's declaration hides a shipped one, from the user's files only.
#pragma once

#include <fmt/core.h>

#include <array>
#include <map>
#include <string>
#include <vector>

#include "language/compile/library.hpp"

namespace tropism {

/// What every pass works with.
struct Compilation {
  Program& program;
  /// A trial compilation swaps this for a while.
  mutable Diagnostics* diagnostics;
  Signatures hidden{};
  /// The built-ins that the user's files try to define, with where each first does. That is the one error about them.
  std::map<Signatures::value_type, Span> redefined{};
  /// An error has left some agent without the ACL or the plan that it was meant to have.
  mutable bool lacks_words = false;

  void error(Span span, std::string message, std::string hint) const {
    diagnostics->error(span, std::move(message), std::move(hint));
  }
  /// What has an error of its own stands for nothing, so more about it would be false.
  [[nodiscard]] bool has_error_at(Span span) const;
  void declared_twice(std::string_view kind, const ast::Name& second, Span first) const;
  [[nodiscard]] bool is_shipped(Span span) const { return program.sources[span.file].shipped; }
};

/// "did you mean …?", or else `otherwise`.
std::string suggest(std::string_view word, const std::vector<std::string>& known, std::string otherwise);

/// How to use the name, if it is that of a plan or an ACL. Otherwise empty.
std::string other_meaning(const Parsed& parsed, const std::string& name);

/// `a, b and c`, cut short if there are many.
std::string listing(const std::vector<std::string>& names);
/// With one space for each line break and its margins.
std::string on_one_line(std::string_view text);

template <class Declaration>
class Names {
 public:
  Names(const Compilation& compilation, std::string kind, const Parsed& parsed,
        std::vector<Declaration> ast::File::* list)
      : compilation_(compilation), parsed_(parsed), kind_(std::move(kind)) {
    for (const ast::File& file : parsed.files) {
      for (const Declaration& declaration : file.*list) {
        const bool shipped = compilation.is_shipped(declaration.name.span);
        const auto [known, added] = (shipped ? shipped_ : own_).emplace(declaration.name.text, &declaration);
        if (!added) compilation.declared_twice(kind_, declaration.name, known->second->name.span);
        if (added) all_.push_back(&declaration);
      }
    }
  }

  /// Reports a name that means nothing.
  [[nodiscard]] const Declaration* find(const ast::Name& name) const {
    std::vector<std::string> known;
    for (const auto* table : {&own_, &shipped_}) {
      if (table == &own_ && compilation_.is_shipped(name.span)) continue;
      if (const auto found = table->find(name.text); found != table->end()) return found->second;
    }
    if (compilation_.has_error_at(name.span)) return nullptr;
    known.reserve(all_.size());
    for (const Declaration* declaration : all_) known.push_back(declaration->name.text);
    const std::string other = other_meaning(parsed_, name.text);
    compilation_.error(name.span, fmt::format("unknown {} `{}`", kind_, name.text),
                       other.empty() ? suggest(name.text, known, "declare it, or import the file that does") : other);
    return nullptr;
  }

  [[nodiscard]] const std::vector<const Declaration*>& all() const { return all_; }

 private:
  const Compilation& compilation_;
  const Parsed& parsed_;
  std::string kind_;
  std::map<std::string, const Declaration*> own_;
  std::map<std::string, const Declaration*> shipped_;
  std::vector<const Declaration*> all_;
};

/// How long a chain of `extends`, or of parameters that name each other, may be.
constexpr std::size_t max_chain = 200;

/// Guards a walk up a chain of declarations against cycles.
class Ancestry {
 public:
  explicit Ancestry(const Compilation& compilation, std::string_view relation = "extends")
      : compilation_(compilation), relation_(relation) {}

  /// Calls `visit`, unless the declaration, reached through `reference`, is already being visited.
  template <class Visit>
  void enter(const ast::Name& declared, Span reference, Visit visit) {
    if (!may_enter(declared, reference)) return;
    path_.push_back(&declared);
    visit();
    path_.pop_back();
  }

 private:
  bool may_enter(const ast::Name& declared, Span reference);

  const Compilation& compilation_;
  std::string_view relation_;
  std::vector<const ast::Name*> path_;
  bool too_long_ = false;
};

}  // namespace tropism
