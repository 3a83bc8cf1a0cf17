// Plays JADE's side of recorded dialogues against the real binary. jade/README.md describes the recordings.
#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <set>
#include <sstream>

#include "outside/wire/dates.hpp"
#include "outside/wire/string_encoding.hpp"
#include "support/catch.hpp"
#include "support/http.hpp"
#include "support/mock_platform.hpp"
#include "support/programs.hpp"
#include "support/text.hpp"

namespace tropism::test {
namespace {

using wire::Message;

// The two platforms' addresses in the recordings. Nothing listens there or is posted there.
constexpr std::string_view jade_address = "http://127.0.0.1:7778/acc";
constexpr std::string_view our_address = "http://127.0.0.1:7779/acc";

struct Post {
  /// Whom JADE's envelope named. Empty if the post was Tropism's.
  std::string intended;
  std::string text;

  [[nodiscard]] Message message() const { return wire::read_message(text, wire::Syntax::fipa).message; }
};

std::filesystem::path beside(const TestProgram& scenario, const char* extension) {
  return std::filesystem::path(scenario.file).replace_extension(extension);
}

std::vector<Post> traffic_of(const TestProgram& scenario) {
  constexpr std::string_view from_jade = "; from JADE to ";
  std::vector<Post> posts;
  std::istringstream lines(read_file(beside(scenario, ".traffic")));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(';')) {
      posts.push_back({.intended = line.starts_with(from_jade) ? line.substr(from_jade.size()) : "", .text = ""});
    } else {
      posts.at(posts.size() - 1).text += line + '\n';
    }
  }
  return posts;
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
}

/// The whole request, with JADE's habits: a URL for a target, a preamble, a `Z` inside the date, a spare line end.
std::string as_jade_posts(const Post& post, std::uint16_t port) {
  const auto agent = [](const std::string& name, std::string_view address) {
    return fmt::format("<agent-identifier><name>{}</name><addresses><url>{}</url></addresses></agent-identifier>", name,
                       address);
  };
  const wire::AgentId sender = post.message().sender;
  const std::string body = fmt::format(
      "This is not part of the MIME multipart encoded message.\r\n--2a24\r\nContent-Type: application/xml\r\n\r\n"
      "<?xml version=\"1.0\"?>\n<envelope><params index=\"1\"><to>{0}</to><from>{1}</from>"
      "<acl-representation>fipa.acl.rep.string.std</acl-representation><payload-length>{2}</payload-length>"
      "<date>20270104Z135154842</date><intended-receiver>{0}</intended-receiver></params></envelope>\r\n"
      "--2a24\r\nContent-Type: application/text\r\n\r\n{3}\r\n--2a24--\r\n",
      agent(post.intended, our_address), agent(sender.name, sender.addresses.at(0)), post.text.size(), post.text);
  return fmt::format(
      "POST http://127.0.0.1:{0}/acc HTTP/1.1\r\nCache-Control: no-cache\r\nMime-Version: 1.0\r\n"
      "Host: 127.0.0.1:{0}\r\nContent-Type: multipart/mixed ; boundary=\"2a24\"\r\nContent-Length: {1}\r\n"
      "Connection: Keep-Alive\r\n\r\n{2}\r\n",
      port, body.size(), body);
}

/// One run of a scenario, with a mock in JADE's place.
class Replay {
 public:
  explicit Replay(const TestProgram& scenario)
      : link_(link_of(scenario)),
        run_(joined(joined({"run", scenario.file.string()}, scenario.options), link_), folder_.path()),
        port_(port_of(run_)) {}

  /// Posts what JADE posted, with this run's ids and a deadline that is still to come.
  void say(Post post) {
    const Message message = post.message();
    jade_conversations_.insert(message.conversation);
    for (const auto& [recorded, now] : ids_) replace_all(post.text, ' ' + recorded + ' ', ' ' + now + ' ');
    replace_all(post.text, jade_address, jade_.url());
    if (!message.reply_by.empty()) {
      const auto later = std::chrono::system_clock::now().time_since_epoch() + std::chrono::hours(1);
      replace_all(post.text, message.reply_by, wire::fipa_date({.milliseconds = later / std::chrono::milliseconds(1)}));
    }
    Caller caller(port_);
    caller.send(as_jade_posts(post, port_));
    REQUIRE(caller.receive().status == 200);
  }

