// An arc added to a protocol in acl/ fails this test until a program in tests/language/shipped walks it.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/paths.hpp"
#include "support/programs.hpp"
#include "support/text.hpp"

namespace tropism::test {
namespace {

/// The names in `text` outside brackets: `a(X, y), b | c` gives a, b and c.
std::vector<std::string> names_in(const std::string& text) {
  std::vector<std::string> names(1);
  int depth = 0;
  for (const char c : text) {
    if (c == '(') ++depth;
    if (depth == 0 && ((c >= 'a' && c <= 'z') || c == '_')) {
      names.back() += c;
    } else {
      names.emplace_back();
    }
    if (c == ')') --depth;
  }
  std::erase(names, "");
  return names;
}

/// Gives `child` a copy of each arc of `parent`.
void inherit_arcs(const std::string& child, const std::string& parent, std::set<std::string>& arcs) {
  for (const std::string& arc : std::set(arcs)) {
    if (arc.starts_with(parent + ":")) arcs.insert(child + arc.substr(parent.size()));
  }
}

/// Arcs as `protocol: source role performative -> target`, or `protocol: source after -> target`. The shipped files
/// have one to a line.
void add_declared_arcs(const std::string& source, std::set<std::string>& arcs) {
  std::string protocol;
  for (const std::string& whole_line : lines_of(source)) {
    const std::string line = whole_line.substr(0, whole_line.find("//"));
    if (matches("...protocol ...{", line)) protocol = names_in(line).at(1);
    if (matches("...protocol ... extends ...{", line)) inherit_arcs(protocol, names_in(line).at(3), arcs);
    if (!matches("...->...:...", line)) continue;
    const std::string target = names_in(line.substr(line.find("->"))).at(0);
    const std::vector<std::string> label = names_in(line.substr(line.find(':')));
    const auto test = std::ranges::find(label, "if");
    for (const std::string& state : names_in(line.substr(0, line.find("->")))) {
      if (label.at(0) == "after") {
        arcs.insert(fmt::format("{}: {} after -> {}", protocol, state, target));
        continue;
      }
      for (auto performative = label.begin() + 1; performative != test; ++performative) {
        arcs.insert(fmt::format("{}: {} {} {} -> {}", protocol, state, label.at(0), *performative, target));
      }
    }
  }
}

/// Follows the initiator's side of each thread, which is sound while no messages cross.
void add_walked_arcs(const std::vector<Event>& events, std::set<std::string>& arcs) {
  std::map<std::string, std::string> protocols;
  std::map<std::pair<std::string, std::string>, std::string> states;
  for (const Event& event : events) {
    const std::string conversation = field(event, "conversation");
    const std::string initiator = conversation.substr(0, conversation.rfind(':'));
    std::string participant;
    std::string label;
    if (field(event, "event") == "sent") {
      const bool by_initiator = field(event, "sender") == initiator;
      protocols[conversation] = field(event, "protocol");
      participant = field(event, by_initiator ? "receiver" : "sender");
      label = (by_initiator ? "initiator " : "participant ") + field(event, "performative");
    } else if (field(event, "event") == "timeout" && field(event, "agent") == initiator) {
      participant = field(event, "peer");
      label = "after";
    } else {
      continue;
    }
    std::string& state = states.try_emplace({conversation, participant}, "start").first->second;
    const std::string target = names_in(field(event, "state")).at(0);
    arcs.insert(fmt::format("{}: {} {} -> {}", protocols[conversation], state, label, target));
    if (state != "start") arcs.insert(fmt::format("{}: any {} -> {}", protocols[conversation], label, target));
    state = target;
  }
}

}  // namespace

TEST_CASE("every arc of every shipped protocol is walked", "[language]") {
  std::set<std::string> declared;
  for (const auto& entry : std::filesystem::directory_iterator(source_root() / "acl")) {
    add_declared_arcs(read_file(entry.path()), declared);
  }
  REQUIRE(declared.contains("fipa_request: agreed participant failure -> failed"));
  REQUIRE(declared.contains("fipa_contract_net: called after -> expired"));
  REQUIRE(declared.contains("fipa_auction_dutch: settling participant inform -> settled"));

  std::set<std::string> walked;
  for (const TestProgram& program : programs_in("tests/language/shipped")) {
    // Messages cross in the folders below it.
    if (program.file.parent_path().filename() != "shipped") continue;
    add_walked_arcs(program.run({"--no-db", "--format", "jsonl"}).events(), walked);
  }
  for (const std::string& arc : declared) {
    INFO(arc);
    CHECK(walked.contains(arc));
  }
}

}  // namespace tropism::test
