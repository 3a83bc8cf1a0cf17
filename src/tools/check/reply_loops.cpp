// `reply` lines under which somebody always owes another reply.
#include <map>

#include "tools/check/checks.hpp"

namespace tropism::check {
namespace {

void check_acl(Review& review, const ast::Acl& acl) {
  std::map<std::string, std::vector<std::string>> answers;
  std::map<std::string, std::vector<std::string>> questions;
  for (const auto& [performative, allowed] : acl.replies) {
    for (const ast::Name& answer : allowed) {
      answers[performative.text].push_back(answer.text);
      questions[answer.text].push_back(performative.text);
    }
  }
  const auto spread = [](const std::string& from, auto& links, std::set<std::string>& seen) {
    for (std::vector pending{from}; !pending.empty();) {
      const std::string name = std::move(pending.back());
      pending.pop_back();
      if (seen.insert(name).second) pending.insert(pending.end(), links[name].begin(), links[name].end());
    }
  };
  // `null` is an end, and so may be any performative that has no line here.
  std::set<std::string> settled;
  for (const ast::Reply& reply : acl.replies) {
    for (const ast::Name& answer : reply.answers) {
      if (!answers.contains(answer.text)) spread(answer.text, questions, settled);
    }
  }
  for (const auto& [performative, allowed] : acl.replies) {
    if (settled.contains(performative.text)) continue;
    spread(performative.text, answers, settled);
    review.warnings.warning("endless-state", performative.span,
                            fmt::format("no end can be reached after `{}`", performative.text),
                            "every reply demands another; add `| null` where the parties may stop");
  }
}

}  // namespace

void check_reply_loops(Review& review) {
  for (const ast::File& file : review.files) {
    for (const ast::Acl& acl : file.acls) check_acl(review, acl);
  }
}

}  // namespace tropism::check
