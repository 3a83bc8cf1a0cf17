#include "outside/http/api.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "outside/http/query.hpp"
#include "outside/wire/party_lines.hpp"
#include "record/json_lines.hpp"
#include "store/thread_index.hpp"

namespace tropism {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds usual_wait = std::chrono::seconds(30);
constexpr milliseconds longest_wait = std::chrono::seconds(60);
constexpr std::uint64_t most_a_page = 1000;
/// Other requests are served between two such steps.
constexpr std::size_t letters_indexed_at_once = 256;

constexpr std::string_view routes = R"json({
"POST /messages":"Say something: {performative, content or text, receiver and protocol to open a conversation or conversation to continue one, and optionally sender and id}",
"GET /messages?agent=NAME&after=SEQ&wait=SECONDS&limit=N":"Wait for events. To miss and repeat nothing, give cursor=CURSOR from the last answer in place of after",
"GET /conversations?agent=NAME&open=true&limit=N&after=NEXT":"List threads, with the replies that they allow",
"/agents/NAME/messages, /agents/NAME/conversations":"The same, for one party"})json";

/// As in `pair(1,2)` and `Big Shop`, people leave out what a transcript prints.
std::string without_spacing(std::string name) {
  std::erase_if(name, [](char each) { return each == ' ' || each == '\''; });
  return name;
}

unsigned status_of(const Receipt& receipt) {
  switch (receipt.status) {
    case Receipt::Status::sent:
    case Receipt::Status::duplicate:
      return 200;
    case Receipt::Status::held:
      return 202;
    case Receipt::Status::late:
    case Receipt::Status::violation:
      return 409;
    case Receipt::Status::malformed:
      return 400;
    case Receipt::Status::unknown:
      return 404;
    case Receipt::Status::busy:
      break;
  }
  return receipt.reason == Exchange::stopping ? 503 : 429;
}

/// `curl -d` calls whatever it sends a form.
bool may_be_json(std::string_view type) {
  return type.empty() || boost::icontains(type, "json") || boost::istarts_with(type, "text/plain") ||
         boost::istarts_with(type, "application/x-www-form-urlencoded");
}

std::uint64_t page_size(HttpQuery& query) {
  return std::clamp<std::uint64_t>(query.number({"limit"}).value_or(most_a_page), 1, most_a_page);
}

void add_item(std::string& items, std::string_view item) { (items += items.empty() ? "\n" : ",\n") += item; }

struct Poll {
  HttpResponder respond;
  std::uint32_t party = 0;
  /// With neither, it begins at the oldest letter that is kept.
  std::optional<std::uint64_t> seq{};
  std::optional<std::uint64_t> cursor{};
  std::uint64_t most = 0;
};

struct Listing {
  HttpResponder respond;
  std::vector<std::uint32_t> parties{};
  bool only_open = false;
  std::uint64_t after = 0;
  std::uint64_t most = 0;
  /// For the parties that the index has yet to catch up with, their last letters when it was asked.
  std::vector<std::pair<std::uint32_t, std::uint64_t>> behind{};
};

/// All of it runs on the server's thread.
class Api : public std::enable_shared_from_this<Api> {
 public:
  Api(HttpServer server, Exchange& exchange, const std::vector<std::uint32_t>& parties)
      : server_(std::move(server)), exchange_(exchange), parties_(parties) {
    std::ranges::sort(parties_);
    for (const std::uint32_t party : parties) loose_names_.emplace(without_spacing(name_of(party)), party);
  }

  void handle(HttpRequest& request, const HttpResponder& respond) try {
    HttpQuery query(request);
    std::string named = query.text({"agent", "party", "as"}).value_or("");
    std::string_view resource = request.path;
    if (constexpr std::string_view prefix = "/agents/"; resource.starts_with(prefix)) {
      const std::size_t slash = std::max(resource.rfind('/'), prefix.size());
      named = resource.substr(prefix.size(), slash - prefix.size());
      resource.remove_prefix(slash);
    }
    const bool is_get = request.method == "GET" || request.method == "HEAD";
    const bool is_mail = resource == "/messages" || resource == "/events";
    if (is_mail && request.method == "POST") return post(request, query, named, respond);
    if (is_mail && is_get) return poll(party_of(request, named), query, respond);
    if (resource == "/conversations" && is_get) return list(parties_of(request, named), query, respond);
    if (resource == "/" && is_get) return respond(describe(parties_of(request, named)));
    if (!is_mail && resource != "/conversations" && resource != "/")
      throw HttpRefusal(404, "unknown", "there is no such path; try /messages or /conversations, or GET / for help");
    HttpResponse refusal = http_refusal(405, "malformed", "this path does not take that method; GET / lists what does");
    refusal.headers.emplace_back("Allow", is_mail ? "GET, HEAD, POST" : "GET, HEAD");
    respond(std::move(refusal));
  } catch (const HttpRefusal& refusal) {
    respond(refusal.response);
  }

