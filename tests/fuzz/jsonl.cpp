// The same lines as a log, and as what an outside party says to a running system.
#include <algorithm>
#include <sstream>

#include "fuzz/properties.hpp"
#include "fuzz/scene.hpp"
#include "fuzz/seeds.hpp"
#include "outside/wire/party_lines.hpp"
#include "support/folder.hpp"

namespace tropism::fuzz {
namespace {

Seeds lines_of(const std::string& text) {
  Seeds lines;
  std::istringstream in(text);
  for (std::string line; std::getline(in, line);) lines.push_back(line);
  return lines;
}

void say(std::string_view text) {
  static Scene scene("tests/fixtures/format-3-inputs.mas");
  std::vector<input::Say> inputs;
  for (const std::string& line : lines_of(std::string(text))) inputs.push_back(read_message(line));
  if (std::ranges::all_of(inputs, &std::string::empty, &input::Say::performative)) return;
  Trial trial(scene.program());
  trial.system.start();
  trial.run(2);
  for (input::Say& input : inputs) {
    input.agent = "clerk";
    const std::string receipt = receipt_json(trial.system.round({.inputs = {input}}).at(0), input.id);
    expect(!read_message(receipt).fault.starts_with("this is not JSON"), receipt);
  }
  trial.run(2);
}

void run(std::string_view input) {
  check_log(input, wire::LogForm::jsonl);
  say(input);
}

Seeds seeds() {
  Seeds all = literals("{");
  all.emplace_back(R"j({"conversation": "visitor(1):1", "performative": "inform", "content": "done(1)", "id": 1}
{"receiver": ["visitor(2)"], "protocol": "fipa_request", "performative": "request", "text": "go"})j");
  for (const auto& file : files_in("tests/cases", ".jsonl"))
    std::ranges::move(lines_of(test::read_file(file)), std::back_inserter(all));
  return all;
}

}  // namespace

const Target jsonl_target{"jsonl", run, seeds, "json", 1024};

}  // namespace tropism::fuzz
