// A view of each step of each cycle, for tracing and for explanations. A run with no observer pays one test a step.
#pragma once

#include "engine/runtime/arbiter.hpp"

namespace tropism {

class Observer : public MindObserver {
 public:
  void changed(const Mind& /*mind*/, Space /*space*/, Term /*term*/, bool /*added*/) override {}
  /// The next agent is created for one of another node.
  virtual void spawning_for(const Agent& /*asker*/) {}
  virtual void created(const Agent& /*agent*/) {}
  virtual void cycle_began(const Agent& /*agent*/) {}
  virtual void cycle_ended(Agent& /*agent*/) {}
  /// A rule's condition is, or could be, tested on the mind as it is now.
  virtual void in_sight(Agent& /*agent*/) {}
  virtual void reading(const Agent& /*agent*/, const Mail& /*mail*/) {}
  virtual void firing(Agent& /*agent*/, const Instance& /*instance*/) {}
  virtual void executing(const Agent& /*agent*/, const Intention& /*intention*/) {}
  /// An outside party's message has come in, and is about to be intended on its behalf.
  virtual void said(const Agent& /*party*/, const Intention& /*intention*/) {}
  /// The embedding program is about to change its mind, maybe with the result of an action.
  virtual void told(const Agent& /*agent*/, const Intention* /*action*/) {}
  /// Its percepts are about to change.
  virtual void perceiving(const Agent& /*inhabitant*/) {}
  /// An inhabitant's action is about to join the environment's queue.
  virtual void asked(const Agent& /*environment*/, const Agent& /*actor*/, const Intention* /*action*/) {}
  virtual void held(const Agent& /*agent*/, const Intention& /*intention*/, const Claim& /*claim*/) {}
  virtual void sent(const Agent& /*agent*/, const Intention& /*intention*/, const Mail& /*message*/) {}
  /// An action has come to the `no_branch` at this place among the rule's effects.
  virtual void stuck(const Agent& /*agent*/, const Rule& /*rule*/, std::uint32_t /*place*/, const Term* /*frame*/,
                     const Intention& /*action*/) {}
  /// The action is about to get its results, and succeed.
  virtual void filled_in(const Agent& /*agent*/, const Intention& /*action*/, Term /*done*/) {}
  /// After a failure, the intention has its `reason`.
  virtual void concluded(const Agent& /*agent*/, const Intention& /*intention*/, bool /*succeeded*/) {}
  /// The frame holds the rule's bindings until the next call, or the end of the cycle.
  virtual void running(const Agent& /*agent*/, const Rule& /*rule*/, const Term* /*frame*/,
                       const Intention* /*action*/) {}

 protected:
  ~Observer() = default;
};

}  // namespace tropism
