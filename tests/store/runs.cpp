#include "store/runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "language/term/print.hpp"
#include "store/archive.hpp"
#include "store/plain_sqlite.hpp"
#include "tools/report/transcript.hpp"

namespace tropism::test {
namespace {

namespace fs = std::filesystem;

std::string shown(Term term) { return term ? to_string(term) : "-"; }

std::string conversations_in(const fs::path& database) {
  return PlainSqlite(database).rows("SELECT * FROM conversations ORDER BY agent, local_id, peer");
}

void describe(std::string& out, const Agent& agent) {
  out += fmt::format("{}{}\n", agent.label, agent.stopped ? " has stopped" : "");
  for (const Link* link = agent.facts.all(Space::belief); link != nullptr; link = link->next)
    out += fmt::format("  B {}\n", shown(link->fact->term));
  agent.for_each_desire(
      [&](const Desire& desire) { out += fmt::format("  D {} pursued {}\n", shown(desire.formula), desire.pursued); });
  for (const Intention* each : agent.intentions())
    out += fmt::format("  I {} {} {}\n", shown(each->act), shown(each->receivers), shown(each->content));
  for (const Conversation* each : agent.live_conversations()) {
    for (const Thread& thread : each->threads)
      out += fmt::format("  {} {} {}\n", conversation_label(*each), shown(thread.peer), shown(thread.standing.term));
  }
  for (const Mail* mail = agent.mailbox.first(); mail != nullptr; mail = mail->next)
    out += fmt::format("  mail {} {}\n", mail->serial, shown(mail->content));
}

}  // namespace

int environment_number(const char* name, int otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::stoi(value) : otherwise;
}

std::string difference(std::string_view expected, std::string_view actual) {
  if (expected == actual) return {};
  const std::string_view same(expected.begin(), std::ranges::mismatch(expected, actual).in1);
  const std::size_t start = same.rfind('\n') + 1;
  const auto line = [&](std::string_view text) { return text.substr(start, text.find('\n', start) - start); };
  return fmt::format("line {}\nexpected: {:.300}\nactual:   {:.300}\n", std::ranges::count(same, '\n') + 1,
                     line(expected), line(actual));
}

std::string difference(const RunResult& expected, const RunResult& actual) {
  return difference(expected.transcript, actual.transcript) + difference(expected.conversations, actual.conversations) +
         difference(expected.minds, actual.minds);
}

std::string minds_of(const World& world) {
  std::string out = fmt::format("round {}, time {}\n", world.round, world.clock.now);
  for (const auto& agent : world.agents) describe(out, *agent);
  return out;
}

void Recording::show(const tropism::Event& event) { append_json_line(pending.results, event); }

bool Recording::release(const Output& output) {
  printed += output.results;
  return true;
}

std::string stored_transcript(const fs::path& database) {
  Archive archive(database);
  EventCursor cursor(archive, {});
  std::string transcript;
  while (const auto* event = cursor.next()) append_json_line(transcript, *event);
  return transcript;
}

RunResult stored_result(const fs::path& database) {
  Recording console;
  const std::string minds = minds_of(Run(database, console).system().world());
  return {stored_transcript(database), conversations_in(database), minds};
}

Scene::Scene(std::string_view source, std::optional<int> n) {
  folder_.write("main.mas", source);
  if (n) settings_.push_back(fmt::format("n={}", *n));
}

void Scene::remove_run() const {
  for (const char* suffix : {"", "-wal", "-shm", "-journal"}) fs::remove(database() += suffix);
}

Arguments Scene::run(const Arguments& more) const {
  // Rule errors name the file, so it is given as `create` gives it.
  Arguments arguments{"run", (folder() / "main.mas").string(), "--db", "run.db", "--format", "jsonl"};
  for (const std::string& setting : settings_) arguments.insert(arguments.end(), {"--set", setting});
  arguments.insert(arguments.end(), more.begin(), more.end());
  return arguments;
}

Arguments Scene::resume(const Arguments& more) {
  Arguments arguments{"resume", "run.db", "--format", "jsonl"};
  arguments.insert(arguments.end(), more.begin(), more.end());
  return arguments;
}

std::unique_ptr<Run> Scene::create(const fs::path& database, Console& console) const {
  return std::make_unique<Run>(load_program(folder() / "main.mas", settings_), Destination{database, {}}, Layout{},
                               console);
}

RunResult Scene::uninterrupted(std::optional<std::uint64_t> max_rounds) const {
  const TemporaryFolder elsewhere;
  Recording console;
  const auto whole = create(elsewhere.path() / "whole.db", console);
  whole->drive({.max_rounds = max_rounds});
  return {console.printed, conversations_in(whole->path()), minds_of(whole->system().world())};
}

std::string names_in(const fs::path& folder) {
  std::set<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) names.insert(entry.path().filename());
  return fmt::format("{}", fmt::join(names, " "));
}

}  // namespace tropism::test
