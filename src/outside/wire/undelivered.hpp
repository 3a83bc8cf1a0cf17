// The `failure` by which a platform's AMS says that it could not deliver a message.
#pragma once

#include "outside/wire/message.hpp"

namespace tropism::wire {

bool is_failure_of_ams(const Message& message);

/// The agent that the AMS could not reach. Empty for any other message.
std::string lost_receiver(const Message& message);

}  // namespace tropism::wire