  void wake(std::uint32_t party) {
    for (auto each = polls_.lower_bound({party, 0}); each != polls_.end() && each->first.first == party;)
      each = answer(each->second, false) ? polls_.erase(each) : std::next(each);
  }

 private:
  [[nodiscard]] const std::string& name_of(std::uint32_t party) const { return exchange_.parties()[party].name; }

  [[nodiscard]] std::uint32_t party_of(const HttpRequest& request, const std::string& named) const {
    const std::string& name = named.empty() ? request.only_party : named;
    if (name.empty() && parties_.size() == 1) return parties_.front();
    if (name.empty())
      throw HttpRefusal(400, "malformed",
                        R"(say who you are, with "sender" or /agents/NAME/...; GET / lists the names)");
    auto party = exchange_.party_named(name);
    if (const auto loose = party ? loose_names_.end() : loose_names_.find(without_spacing(name));
        loose != loose_names_.end())
      party = loose->second;
    if (!party || !std::ranges::binary_search(parties_, *party))
      throw HttpRefusal(403, "forbidden", name + " is no external agent that is served here; GET / lists those");
    if (!request.only_party.empty() && name_of(*party) != request.only_party)
      throw HttpRefusal(403, "forbidden", "this token is only for " + request.only_party);
    return *party;
  }

  [[nodiscard]] std::vector<std::uint32_t> parties_of(const HttpRequest& request, const std::string& named) const {
    return named.empty() && request.only_party.empty() ? parties_ : std::vector{party_of(request, named)};
  }

  [[nodiscard]] HttpResponse describe(const std::vector<std::uint32_t>& parties) const {
    std::string items;
    for (const std::uint32_t number : parties) {
      const Party& party = exchange_.parties()[number];
      std::string item;
      JsonObject(item)
          .text("name", party.name)
          .texts("performatives", party.performatives)
          .texts("protocols", party.protocols)
          .number("cursor", exchange_.latest(number))
          .end("}");
      add_item(items, item);
    }
    return {.body = fmt::format("{{\"routes\":{},\n\"parties\":[{}]}}\n", routes, items)};
  }

  void post(const HttpRequest& request, const HttpQuery& query, const std::string& named,
            const HttpResponder& respond) {
    query.finish();
    if (!may_be_json(request.header("content-type")))
      throw HttpRefusal(415, "malformed", "send one JSON object, as application/json");
    input::Say input = read_message(request.body);
    if (!input.fault.empty() && input.agent.empty() && parties_.size() > 1 && named.empty() &&
        request.only_party.empty())
      throw HttpRefusal(400, "malformed", input.fault);
    const std::uint32_t party = party_of(request, named.empty() ? input.agent : named);
    if (!named.empty() && !input.agent.empty() && party_of(request, input.agent) != party)
      throw HttpRefusal(403, "forbidden", "this URL speaks only as " + name_of(party));
    input.agent = name_of(party);
    auto done = [respond, id = input.id](const Receipt& receipt) {
      respond({.status = status_of(receipt), .body = receipt_json(receipt, id) + '\n'});
    };
    exchange_.submit({std::move(input), std::move(done)});
  }

  void poll(std::uint32_t party, HttpQuery& query, const HttpResponder& respond) {
    Poll poll{respond, party, query.number({"after", "since", "seq"}), query.number({"cursor"}), page_size(query)};
    const auto from = query.number({"from"});
    const milliseconds wait = std::min(query.duration({"wait", "timeout"}).value_or(usual_wait), longest_wait);
    query.finish();
    if ((poll.cursor && (poll.seq || from)) || (poll.seq && from))
      throw HttpRefusal(400, "malformed", R"(give only one of "after", "from" and "cursor")");
    if (from > 0U) poll.seq = from.value_or(1) - 1;
    if (const std::uint64_t latest = exchange_.latest(party); poll.cursor > latest)
      throw HttpRefusal(400, "malformed", fmt::format("the last cursor is {}; is yours from another run?", latest));
    if (answer(poll, wait.count() == 0)) return;
    const std::pair key(party, ++asked_);
    polls_.emplace(key, std::move(poll));
    respond.wait_at_most(wait, [this, key] {
      if (const auto expired = polls_.extract(key)) answer(expired.mapped(), true);
    });
  }

