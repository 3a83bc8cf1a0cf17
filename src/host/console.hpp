#pragma once

#include <functional>
#include <string>

#include "engine/runtime/system.hpp"

namespace tropism {

/// Text that is held back until what it tells of is on disk.
struct Output {
  std::string results;
  std::string diagnostics;
  /// Whatever else had to wait, such as the word to outside parties. May be empty.
  std::function<void()> sequel{};
};

/// Where a run's transcript goes.
class Console {
 public:
  /// Adds the event to `pending`, if it is to be shown.
  virtual void show(const Event& event) = 0;
  /// Lets text out, from whichever thread has just committed it. False if nobody is reading any more.
  virtual bool release(const Output& output) = 0;
  /// One line about an outside party, at once and from any thread.
  virtual void report(std::string_view /*line*/) {}
  /// Called several times a second during a long run.
  virtual void progress(const World& /*world*/) {}

  Output pending;
  bool wants_messages = true;

 protected:
  ~Console() = default;
};

}  // namespace tropism
