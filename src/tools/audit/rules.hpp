// The ACLs that a log is judged by.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <set>

#include "language/compile/catalogue.hpp"

namespace tropism::audit {

struct TextHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const { return hash_text(text); }
};

template <class Value>
using ByName = boost::unordered_flat_map<std::string, Value, TextHash, std::equal_to<>>;

class Rulebook {
 public:
  /// Each of `acls` is a name or a file. `own` is the program of a stored run, or null. Throws InputError or
  /// CompileError.
  Rulebook(const std::vector<std::string>& acls, const std::vector<std::string>& settings, const ProgramText* own);

  Terms& terms() { return catalogue_.program().terms; }
  [[nodiscard]] std::span<const Language* const> languages() const { return languages_; }
  /// Its own, if it is an agent of the system that was given; else all.
  [[nodiscard]] std::span<const Language* const> languages_of(std::string_view agent) const;

  /// Whether it is an `external` agent of the system that was given.
  [[nodiscard]] bool is_outside(std::string_view agent) const { return !outside_.empty() && outside_.contains(agent); }

  /// These take any platform's spelling, and give no term for a name that no ACL has.
  [[nodiscard]] Term performative(std::string_view name) const { return find(performatives_, name); }
  [[nodiscard]] Term protocol(std::string_view name) const;
  /// A bit that stands for the act. Acts share one only in a language of more than 32.
  [[nodiscard]] std::uint32_t bit_of(Term performative) const { return bits_.at(performative.functor()); }
  [[nodiscard]] std::vector<std::string> protocol_names() const;

 private:
  static Term find(const ByName<Term>& known, std::string_view name);
  void add_system();
  void add_acls(const std::vector<std::string>& names, bool with_files);
  void index_names();

  Catalogue catalogue_;
  std::vector<const Language*> languages_;
  ByName<const Language*> spoken_;
  std::set<std::string, std::less<>> outside_;
  ByName<Term> performatives_;
  ByName<Term> protocols_;
  boost::unordered_flat_map<const Symbol*, std::uint32_t> bits_;
};

}  // namespace tropism::audit
