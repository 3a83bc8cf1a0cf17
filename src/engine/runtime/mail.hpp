#pragma once

#include "engine/runtime/header.hpp"
#include "engine/runtime/intention.hpp"

namespace tropism {

struct MailFields {
  Agent* sender = nullptr;
  Agent* receiver = nullptr;  // null if it did not exist when this was sent
  Term receiver_name;
  Agent* initiator = nullptr;
  const Protocol* protocol = nullptr;
  Ref<Intention> wait;
};

/// Anything that `read_one` can read.
struct Mail : Pooled, Header, MailFields {
  explicit Mail(const Header& header) : Header(header) {}
  explicit Mail(Kind its_kind) { kind = its_kind; }

  Mail* next = nullptr;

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
  Mail* first() { return first_; }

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
