#pragma once

#include "engine/runtime/intention.hpp"
#include "engine/runtime/postscript.hpp"

namespace tropism {

/// Anything that `read_one` can read.
struct Mail : Pooled {
  /// Snapshots hold these values.
  enum class Kind : std::uint8_t { message, timeout, broken, waited, admitted };

  explicit Mail(Kind its_kind) : kind(its_kind) {}

  Mail* next = nullptr;
  Kind kind;
  bool opens = false;
  /// The sender's side had timed out, or seen a crossing.
  bool overtaken = false;
  /// The thread's number among the initiator's, and how many of its messages the sender had read.
  std::uint32_t thread = 0;
  std::uint32_t read = 0;
  /// A message's seq, or a timer's serial.
  std::uint64_t serial = 0;
  Agent* sender = nullptr;
  Agent* receiver = nullptr;  // null if it did not exist when this was sent
  Term receiver_name;
  Agent* initiator = nullptr;
  std::uint64_t number = 0;
  const Protocol* protocol = nullptr;
  Term performative;
  Term content;
  Postscript postscript;
  Ref<Intention> wait;

  /// The key of its conversation.
  [[nodiscard]] std::uint64_t conversation() const;
};

/// First in, first out.
class Mailbox {
 public:
  Mailbox() = default;
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;
  ~Mailbox() {
    while (pop()) {
    }
  }

  [[nodiscard]] bool empty() const { return first_ == nullptr; }
  [[nodiscard]] const Mail* first() const { return first_; }

  void push(std::unique_ptr<Mail> mail) {
    mail->next = nullptr;
    (first_ == nullptr ? first_ : last_->next) = mail.get();
    last_ = mail.release();
  }

  std::unique_ptr<Mail> pop() {
    return std::unique_ptr<Mail>(first_ == nullptr ? nullptr : std::exchange(first_, first_->next));
  }

 private:
  Mail* first_ = nullptr;
  Mail* last_ = nullptr;
};

}  // namespace tropism
