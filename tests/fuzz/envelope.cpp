// A whole post of FIPA's HTTP transport, as a server gets it and as a log holds it.
#include "outside/wire/envelope.hpp"

#include "fuzz/properties.hpp"
#include "fuzz/seeds.hpp"
#include "outside/wire/tokens.hpp"

namespace tropism::fuzz {
namespace {

void run(std::string_view input) {
  if (input.starts_with("POST ")) check_log(input, wire::LogForm::unknown);
  wire::Message message;
  try {
    message = wire::unpack(input.substr(0, input.find("\r\n\r\n")), input).message;
  } catch (const wire::Malformed& mistake) {
    return expect(mistake.offset <= input.size(), mistake.what());
  }
  message.parameters.clear();
  const auto [content_type, body] = wire::pack(message, 0);
  const wire::Unpacked again = wire::unpack(content_type, body);
  expect(again.message.content == message.content && again.intended.size() == message.receivers.size(), body);
}

Seeds seeds() {
  Seeds all;
  for (wire::Message& message : sample_messages(wire::Syntax::fipa)) {
    message.sender.addresses = {"http://example.org/acc"};
    const auto [content_type, body] = wire::pack(message, 0);
    all.push_back("POST /acc HTTP/1.1\r\nContent-Type: " + content_type);
    (all.back() += "\r\n\r\n") += body;
  }
  return all;
}

}  // namespace

const Target envelope_target{"envelope", run, seeds, "messages", 2048};

}  // namespace tropism::fuzz
