#include "engine/logic/satisfiability.hpp"

#include <fmt/core.h>
#include <z3.h>

#include <array>
#include <memory>
#include <ranges>
#include <vector>

#include "base/errors.hpp"

namespace tropism {
namespace {

class Session final : public Constraints {
 public:
  explicit Session(unsigned work) {
    Z3_config config = Z3_mk_config();
    context_ = Z3_mk_context(config);
    Z3_del_config(config);
    Z3_set_error_handler(context_, nullptr);
    solver_ = Z3_mk_simple_solver(context_);
    Z3_solver_inc_ref(context_, solver_);
    Z3_params params = Z3_mk_params(context_);
    Z3_params_inc_ref(context_, params);
    Z3_params_set_uint(context_, params, Z3_mk_string_symbol(context_, "rlimit"), work);
    // Otherwise Z3 takes over SIGINT while it works.
    Z3_params_set_bool(context_, params, Z3_mk_string_symbol(context_, "ctrl_c"), false);
    Z3_solver_set_params(context_, solver_, params);
    Z3_params_dec_ref(context_, params);
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    Z3_solver_dec_ref(context_, solver_);
    Z3_del_context(context_);
  }

  /// Returns false if the work ran out.
  bool decide(const std::function<void(Constraints&)>& state, std::optional<Valuation>& model) {
    Z3_solver_push(context_, solver_);
    state(*this);
    const Z3_lbool answer = Z3_solver_check(context_, solver_);
    if (answer == Z3_L_UNDEF) return false;
    if (answer == Z3_L_TRUE) model = read_model();
    Z3_solver_pop(context_, solver_, 1);
    atoms_ = {};
    return true;
  }

