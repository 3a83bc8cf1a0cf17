#pragma once

#include <csignal>

#include "outside/wire/string_encoding.hpp"
#include "support/catch.hpp"
#include "support/http.hpp"
#include "support/mock_platform.hpp"
#include "support/process.hpp"

namespace tropism::test {

/// A run, and the platform of its party `far`.
class Platforms {
 public:
  explicit Platforms(std::string_view program) { folder.write("main.mas", program); }

  void start(Arguments arguments = {"run", "main.mas"}) {
    arguments.insert(arguments.end(), {"--format", "jsonl", "--listen", "0", "--attach", "far=" + far.url()});
    run = std::make_unique<Process>(arguments, folder.path());
    caller = std::make_unique<Caller>(port_of(*run));
  }

  /// It adds the sender, unless the text has one.
  [[nodiscard]] int post(const std::string& text) const {
    wire::Message message = wire::read_message(text, wire::Syntax::fipa).message;
    if (message.sender.name.empty()) message.sender.name = "Far@there";
    const wire::Packed packed = wire::pack(message, 0);
    caller->headers["Content-Type"] = packed.content_type;
    return caller->post(packed.body, "/acc").status;
  }
  void say(const std::string& text) const { REQUIRE(post(text) == 200); }
  void reply(const wire::Message& to, const std::string& text) const {
    say('(' + text + " :receiver " + to.sender.name + " :conversation-id " + to.conversation + " :in-reply-to " +
        to.reply_with + ')');
  }

  wire::Message hear() {
    std::optional<wire::Message> message;
    REQUIRE(run->wait_until([&] { return message || (message = far.take()); }));
    return *message;
  }
  /// Past what a crash has made it send twice.
  wire::Message hear(std::string_view performative) {
    wire::Message message = hear();
    while (message.performative != performative) message = hear();
    return message;
  }

  [[nodiscard]] Outcome stop(int signal = SIGINT) const {
    run->signal(signal);
    return run->wait();
  }
  [[nodiscard]] bool prints(const std::string& text) const {
    return run->wait_until([&] { return run->out().find(text) != std::string::npos; });
  }

  TemporaryFolder folder;
  MockPlatform far;
  std::unique_ptr<Process> run;
  std::unique_ptr<Caller> caller;
};

}  // namespace tropism::test
