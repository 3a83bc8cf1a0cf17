// The commands, each in a file of its own. main.cpp alone knows how their options are spelt.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "store/archive.hpp"
#include "tools/report/transcript.hpp"

namespace tropism::cli {

enum Exit : std::uint8_t { all_well = 0, found_fault = 1, bad_input = 2, store_failed = 3, inconclusive = 4 };

enum class View : std::uint8_t { text, dot, mermaid, svg };

struct Options {
  std::string file;
  std::string database;
  /// Those of a cluster's other nodes.
  std::vector<std::string> more_databases;
  std::vector<std::string> settings;
  Format format = Format::text;

  // run, resume
  bool no_database = false;
  bool quiet = false;
  bool trace = false;
  std::optional<std::uint64_t> max_rounds;
  std::optional<std::uint64_t> max_memory;
  std::optional<std::uint64_t> max_disk;
  std::vector<std::string> attachments;
  std::optional<std::int64_t> idle_exit;
  std::optional<std::string> listen;
  std::optional<std::string> token_file;
  std::optional<std::uint64_t> max_rate;
  std::vector<std::string> fipa_names;
  std::vector<std::string> fipa_ontologies;
  std::string fipa_address;
  std::optional<std::string> nats;
  /// All but its URL.
  Server nats_files;
  std::optional<std::string> cluster;
  std::optional<std::string> node;
  std::vector<std::string> places;

  // show
  std::string name;
  View view = View::text;

  // test
  std::vector<std::string> paths;
  std::optional<std::uint64_t> timeout;

  // verify
  bool timeouts_race = false;
  bool no_reduction = false;
  bool unfair = false;
  std::optional<std::uint64_t> max_states;
  std::optional<std::uint64_t> max_mail;
  std::optional<std::uint64_t> max_open;
  std::string contents;

  // prove
  bool shows_conditions = false;

  // conversations, replay
  bool only_open = false;
  std::string agent;
  std::string protocol;
  std::string conversation;
  std::optional<std::uint64_t> from;
  std::optional<std::uint64_t> to;
  bool step = false;
  bool verify = false;

  // view
  std::string output;
  std::vector<std::string> conversations;
  std::optional<std::uint64_t> max_messages;
  bool no_commitments = false;

  // mind, why, prune
  std::optional<std::uint64_t> at;
  std::optional<std::string> query;
  std::string seq;
  std::vector<std::string> unfired;
  std::optional<std::uint64_t> depth;
  std::string before;

  // convert
  std::string from_form;
  std::string time_format;
  std::string to_form = "jsonl";

  // audit
  std::vector<std::string> acls;
  bool commitments = false;
  bool turns = false;
};

Exit run(const Options& options);
Exit resume(const Options& options);
Exit check(const Options& options);
Exit show(const Options& given);
Exit test(const Options& options);
Exit conversations(const Options& options);
Exit replay(const Options& given);
Exit view(const Options& given);
Exit mind(const Options& given);
Exit why(const Options& given);
Exit verify(const Options& options);
Exit prove(const Options& options);
Exit prune(const Options& options);
Exit convert(const Options& options);
Exit audit(const Options& options);

// What `test` allows each system, unless it is told otherwise.
constexpr std::uint64_t usual_test_rounds = 1'000'000;
constexpr std::uint64_t usual_test_seconds = 60;
/// For each question that `prove` puts to the solver.
constexpr std::uint64_t usual_proof_seconds = 10;

/// A page of so many opens in a second or two.
constexpr std::uint64_t usual_page_messages = 120'000;

// The hearts of `mind` and `why`, which `replay --step` offers too.
constexpr std::uint64_t usual_depth = 20;
std::string mind_at(Archive& archive, const std::string& agent, std::optional<std::uint64_t> at, Format format);
void explain(Archive& archive, std::uint64_t seq, std::uint64_t depth, const Style& style);

}  // namespace tropism::cli