  /// A context frees its formulas only when it ends.
  [[nodiscard]] bool is_worn() const { return nodes_ > 200'000; }

  Node encode(Signed claim, const Valuation& fixed) override {
    ++nodes_;
    const auto [kind, left, right] = junction_of(claim);
    if (kind == Junction::Kind::constant) return constant(left.positive);
    if (kind == Junction::Kind::literal)
      return fixed(left) == Truth::open ? literal(left) : constant(fixed(left) == Truth::yes);
    Node first = encode(left, fixed);
    Node second = encode(right, fixed);
    return kind == Junction::Kind::both ? both(first, second) : either(first, second);
  }
  Node both(Node left, Node right) override { return Z3_mk_and(context_, 2, pair(left, right).data()); }
  Node either(Node left, Node right) override { return Z3_mk_or(context_, 2, pair(left, right).data()); }
  void require(Node node) override { Z3_solver_assert(context_, solver_, static_cast<Z3_ast>(node)); }

 private:
  static std::array<Z3_ast, 2> pair(Node left, Node right) {
    return {static_cast<Z3_ast>(left), static_cast<Z3_ast>(right)};
  }
  Node constant(bool value) { return value ? Z3_mk_true(context_) : Z3_mk_false(context_); }
  Node literal(Signed claim) {
    Z3_ast& atom = atoms_[claim.formula];
    if (atom == nullptr) {
      atom =
          Z3_mk_const(context_, Z3_mk_int_symbol(context_, static_cast<int>(atoms_.size())), Z3_mk_bool_sort(context_));
    }
    return claim.positive ? atom : Z3_mk_not(context_, atom);
  }

  Valuation read_model() {
    Z3_model model = Z3_solver_get_model(context_, solver_);
    Z3_model_inc_ref(context_, model);
    Valuation values;
    for (const auto& [term, atom] : atoms_) {
      Z3_ast value = Z3_model_get_const_interp(context_, model, Z3_get_app_decl(context_, Z3_to_app(context_, atom)));
      values.emplace(term, value != nullptr && Z3_get_bool_value(context_, value) == Z3_L_TRUE);
    }
    Z3_model_dec_ref(context_, model);
    return values;
  }

  Z3_context context_;
  Z3_solver solver_;
  boost::unordered_flat_map<Term, Z3_ast, FormulaHash> atoms_;
  std::size_t nodes_ = 0;
};

/// Gives values to the literals that the claim needs, as far as `values` shows them.
void force(Signed claim, Valuation& values) {
  const auto [kind, left, right] = junction_of(claim);
  if (kind == Junction::Kind::literal) values.emplace(left.formula, left.positive);
  if (kind <= Junction::Kind::constant) return;
  if (kind == Junction::Kind::both || evaluate(right, values) == Truth::no) force(left, values);
  if (kind == Junction::Kind::both || evaluate(left, values) == Truth::no) force(right, values);
}

bool any_is_false(std::span<const Signed> claims, const Valuation& values) {
  return std::ranges::any_of(claims, [&](Signed claim) { return evaluate(claim, values) == Truth::no; });
}

/// Whether the claims can be true together, if what they force and one guess show it. `open` gets the guessed atoms.
std::optional<bool> settle(std::span<const Signed> claims, Valuation& values, std::vector<Term>& open) {
  for (const Signed claim : claims) force(claim, values);
  for (const Signed claim : std::views::reverse(claims)) force(claim, values);
  if (any_is_false(claims, values)) return false;
  // Each atom that is still open gets the value that its first occurrence asks for.
  for (const Signed claim : claims) {
    for_each_literal(claim, [&](Signed literal) {
      if (values.emplace(literal.formula, literal.positive).second) open.push_back(literal.formula);
    });
  }
  return any_is_false(claims, values) ? std::nullopt : std::optional(true);
}

/// Tries each value of the open atoms in turn, which for a few is quicker than a call to the solver.
bool try_all(std::span<const Signed> claims, std::span<const Term> open, Valuation& values) {
  if (any_is_false(claims, values)) return false;
  if (open.empty()) return true;
  for (const bool value : {true, false}) {
    values[open.front()] = value;
    if (try_all(claims, open.subspan(1), values)) return true;
  }
  values.erase(open.front());
  return false;
}

}  // namespace

Valuation guess(std::span<const Signed> claims) {
  Valuation values;
  for (int pass = 0; pass < 3; ++pass) {
    for (const Signed claim : claims) force(claim, values);
  }
  for (const Signed claim : claims) {
    for_each_literal(claim, [&](Signed literal) {
      if (evaluate(claim, values) != Truth::yes) values.emplace(literal.formula, literal.positive);
    });
  }
  for (const Signed claim : claims)
    for_each_literal(claim, [&](Signed literal) { values.emplace(literal.formula, literal.positive); });
  return values;
}

std::optional<Valuation> solve(const std::function<void(Constraints&)>& state) {
  // A context costs more to make than most questions do to answer, so one is kept for the easy ones. A hard one gets
  // a new context, so that whether it meets the limit does not depend on what was asked before.
  static thread_local std::unique_ptr<Session> spare;
  std::unique_ptr<Session> session = spare ? std::move(spare) : std::make_unique<Session>(max_logic_work / 50);
  std::optional<Valuation> model;
  if (session->decide(state, model)) {
    if (!session->is_worn()) spare = std::move(session);
  } else if (!Session(max_logic_work).decide(state, model)) {
    throw LimitError(
        fmt::format("a question of entailment takes more than {} steps, the limit on work", max_logic_work));
  }
  return model;
}

std::optional<bool> is_plainly_satisfiable(std::span<const Signed> claims) {
  Valuation values;
  values.reserve(claims.size());
  std::vector<Term> open;
  return settle(claims, values, open);
}

std::optional<Valuation> satisfy(std::span<const Signed> claims) {
  Valuation values;
  std::vector<Term> open;
  if (const std::optional<bool> is_possible = settle(claims, values, open))
    return *is_possible ? std::optional(std::move(values)) : std::nullopt;
  if (constexpr std::size_t few = 6; open.size() <= few) {
    for (const Term atom : open) values.erase(atom);
    return try_all(claims, open, values) ? std::optional(std::move(values)) : std::nullopt;
  }
  return solve([&](Constraints& constraints) {
    for (const Signed claim : claims) constraints.require(constraints.encode(claim, {}));
  });
}

}  // namespace tropism
