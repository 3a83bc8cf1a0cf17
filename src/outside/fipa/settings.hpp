// Who and where the parties on FIPA platforms are.
#pragma once

#include <map>

#include "outside/http/client.hpp"

namespace tropism {

struct FipaParty {
  /// The only place to which its messages are ever posted.
  std::optional<HttpUrl> url{};
  /// With or without `@platform`. By default, the agent's own.
  std::string name{};
  /// Of the conversations that our agents open with it.
  std::string ontology{};
};

struct FipaSettings {
  /// By their names in the program: all that may speak at `/acc`.
  std::map<std::string, FipaParty> parties{};
  /// Where other platforms reach us. Empty if they cannot.
  std::string address{};
};

}  // namespace tropism