  /// Returns whether it did.
  bool answer(const Poll& poll, bool even_with_nothing) try {
    const std::uint64_t latest = exchange_.latest(poll.party);
    std::uint64_t cursor = poll.cursor.value_or(0);
    const std::vector<LetterRow> letters = exchange_.read([&](Correspondence& all) {
      if (poll.seq) cursor = std::min(all.number_at(poll.party, *poll.seq), latest);
      return all.after(poll.party, cursor, std::min(poll.most, latest - cursor));
    });
    if (letters.empty() && !even_with_nothing) return false;
    if (!letters.empty() && letters.front().number != cursor + 1) {
      cursor = letters.front().number - 1;
      if (poll.cursor || (poll.seq && *poll.seq + 1 < letters.front().seq)) {
        poll.respond(gone(cursor));
        return true;
      }
    }
    std::string items;
    std::uint64_t seq = poll.seq.value_or(0);
    for (const LetterRow& letter : letters) {
      // The next request is told of the gap.
      if (letter.number != cursor + 1) break;
      add_item(items, letter.line);
      cursor = letter.number;
      seq = std::max(seq, letter.seq);
    }
    const std::string last_seq = seq > 0 || !poll.cursor ? fmt::format(",\"seq\":{}", seq) : "";
    poll.respond({.body = fmt::format("{{\"events\":[{}],\"cursor\":{}{}{}}}\n", items, cursor, last_seq,
                                      server_.is_closing() ? ",\"ended\":true" : "")});
    return true;
  } catch (const StoreError& error) {
    poll.respond(http_refusal(500, "failed", error.what()));
    return true;
  }

  static HttpResponse gone(std::uint64_t cursor) {
    HttpResponse response =
        http_refusal(410, "gone", fmt::format("the next events are no longer kept; go on from cursor={}", cursor));
    response.body.insert(response.body.rfind('}'), fmt::format(",\"cursor\":{}", cursor));
    return response;
  }

  void list(std::vector<std::uint32_t> parties, HttpQuery& query, const HttpResponder& respond) {
    Listing listing{respond, std::move(parties), query.flag({"open"}), query.number({"after"}).value_or(0),
                    page_size(query)};
    query.finish();
    for (const std::uint32_t party : listing.parties) listing.behind.emplace_back(party, exchange_.latest(party));
    const std::uint64_t key = ++asked_;
    listings_.emplace(key, std::move(listing));
    respond.wait_at_most(longest_wait, [this, key] {
      if (const auto expired = listings_.extract(key))
        expired.mapped().respond(http_refusal(503, "busy", "the list is not ready; try again"));
    });
    go_on_listing(key);
  }

  void go_on_listing(std::uint64_t key) {
    auto taken = listings_.extract(key);
    if (!taken) return;
    Listing& listing = taken.mapped();
    try {
      if (!index_) index_ = std::make_unique<ThreadIndex>();
      if (catch_up(listing)) return listing.respond(page_of(listing));
    } catch (const StoreError& error) {
      return listing.respond(http_refusal(500, "failed", error.what()));
    }
    listings_.insert(std::move(taken));
    server_.post([self = shared_from_this(), key] { self->go_on_listing(key); });
  }

  /// Takes one step, and returns whether that was enough.
  bool catch_up(Listing& listing) {
    for (std::size_t done = 0; !listing.behind.empty() && done < letters_indexed_at_once;) {
      const std::uint32_t party = listing.behind.back().first;
      std::uint64_t& cursor = indexed_[party];
      if (const std::uint64_t latest = listing.behind.back().second; cursor < latest) {
        const std::vector<LetterRow> letters = exchange_.letters_after(party, cursor, letters_indexed_at_once);
        index_->add(letters, name_of(party));
        cursor = letters.empty() ? latest : letters.back().number;
        done += letters.size();
      } else {
        listing.behind.pop_back();
      }
    }
    return listing.behind.empty();
  }

  HttpResponse page_of(const Listing& listing) {
    std::vector<ThreadIndex::Row> rows;
    for (const std::uint32_t party : listing.parties) {
      if (rows.size() > listing.most) break;
      std::ranges::move(index_->after(party, listing.after, listing.only_open, listing.most + 1 - rows.size()),
                        std::back_inserter(rows));
    }
    const bool has_more = rows.size() > listing.most;
    if (has_more) rows.pop_back();
    std::string items;
    for (const ThreadIndex::Row& row : rows) add_item(items, row.json);
    return {.body = fmt::format("{{\"conversations\":[{}],\"next\":{}}}\n", items,
                                has_more ? fmt::to_string(rows.back().position) : "null")};
  }

  HttpServer server_;
  Exchange& exchange_;
  std::vector<std::uint32_t> parties_;
  std::map<std::string, std::uint32_t> loose_names_;
  std::uint64_t asked_ = 0;
  std::map<std::pair<std::uint32_t, std::uint64_t>, Poll> polls_;
  std::map<std::uint64_t, Listing> listings_;
  std::unique_ptr<ThreadIndex> index_;
  /// For each party, the last letter that is in the index.
  std::map<std::uint32_t, std::uint64_t> indexed_;
};

}  // namespace

void add_json_api(const HttpServer& server, Exchange& exchange, const std::vector<std::uint32_t>& parties) {
  const auto api = std::make_shared<Api>(server, exchange, parties);
  server.route("/", [api](HttpRequest& request, const HttpResponder& respond) { api->handle(request, respond); });
  for (const std::uint32_t party : parties) {
    exchange.subscribe(party, [server, weak = std::weak_ptr(api), party] {
      server.post([weak, party] {
        if (const auto alive = weak.lock()) alive->wake(party);
      });
    });
  }
}

}  // namespace tropism
