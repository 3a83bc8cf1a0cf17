// Does one thing with the C++ API, so many times. commands.py times the whole process.
#include <iostream>
#include <tropism/tropism.hpp>

namespace {

using tropism::Engine;
using tropism::Setup;
using tropism::Value;

constexpr std::string_view greenhouse = R"(
param beds = 0.
external gardener speaks moods.
agent keeper speaks moods {
  each (between(1, $beds, Bed) -> bed(Bed)).
  trigger tend: dry(Bed) -> I(water(Bed)).
  trigger test: sampled(Bed) -> (acidity(Bed, Level) -> tested(Bed, Level)).
  tropism note: [gardener, declare(self, Fact)] B(Fact).
})";

Value about(std::string_view name, int bed) { return Value::compound(name, {bed}); }

Setup bindings() {
  Setup setup;
  setup.action("water", 1, [](const tropism::Action& action) { action.believe(Value::compound("wet", {action[0]})); });
  setup.predicate("acidity", 2, [](tropism::Question& question) { question.answer({question[0], 7}); });
  return setup;
}

Engine start(int beds = 0) { return Engine::from_text(greenhouse, bindings().set("beds", beds)); }

std::size_t holding(Engine& engine, std::string_view condition) { return engine.query("keeper", condition).size(); }

std::size_t tell(Engine engine, int times, std::string_view belief, std::string_view outcome) {
  for (int bed = 1; bed <= times; ++bed) engine.believe("keeper", about(belief, bed));
  engine.run();
  return holding(engine, outcome);
}

std::size_t starts(int times) {
  std::size_t done = 0;
  for (int time = 0; time < times; ++time) done += start().finish() ? 1U : 0U;
  return done;
}

std::size_t queries(int times) {
  Engine engine = start(times);
  std::size_t done = 0;
  for (int bed = 1; bed <= times; ++bed) done += holding(engine, about("bed", bed).to_string());
  return done;
}

std::size_t steps(int times) {
  Engine engine = start();
  for (int bed = 1; bed <= times; ++bed) {
    engine.believe("keeper", about("dry", bed));
    while (engine.step()) {
    }
  }
  return holding(engine, "wet(Bed)");
}

std::size_t posts(int times) {
  Engine engine = start();
  std::size_t heard = 0;
  engine.observe([&](const Engine::Event& event) { heard += event.kind == Engine::Event::Kind::sent ? 1U : 0U; });
  for (int bed = 1; bed <= times; ++bed)
    engine.post({.sender = "gardener", .performative = "declare", .receiver = "keeper", .content = about("dug", bed)});
  engine.run();
  return heard;
}

/// Each returns how many times it had its effect.
std::size_t perform(std::string_view task, int times) {
  if (task == "start") return starts(times);
  if (task == "query") return queries(times);
  if (task == "step") return steps(times);
  if (task == "post") return posts(times);
  if (task == "believe") return tell(start(), times, "dug", "dug(Bed)");
  if (task == "action") return tell(start(), times, "dry", "wet(Bed)");
  if (task == "predicate") return tell(start(), times, "sampled", "tested(Bed, 7)");
  if (task == "stored")
    return tell(Engine::from_text(greenhouse, bindings().store("api.db")), times, "dry", "wet(Bed)");
  throw std::invalid_argument("there is no such task");
}

}  // namespace

int main(int count, char** words) try {
  if (count != 3) throw std::invalid_argument("usage: tropism_bench_api TASK TIMES");
  const int times = std::stoi(words[2]);
  if (std::cmp_not_equal(perform(words[1], times), times)) throw std::runtime_error("the task was not done in full");
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
