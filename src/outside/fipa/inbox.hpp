// The way in for FIPA platforms, through FIPA's HTTP transport. It takes what is posted to `/acc`, and answers once it
// is on disk.
#pragma once

#include "outside/fipa/outbox.hpp"
#include "outside/http/server.hpp"

namespace tropism {

class FipaInbox : public std::enable_shared_from_this<FipaInbox> {
 public:
  FipaInbox(Exchange& exchange, const FipaSettings& settings)
      : exchange_(exchange), names_(exchange, settings), troubles_(exchange) {}

  /// Adds `/acc` to the server.
  void listen(const HttpServer& server);
  /// The link to a party that has an address. Only before the server starts.
  std::unique_ptr<OutsideLink> attach(std::uint32_t party);

 private:
  class HttpPost;

  void take(const HttpRequest& request, const HttpResponder& respond);
  /// Null for a party that has no address.
  FipaOutbox* outbox_of(std::uint32_t party);
  void take_failure(std::uint32_t party, wire::Message failure, const std::string& lost, const HttpResponder& respond);
  void submit(const std::shared_ptr<HttpPost>& post, const wire::Message& message, bool may_retry);
  void answer(HttpPost& post, const wire::Message& heading, const Receipt& receipt);

  Exchange& exchange_;
  FipaNames names_;
  FipaTroubles troubles_;
  std::map<std::uint32_t, FipaOutbox*> outboxes_;
};

}  // namespace tropism
