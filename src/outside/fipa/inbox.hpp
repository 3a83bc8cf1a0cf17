// Takes what is posted to `/acc`, and answers once it is on disk.
#pragma once

#include "outside/fipa/outbox.hpp"

namespace tropism {

class FipaInbox : public std::enable_shared_from_this<FipaInbox> {
  Exchange& exchange_;
  FipaNames names_;
  FipaTroubles troubles_;

 public:
  FipaInbox(Exchange& exchange, const FipaSettings& settings);

  void take(const HttpRequest& request, const HttpResponder& respond);
  /// Null for a party that has no address.
  FipaOutbox* outbox_of(std::uint32_t party);

  std::map<std::uint32_t, std::unique_ptr<FipaOutbox>> outboxes;

 private:
  class Post;

  void take_failure(std::uint32_t party, wire::Message failure, const std::string& lost, const HttpResponder& respond);
  void submit(const std::shared_ptr<Post>& post, const wire::Message& message, bool may_retry);
  void answer(Post& post, const wire::Message& heading, const Receipt& receipt);
};

}  // namespace tropism
