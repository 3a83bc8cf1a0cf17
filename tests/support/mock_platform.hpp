// The receiving side of a FIPA platform, on loopback. It keeps what is posted to it.
#pragma once

#include <atomic>
#include <mutex>

#include "outside/http/server.hpp"
#include "outside/wire/envelope.hpp"

namespace tropism::test {

class MockPlatform {
 public:
  MockPlatform() {
    server_.route("/acc", [this](const HttpRequest& request, const HttpResponder& respond) {
      const unsigned answer = status;
      const std::scoped_lock lock(mutex_);
      ++posts;
      if (answer == 200) messages_.push_back(wire::unpack(request.header("content-type"), request.body).message);
      respond({.status = answer, .body = std::string(answer_bytes, 'x')});
    });
    link_ = server_.start();
  }

  [[nodiscard]] std::string url() const { return server_.url() + "/acc"; }
  std::optional<wire::Message> take() {
    const std::scoped_lock lock(mutex_);
    return taken_ < messages_.size() ? std::optional(messages_[taken_++]) : std::nullopt;
  }

  std::atomic<unsigned> status = 200;
  std::atomic<std::size_t> answer_bytes = 0;
  std::atomic<int> posts = 0;

 private:
  std::mutex mutex_;
  std::vector<wire::Message> messages_;
  std::size_t taken_ = 0;
  HttpServer server_{{}};
  std::unique_ptr<OutsideLink> link_;
};

}  // namespace tropism::test