  /// The next message between that pair must be the one that JADE got, but for the ids that a run makes up.
  void hear(const Message& recorded) {
    const Message sent = next_between(recorded.sender.name, recorded.receivers.at(0).name);
    if (!jade_conversations_.contains(recorded.conversation)) learn(recorded.conversation, sent.conversation);
    learn(recorded.reply_with, sent.reply_with);
    REQUIRE(sent.performative == recorded.performative);
    CHECK(sent.conversation == in_this_run(recorded.conversation));
    CHECK(sent.reply_with == in_this_run(recorded.reply_with));
    CHECK(sent.in_reply_to == in_this_run(recorded.in_reply_to));
    CHECK(content_of(sent) == content_of(recorded));
    CHECK(sent.protocol == recorded.protocol);
    CHECK(sent.language == recorded.language);
    CHECK(sent.ontology == recorded.ontology);
    CHECK(sent.sender.addresses == recorded.sender.addresses);
    CHECK(sent.reply_by.empty() == recorded.reply_by.empty());
  }

  /// Only an idle run tests its `expect`s, but `--idle-exit` from the start would race with the posts.
  void finish() {
    run_.signal(SIGINT);
    const Outcome stopped = run_.wait();
    const Outcome ended = run_tropism(joined({"resume", "--idle-exit", "50ms"}, link_), folder_.path());
    INFO(stopped.out << ended.out << ended.err);
    CHECK(ended.status == 0);
    CHECK(stopped.events("violation").empty());
    CHECK(stopped.events("error").empty());

    // A post that the stop cut short is made again.
    collect();
    for (const Message& more : unheard_) {
      INFO("it also sent " << more.performative << ' ' << content_of(more));
      CHECK(made_up_.contains(more.reply_with));
    }
  }

 private:
  [[nodiscard]] Arguments link_of(const TestProgram& scenario) const {
    Arguments link{"--format", "jsonl", "--listen", "0", "--fipa-address", std::string(our_address)};
    for (const std::string& line : lines_of(read_file(scenario.file))) {
      std::istringstream words(line);
      std::string keyword;
      std::string name;
      if (words >> keyword >> name && keyword == "external")
        link = joined(link, {"--attach", name + '=' + jade_.url()});
    }
    return link;
  }

  [[nodiscard]] std::string content_of(const Message& message) const {
    std::string content = message.content.value_or("");
    replace_all(content, jade_.url(), jade_address);
    return content;
  }

  void learn(const std::string& recorded, const std::string& now) {
    if (ids_.emplace(recorded, now).second) CHECK(made_up_.insert(now).second);
  }
  [[nodiscard]] std::string in_this_run(const std::string& id) const { return ids_.contains(id) ? ids_.at(id) : id; }

  void collect() {
    while (std::optional<Message> message = jade_.take()) unheard_.push_back(std::move(*message));
  }

  /// Messages between different pairs may overtake each other.
  Message next_between(const std::string& sender, const std::string& receiver) {
    auto found = unheard_.end();
    REQUIRE(run_.wait_until([&] {
      collect();
      found = std::ranges::find_if(unheard_, [&](const Message& message) {
        return message.sender.name == sender && message.receivers.at(0).name == receiver;
      });
      return found != unheard_.end();
    }));
    Message message = std::move(*found);
    unheard_.erase(found);
    return message;
  }

  TemporaryFolder folder_;
  MockPlatform jade_;
  Arguments link_;
  Process run_;
  std::uint16_t port_;
  std::vector<Message> unheard_;
  std::set<std::string> jade_conversations_;
  /// From each id that Tropism made up in the recording to the one that it made up now.
  std::map<std::string, std::string> ids_;
  std::set<std::string> made_up_;
};

TEST_CASE("Tropism answers JADE's recorded messages as it did when JADE was satisfied", "[jade]") {
  const TestProgram scenario = GENERATE(from_range(programs_in("tests/outside/fipa/jade")));
  INFO(scenario.name);
  const std::vector<Post> traffic = traffic_of(scenario);
  REQUIRE(traffic.size() > 1);
  Replay replay(scenario);
  for (const Post& post : traffic) {
    INFO(post.text);
    if (post.intended.empty()) {
      replay.hear(post.message());
    } else {
      replay.say(post);
    }
  }
  replay.finish();
}

TEST_CASE("what JADE's Sniffer saved audits clean", "[jade]") {
  const TestProgram scenario = GENERATE(from_range(programs_in("tests/outside/fipa/jade")));
  const TemporaryFolder folder;
  const Outcome audit = run_tropism({"audit", beside(scenario, ".sniffed").string(), "--acl", "fipa"}, folder.path());
  INFO(scenario.name << '\n' << audit.out << audit.err);
  CHECK(audit.status == 0);
  CHECK_THAT(audit.out, contains(" 0 violations"));
}

}  // namespace
}  // namespace tropism::test
