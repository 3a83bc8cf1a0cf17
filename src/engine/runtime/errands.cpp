// An *errand* is an action that an inhabitant leaves to its environment. It goes there and back as mail.
#include "engine/runtime/interpreter.hpp"
#include "language/compile/environments.hpp"

namespace tropism {
namespace {

/// Small ones are used again, so that the model checker comes back to states that it has seen.
std::uint32_t free_ticket(const Errands& errands) {
  constexpr std::uint32_t searched = 16;
  for (std::uint32_t ticket = 1; ticket <= searched; ++ticket) {
    if (!errands.contains(ticket)) return ticket;
  }
  return errands.rbegin()->first + 1;
}

}  // namespace

bool Interpreter::send_errand(Intention& action) {
  const Symbol* functor = action_of_habitat(world_.terms, agent_->rules, action.act.functor());
  if (functor == nullptr) return false;
  auto errand = std::make_unique<Mail>(Mail::Kind::errand);
  errand->number = free_ticket(*agent_->errands);
  errand->thread = action.results;
  errand->content = action.act;
  errand->initiator = agent_;
  errand->receiver = world_.find(agent_->rules.habitat->environment);
  agent_->errands->emplace(errand->number, &action);
  world_.in_transit.push(std::move(errand));
  return true;
}

void Interpreter::take_errand(Agent& environment, const Mail& errand) {
  const Agent& actor = *errand.initiator;
  const Symbol* functor = action_of_habitat(world_.terms, actor.rules, errand.content.functor());
  if (functor == nullptr) return;
  boost::container::small_vector<Term, 6> args{actor.name};
  args.insert(args.end(), errand.content.args().begin(), errand.content.args().end());
  Ref<Intention> action(new Intention(ActKind::declared, {}));
  action->act = world_.terms.intern(functor, args.data(), false);
  action->results = errand.thread << 1U;
  action->ticket = static_cast<std::uint32_t>(errand.number);
  action->id = environment.tick();
  if (world_.observer != nullptr) {
    const auto asked = actor.errands->find(action->ticket);
    world_.observer->cycle_began(environment);
    world_.observer->asked(environment, actor, asked != actor.errands->end() ? asked->second.get() : nullptr);
    world_.observer->changed(environment, Space::intention, action->act, true);
  }
  enlist(environment, std::move(action));
  world_.wake(environment);
  if (world_.observer != nullptr) world_.observer->cycle_ended(environment);
}

void Interpreter::report_errand(const Intention& action, Term reason) {
  const Symbol* functor = world_.terms.symbol(action.act.functor()->name(), action.act.arity() - 1);
  auto outcome = std::make_unique<Mail>(Mail::Kind::outcome);
  outcome->number = action.ticket;
  outcome->opens = !reason;
  outcome->content = reason ? reason : world_.terms.pattern(functor, action.act.args().subspan(1));
  outcome->initiator = agent_;
  outcome->receiver_name = action.act.arg(0);
  world_.in_transit.push(std::move(outcome));
}

void Interpreter::read_outcome(const Mail& outcome) {
  if (!agent_->errands) return;
  const auto errand = agent_->errands->extract(static_cast<std::uint32_t>(outcome.number));
  if (!errand || !errand.mapped() || errand.mapped()->phase != Intention::Phase::running) return;
  outcome.opens ? succeed_as(*errand.mapped(), outcome.content)
                : conclude(*errand.mapped(), {.reason = outcome.content});
}

}  // namespace tropism
