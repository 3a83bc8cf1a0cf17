// Programs whose length is set by their parameter `n`.
#pragma once

namespace tropism::test {

/// Three clients and a server: 9 messages for each `n`, and minds that stay small.
extern const char* const requests;
/// One contract net after another, with timeouts and waits.
extern const char* const auctions;
/// Paused actions, spawning, stopping, violations and rule errors, in a mind that grows. Its exit status is 1.
extern const char* const workshop;

/// An `n` that no test waits for.
constexpr int endless = 1'000'000'000;

}  // namespace tropism::test
