#include "record/letter.hpp"

#include "support/catch.hpp"

namespace tropism {
namespace {

TEST_CASE("a stored letter is read and written without loss", "[record]") {
  const auto [kind, line] = GENERATE(table<Letter::Kind, std::string>({
      {Letter::Kind::incoming,
       R"j({"event":"sent","time":5,"seq":2,"conversation":"a:1","protocol":"p","sender":"a","receiver":"me",)j"
       R"j("performative":"request","content":"\"x\"","state":"s","in_reply_to":"me:1","allowed":["agree","cancel"],)j"
       R"j("forms":["agree(X)"],"status":"open","deadline":9,"cursor":3})j"},
      {Letter::Kind::other,
       R"j({"event":"late","time":5,"agent":"me","conversation":"a:1","sender":"me","receiver":"a",)j"
       R"j("performative":"agree","content":"x","reason":"over","allowed":[],"envelope":"(agree)","cursor":3})j"},
      {Letter::Kind::other,
       R"j({"event":"broken","time":5,"agent":"me","conversation":"a:1","peer":"a","state":"broken",)j"
       R"j("reason":"gone","allowed":["cancel"],"status":"failed","cursor":3})j"},
  }));
  const Letter letter({.number = 3, .kind = kind, .conversation = "a:1", .line = line});
  CHECK(letter_json(letter, {}) == line);
  CHECK(letter.peer() == "a");
  CHECK(letter.awaits_reply() == (kind == Letter::Kind::incoming));
}

}  // namespace
}  // namespace tropism
