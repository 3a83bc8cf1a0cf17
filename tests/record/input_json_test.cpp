#include "record/input_json.hpp"

#include "support/catch.hpp"

namespace tropism {
namespace {

TEST_CASE("each kind of input keeps the form that stored runs hold", "[record]") {
  const auto [given, stored] = GENERATE(table<Input, std::string>({
      {input::Say{"a", "inform", "b", "x", "a:1", "p", "7", "(\"e\")", "", true, true, true, true, -5},
       R"j("say","agent":"a","performative":"inform","receiver":"b","content":"x","conversation":"a:1","protocol":"p",)j"
       R"j("id":"7","envelope":"\"(\\\"e\\\")\"","is_text":true,"known":true,"crossed":true,"at_once":true,"reply_by":-5)j"},
      {input::Leave{"a"}, R"("leave","agent":"a")"},
      {input::Join{"a"}, R"("join","agent":"a")"},
      {input::Undelivered{"a", "b", "b:1", true},
       R"("undelivered","agent":"a","receiver":"b","conversation":"b:1","known":true)"},
      {input::Finish{}, R"("finish")"},
      {input::Change{input::Change::Kind::forget, "a", "x"}, R"("forget","agent":"a","content":"x")"},
      {input::Result{true, "a", 3, "go", "[x]"}, R"("succeed","agent":"a","content":"[x]","id":"3","envelope":"go")"},
      {input::Result{false, "a", 3, "go", "[x]", "", "oops"},
       R"("fail","agent":"a","content":"oops","id":"3","envelope":"go","is_text":true)"},
      {input::Result{false, "a", 3, "go", "", "shut"},
       R"("fail","agent":"a","id":"3","envelope":"go","outcome":"shut")"},
      {input::Answer{"a", "q", "[q]"}, R"("answer","agent":"a","content":"[q]","id":"q")"},
      {input::Choice{"a", 2}, R"("choice","agent":"a","content":"2")"},
      {input::Choice{"a", 0, "oops"}, R"("choice","agent":"a","content":"oops","is_text":true)"},
      {input::Unprompted{}, R"("unprompted")"},
      {input::Step{"a"}, R"("step","agent":"a")"},
      {input::Step{"a", 0, true}, R"("step","agent":"a","content":"0","at_once":true)"},
  }));
  const std::string json = R"([{"kind":)" + stored + R"(},{"kind":"finish"}])";
  CHECK(inputs_json({given, input::Finish{}}) == json);
  CHECK(inputs_json(read_inputs(json)) == json);
}

TEST_CASE("an input of an unknown kind is refused", "[record]") {
  CHECK_THROWS_WITH(read_inputs(R"([{"kind":"shout"}])"), "an unknown kind of input");
}

}  // namespace
}  // namespace tropism
