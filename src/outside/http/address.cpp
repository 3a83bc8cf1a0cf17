#include "outside/http/address.hpp"

#include <boost/url/authority_view.hpp>

namespace tropism {

std::optional<Address> Address::read(std::string_view text) {
  // Boost 1.81 refuses a name that begins as an IPv4 address does, such as `10.0.0.1.example`.
  const std::string prefix = text.starts_with('[') ? "" : "a";
  const std::string prefixed = prefix + std::string(text);
  const auto parts = boost::urls::parse_authority(prefixed);
  if (!parts || parts->has_userinfo() || parts->encoded_host().size() == prefix.size() || text.ends_with(':'))
    return std::nullopt;
  return Address{std::string(parts->encoded_host_address().substr(prefix.size())), std::string(parts->port())};
}

}  // namespace tropism
