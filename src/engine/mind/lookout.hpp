// Watches conditions that are no triggers, in the same way and at the same cost: an `await`'s, or a `percept`'s.
#pragma once

#include <vector>

#include "engine/mind/agenda.hpp"

namespace tropism {

class Lookout final : public Hook<Lookout>, public Pooled, AgendaObserver {
 public:
  using Stirred = List<Lookout, Lookout>;

  /// The values of the first named variable of the solutions, or no term for each if there is none.
  struct News {
    std::vector<Term> come;
    std::vector<Term> gone;
  };

  /// It joins `stirred` now, and whenever there may be news.
  Lookout(std::span<const Rule* const> conditions, std::span<const Term> given, Stirred& stirred, void* its_owner);
  Lookout(const Lookout&) = delete;
  Lookout& operator=(const Lookout&) = delete;
  ~Lookout() = default;

  /// Since it last looked. The solver must have entered the mind that it watches.
  void look(Solver& solver, Faults& faults, News& news);
  void mark(Terms& terms) const;

  void* owner;

 private:
  void made(Instance& /*instance*/) override {}
  void fired(Instance& /*instance*/) override {}
  void forgotten(Instance& instance) override;
  void stirred() override {
    if (!is_linked()) stirred_.push_back(*this);
  }

  Stirred& stirred_;
  News* news_ = nullptr;
  ThinVector<Term> given_;
  Agenda agenda_;
};

}  // namespace tropism
