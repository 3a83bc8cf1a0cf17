#include "outside/fipa/inbox.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "outside/fipa/content.hpp"
#include "outside/fipa/threads.hpp"
#include "outside/wire/deadline.hpp"
#include "outside/wire/envelope.hpp"
#include "outside/wire/short_forms.hpp"
#include "outside/wire/tokens.hpp"
#include "outside/wire/undelivered.hpp"
#include "store/journal.hpp"

namespace tropism {
namespace {

constexpr std::size_t most_receivers = 100;
constexpr std::size_t longest_parameter = 1000;

HttpResponse received() { return {200, "<html><body><h1>200 OK</h1></body></html>\r\n", "text/html"}; }

/// The name as the party's ACL spells it, if it has it.
std::string spelt(const std::vector<std::string>& names, std::string_view written) {
  const std::string wanted = wire::underscored(written);
  const auto found = std::ranges::find_if(
      names, [&](const std::string& name) { return wire::same_but_for_case(wire::underscored(name), wanted); });
  return found == names.end() ? wanted : *found;
}

std::string reason_of_failure(std::string_view content) {
  constexpr std::string_view before = "internal-error \"";
  if (const std::size_t at = content.find(before); at != std::string_view::npos)
    content.remove_prefix(at + before.size());
  return std::string(content.substr(0, std::min(content.rfind('"'), longest_parameter)));
}

std::optional<HttpResponse> check_limits(const wire::Unpacked& posted) {
  if (posted.intended.empty()) return http_refusal(400, "malformed", "the message has no receiver");
  if (std::max(posted.intended.size(), posted.message.reply_to.size()) > most_receivers)
    return http_refusal(413, "malformed", fmt::format("one post may be for at most {} receivers", most_receivers));
  std::size_t longest = std::max(posted.message.sender.name.size(), posted.message.performative.size());
  for (const wire::TextField& field : wire::text_fields)
    longest = std::max(longest, (posted.message.*field.member).size());
  for (const wire::AgentId& receiver : posted.intended) longest = std::max(longest, receiver.name.size());
  for (const wire::AgentId& other : posted.message.reply_to)
    longest = std::max({longest, other.name.size(), other.addresses.empty() ? 0 : other.addresses.front().size()});
  if (longest <= longest_parameter) return std::nullopt;
  return http_refusal(413, "malformed",
                      fmt::format("a name or a parameter may have at most {} bytes", longest_parameter));
}

}  // namespace

/// It is answered when the last of its receivers has been dealt with.
class FipaInbox::HttpPost {
 public:
  HttpPost(std::uint32_t its_party, std::size_t receivers, HttpResponder respond)
      : party(its_party), left_(receivers), respond_(std::move(respond)) {}

  void settle(HttpResponse response) {
    const std::scoped_lock lock(mutex_);
    if (response.status > worst_.status) worst_ = std::move(response);
    if (--left_ == 0) respond_(std::move(worst_));
  }

  std::uint32_t party;

