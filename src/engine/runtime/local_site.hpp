// All the agents are on this machine, and each that has work steps in every round. The other sites differ from this
// one.
#pragma once

#include "engine/runtime/interpreter.hpp"

namespace tropism {

class LocalSite : public Site {
 public:
  explicit LocalSite(Interpreter& interpreter) : interpreter_(interpreter), world_(interpreter.world()) {}

  void deliver() override;
  void hand(Agent& receiver, std::unique_ptr<Mail> mail) override;
  void unpack(const Parcel& /*parcel*/) override { throw InputError("a parcel has come to a run that is no node"); }
  bool is_home_of(Term /*name*/) override { return true; }
  void place(Agent& /*agent*/) override {}
  void ask_to_spawn(const Agent& /*asker*/, Term /*name*/, Term /*wanted*/, Term /*plan*/) override {}
  void announce(Agent& /*agent*/) override {}
  Claim& enter(Conversation& conversation) override;
  void admit(Claim& claim, bool may_lag) override;
  void release(Claim& claim) override;
  std::uint64_t number_for(const Agent& initiator) override { return initiator.conversation_count; }
  [[nodiscard]] bool is_scheduled() const override { return false; }
  [[nodiscard]] bool ticks_apart() const override { return false; }
  void heed(const Input& /*input*/) override {}
  bool knows(Agent& sender, Term formula) override;
  void mark() override {}
  void save(Packer& /*out*/) const override {}
  void load(Unpacker& /*in*/) override { Unpacker::require(false); }
  [[nodiscard]] bool could_have(const Claim& claim) const override {
    return (claim.stage == Claim::Stage::held) == (claim.waits > 0);
  }
  [[nodiscard]] bool could_have_numbered(const Conversation& conversation) const override {
    return conversation.number <= conversation.initiator->conversation_count;
  }

  /// Of a message whose receiver does not exist or has stopped.
  void turn_away_lost(const Mail& message);

 protected:
  /// Its receiver has been looked up.
  virtual void route(std::unique_ptr<Mail> mail);
  /// Does what had to wait until nothing was in transit. True if there was anything.
  virtual bool follow_up() { return false; }

  Interpreter& interpreter_;
  World& world_;

 private:
  void let_in(Claim& claim);
};

}  // namespace tropism
