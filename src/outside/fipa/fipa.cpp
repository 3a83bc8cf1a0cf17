#include "outside/fipa/fipa.hpp"

#include "outside/fipa/inbox.hpp"

namespace tropism {
namespace {

class FipaLink final : public OutsideLink {
 public:
  explicit FipaLink(std::shared_ptr<FipaInbox> inbox) : inbox_(std::move(inbox)) {}
  ~FipaLink() override { close(); }

  void close() override {
    for (const auto& [party, outbox] : inbox_->outboxes) outbox->begin_closing();
    for (const auto& [party, outbox] : inbox_->outboxes) outbox->join();
  }

 private:
  std::shared_ptr<FipaInbox> inbox_;
};

}  // namespace

std::unique_ptr<OutsideLink> attach_fipa(Exchange& exchange, const FipaSettings& settings, const HttpServer* server) {
  const auto inbox = std::make_shared<FipaInbox>(exchange, settings);
  exchange.subscribe([inbox](std::uint32_t party) {
    if (FipaOutbox* outbox = inbox->outbox_of(party)) outbox->wake();
  });
  if (server != nullptr) {
    server->route("/acc",
                  [inbox](const HttpRequest& request, const HttpResponder& respond) { inbox->take(request, respond); });
  }
  return std::make_unique<FipaLink>(inbox);
}

}  // namespace tropism
