#include "tools/page/page.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/json/serialize.hpp>

#include "base/text.hpp"
#include "tools/audit/gaps.hpp"
#include "tools/page/parts.hpp"

namespace tropism::page {
namespace {

json::object columns_of(const std::vector<Row>& rows) {
  json::object columns;
  const auto add = [&](std::string_view name, auto member) {
    json::array& column = columns[name].emplace_array();
    column.reserve(rows.size());
    for (const Row& row : rows) column.emplace_back(static_cast<std::int64_t>(row.*member));
  };
  add("kind", &Row::kind);
  add("position", &Row::position);
  add("seq", &Row::seq);
  add("time", &Row::time);
  add("conversation", &Row::conversation);
  add("agent", &Row::agent);
  add("sender", &Row::sender);
  add("receiver", &Row::receiver);
  add("performative", &Row::performative);
  add("content", &Row::content);
  add("state", &Row::state);
  add("text", &Row::text);
  return columns;
}

/// A conversation is open while any side of it is. After that, it has succeeded if its initiator did in some thread.
/// Where the initiator's node is missing, the participants tell.
json::object conversations_of(NodeRuns& runs, const NameTable& names) {
  std::vector<Status> statuses(names.names().size(), Status::failed);
  NameTable protocol_names;
  json::array protocols(statuses.size(), json::value(protocol_names.number("")));
  const auto note = [&](const Side& side) {
    const auto number = names.find(side.conversation);
    if (!number) return;
    protocols[*number] = protocol_names.number(side.protocol);
    const bool speaks_for_all =
        side.role == Role::initiator || runs.nodes()[runs.home_of(side.peer)].archive == nullptr;
    if (side.status == Status::open || speaks_for_all) statuses[*number] = std::min(statuses[*number], side.status);
  };
  for (const NodeRun& node : runs.nodes()) {
    if (node.archive != nullptr) node.archive->for_each_side(false, note);
  }
  json::array status;
  for (const Status each : statuses) status.emplace_back(static_cast<int>(each));
  return {{"name", array_of(names.names())},
          {"status", std::move(status)},
          {"protocol", std::move(protocols)},
          {"protocolNames", array_of(protocol_names.names())}};
}

/// Where each row came from, and where each agent lives.
json::object cluster_of(NodeRuns& runs, const Excerpt& excerpt) {
  json::array nodes;
  for (const NodeRun& node : runs.nodes())
    nodes.push_back(
        {{"name", node.name}, {"file", node.archive == nullptr ? "" : node.archive->path().filename().string()}});
  json::array homes;
  for (const std::string& agent : excerpt.agents.names()) homes.emplace_back(runs.home_of(agent));
  json::array origins;
  for (const Row& row : excerpt.rows) origins.insert(origins.end(), {row.origin.node, row.origin.seq});
  return {{"nodes", std::move(nodes)}, {"homes", std::move(homes)}, {"origins", std::move(origins)}};
}

std::string omission_note(const Draft& draft) {
  const auto& [selection, conversations, most_messages, with_penalties] = draft.request;
  std::vector<std::string> limits;
  if (selection.from > 0) limits.push_back(fmt::format("from message {}", selection.from));
  if (selection.to != UINT64_MAX) limits.push_back(fmt::format("up to message {}", selection.to));
  if (!selection.agent.empty()) limits.push_back("that concerns " + selection.agent);
  if (!conversations.empty()) limits.push_back(fmt::format("in {}", fmt::join(conversations, " or ")));
  const Excerpt& excerpt = draft.excerpt;
  if (limits.empty() && !excerpt.is_cut) return {};
  std::string note = fmt::format("This page holds {} and leaves out {}.", counted(excerpt.messages, "message"),
                                 counted(excerpt.messages_left_out, "other"));
  if (!limits.empty()) note += fmt::format(" It has only the part {}.", fmt::join(limits, ", "));
  if (excerpt.is_cut)
    note += fmt::format(" It is full at message {}; --max-messages raises that limit.", excerpt.rows.back().seq);
  return note + " Choose another part with --from, --to, --agent or --conversation.";
}

std::string html_around(const json::object& data) {
  const std::vector<SourceFile> files = web_files();
  std::string html = std::ranges::find(files, "index.html", &SourceFile::name)->text;
  for (const SourceFile& file : files) {
    boost::replace_first(html, fmt::format(R"(<script src="{}">)", file.name), "<script>\n" + file.text);
    boost::replace_first(html, fmt::format(R"(<link rel="stylesheet" href="{}">)", file.name),
                         fmt::format("<style>\n{}</style>", file.text));
  }
  // With no `<` in it, no text of the run can end its element or begin a comment.
  constexpr std::string_view opening = R"(<script type="application/json" id="data">)";
  return html.insert(html.find(opening) + opening.size(),
                     boost::replace_all_copy(json::serialize(data), "<", "\\u003c"));
}

}  // namespace

Page page_of(NodeRuns& runs, const Request& request, const Excerpt& excerpt) {
  Draft draft{runs, request, excerpt, {}, {}};
  for (const std::string& note : {omission_note(draft), gaps_note(runs)}) {
    if (!note.empty()) draft.notes.push_back(note.substr(0, note.find_last_not_of('\n') + 1));
  }
  json::object& data = draft.data;
  data["name"] = runs.is_cluster() ? runs.cluster_name() : runs.first().path().filename().string();
  data["isFinished"] = runs.has_finished();
  if (runs.is_cluster()) data["cluster"] = cluster_of(runs, excerpt);
  json::array& kinds = data["kinds"].emplace_array();
  for (std::size_t number = 0; number < event_names.size(); ++number) {
    const auto kind = static_cast<EventKind>(number);
    kinds.push_back({{"name", name_of(kind)}, {"isFault", is_fault(kind)}, {"isRefusal", is_refusal(kind)}});
  }
  data["rows"] = columns_of(excerpt.rows);
  data["agents"] = array_of(excerpt.agents.names());
  data["texts"] = array_of(excerpt.texts.names());
  data["conversations"] = conversations_of(runs, excerpt.conversations);
  add_minds(draft, [&](WorldView world) {
    data["isCounterExample"] = world.program().is_scheduled();
    add_protocols(draft, world);
    if (!data.contains("commitments")) add_penalties(draft, world.program());
  });
  data["notes"] = array_of(draft.notes);
  return {html_around(data), std::move(draft.notes)};
}

}  // namespace tropism::page