 private:
  std::mutex mutex_;
  std::size_t left_;
  HttpResponder respond_;
  HttpResponse worst_ = received();
};

void FipaInbox::listen(const HttpServer& server) {
  server.route("/acc", std::bind_front(&FipaInbox::take, shared_from_this()));
}

std::unique_ptr<OutsideLink> FipaInbox::attach(std::uint32_t party) {
  auto outbox = std::make_unique<FipaOutbox>(exchange_, party, names_, troubles_, shared_from_this());
  outboxes_.emplace(party, outbox.get());
  return outbox;
}

FipaOutbox* FipaInbox::outbox_of(std::uint32_t party) {
  const auto found = outboxes_.find(party);
  return found == outboxes_.end() ? nullptr : found->second;
}

void FipaInbox::take(const HttpRequest& request, const HttpResponder& respond) {
  if (request.method != "POST") {
    HttpResponse refusal = http_refusal(405, "malformed", "/acc takes posts in FIPA's HTTP transport");
    refusal.headers.emplace_back("Allow", "POST");
    return respond(std::move(refusal));
  }
  const auto refuse = [&](unsigned status, std::string_view cause, const std::string& reason) {
    troubles_.report("a post to /acc was refused: " + reason);
    respond(http_refusal(status, cause, reason));
  };
  wire::Unpacked posted;
  try {
    posted = wire::unpack(request.header("content-type"), request.body);
  } catch (const wire::Malformed& mistake) {
    return refuse(400, "malformed", fmt::format("at byte {}: {}", mistake.offset, mistake.what()));
  }
  if (auto refusal = check_limits(posted)) return respond(std::move(*refusal));

  wire::Message& message = posted.message;
  const std::string lost = wire::lost_receiver(message);
  const std::string& speaker = lost.empty() ? message.sender.name : lost;
  const std::optional<std::uint32_t> behind = party_behind(exchange_, names_, message, speaker);
  const std::optional<std::uint32_t> party = behind ? behind : names_.party_called(speaker);
  // A token that is good for the agent itself will do.
  const auto is_allowed = [&](std::optional<std::uint32_t> who) {
    return who && (request.only_party.empty() || request.only_party == exchange_.parties()[*who].name);
  };
  if (!is_allowed(party) && !is_allowed(names_.party_called(speaker))) {
    return refuse(403, "forbidden",
                  fmt::format("`{}` is no external agent that this caller may speak as", speaker.substr(0, 200)));
  }
  // Nothing is ever posted to an address in a message. That of a `:reply-to` goes back to the party's platform.
  message.sender = {message.sender.name};
  for (wire::AgentId& other : message.reply_to) {
    other.addresses.resize(std::min<std::size_t>(other.addresses.size(), 1));
    other = {other.name, other.addresses};
  }
  const std::vector<wire::AgentId> named = std::exchange(message.receivers, {{posted.intended.front().name}});
  if (!lost.empty()) return take_failure(*party, std::move(message), lost, respond);

  if (!behind) names_.learn_platform(*party, message.sender.name);
  const auto post = std::make_shared<HttpPost>(*party, posted.intended.size(), respond);
  for (const wire::AgentId& receiver : posted.intended) {
    wire::Message copy = message;
    copy.receivers = {{receiver.name}};
    add_digest(copy);
    // The content may name any of them as its actor.
    copy.receivers.insert(copy.receivers.end(), named.begin(), named.end());
    submit(post, copy, true);
  }
}

void FipaInbox::take_failure(std::uint32_t party, wire::Message failure, const std::string& lost,
                             const HttpResponder& respond) {
  const std::string& name = exchange_.parties()[party].name;
  const std::string reason = reason_of_failure(*failure.content);
  // A wrong guess at the platform's name is answered by its AMS, whose own name has the right one.
  const bool is_misnamed =
      wire::platform_of(names_.settings_of(party).name).empty() &&
      !wire::same_but_for_case(wire::platform_of(lost), wire::platform_of(failure.sender.name)) &&
      (reason.find("failed to find agent") != std::string::npos || reason.starts_with("Foreign agent"));
  const auto sent = is_misnamed ? names_.reference(failure.in_reply_to) : std::nullopt;
  const auto letter = sent ? letter_with_seq(exchange_, party, sent->seq) : std::nullopt;
  const auto is_own = [](const Letter& each) { return each.kind == Letter::Kind::own; };
  const bool is_mended = letter && letter->kind == Letter::Kind::incoming && outbox_of(party) != nullptr &&
                         !look_back(exchange_, party, letter->conversation, is_own);
  if (is_mended) outbox_of(party)->post_again(*letter, failure.sender.name);
  names_.learn_platform(party, failure.sender.name);
  if (is_mended) return respond(received());

  add_digest(failure);
  const std::string conversation = find_thread(exchange_, names_, party, failure, true).conversation;
  troubles_.report(fmt::format("{} could not deliver a message{}{} to {}: {}", failure.sender.name,
                               conversation.empty() ? "" : " of ", conversation, lost, reason));
  if (conversation.empty()) return respond(received());
  exchange_.submit({input::Undelivered{.agent = name, .conversation = conversation}, [respond](const Receipt& receipt) {
                      respond(receipt.status == Receipt::Status::busy ? http_refusal(503, "busy", receipt.reason)
                                                                      : received());
                    }});
}

void FipaInbox::submit(const std::shared_ptr<HttpPost>& post, const wire::Message& message, bool may_retry) {
  const Party& party = exchange_.parties()[post->party];
  const FipaThread thread = find_thread(exchange_, names_, post->party, message);
  // A recruiter of ours names a protocol only for the sake of other platforms.
  const bool is_passed_on = wire::is_marked_short(message) && message.performative == "request";
  input::Say input{
      .agent = party.name,
      .performative = spelt(party.performatives, message.performative),
      .receiver = FipaNames::label_of(message.receivers.front().name),
      .content = content_heard(exchange_, names_, post->party, message, thread.conversation),
      .conversation = thread.conversation,
      .protocol = thread.is_stray || is_passed_on ? "no_protocol" : spelt(party.protocols, message.protocol),
      .id = thread.id};
  if (const auto deadline = wire::read_deadline(message.reply_by, Journal::wall_clock()))
    input.reply_by = *deadline - exchange_.epoch();
  wire::Message heading = message;
  heading.receivers.resize(1);
  heading.content.reset();
  if (const auto own = names_.reference(message.in_reply_to); own && heading.conversation.empty()) {
    const auto has_heading = [](const Letter& each) {
      return each.kind == Letter::Kind::own && !each.envelope.empty();
    };
    const auto earlier = look_back(exchange_, post->party, own->conversation, has_heading);
    heading.conversation = earlier ? heading_of(*earlier)->conversation : names_.conversation_id(own->conversation);
  }
  input.envelope = envelope_of(heading);
  // It may have come so soon after its conversation's opening that it was taken for that. The opening is known by now.
  auto again = may_retry && thread.conversation.empty() && !thread.id.empty() ? std::optional(message) : std::nullopt;
  auto done = [self = shared_from_this(), post, heading, again = std::move(again)](const Receipt& receipt) {
    if (again && receipt.status == Receipt::Status::duplicate) return self->submit(post, *again, false);
    self->answer(*post, heading, receipt);
  };
  exchange_.submit({std::move(input), std::move(done)});
}

void FipaInbox::answer(HttpPost& post, const wire::Message& heading, const Receipt& receipt) {
  if (receipt.status == Receipt::Status::busy) return post.settle(http_refusal(503, "busy", receipt.reason));
  if (receipt.is_accepted() || receipt.status == Receipt::Status::duplicate) return post.settle(received());
  if (!receipt.is_on_record())
    troubles_.report(fmt::format("a message from {} was rejected: {}", heading.sender.name, receipt.reason));
  FipaOutbox* outbox = outbox_of(post.party);
  if (outbox == nullptr) {
    return post.settle(
        http_refusal(409, Receipt::status_names.at(static_cast<std::size_t>(receipt.status)), receipt.reason));
  }
  // What is on record comes back as a letter, and is answered from that.
  if (!receipt.is_on_record()) outbox->turn_away(heading, receipt.reason);
  post.settle(received());
}

}  // namespace tropism
