// Finds the names of conversations, such as `'buyer:1'`, among terms.
#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <optional>
#include <set>

#include "engine/logic/formula.hpp"
#include "language/compile/program.hpp"
#include "record/conversation_id.hpp"

namespace tropism::verify {

/// The initiator's label and the number, if the term is an atom of that form.
std::optional<ConversationId> conversation_named(Term term);

class Naming {
 public:
  explicit Naming(const Program& program);

  /// Whether a ground term may have the name of a conversation in it.
  bool has_name(Term term);
  /// Whether the source itself names a conversation.
  [[nodiscard]] bool is_name_written() const;

 private:
  [[nodiscard]] bool is_name(Term term) const;

  const Program& program_;
  std::set<std::string, std::less<>> labels_;
  /// A list that grows at each step is then not read again.
  boost::unordered_flat_set<Term, FormulaHash> nameless_;
};

}  // namespace tropism::verify
