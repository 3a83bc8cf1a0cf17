// The grammar of declarations.
#include <utility>

#include "language/syntax/grammar.hpp"

namespace tropism::syntax {
namespace grammar {

/// Any number of items, and the `}` after them. An item with a mistake is reported and skipped.
template <class Item>
struct Items : x3::parser<Items<Item>> {
  using attribute_type = x3::unused_type;

  constexpr Items(Place in, const Item& each) : place(in), item(each) {}

  bool parse(Iterator& first, Iterator /*last*/, const Context& context, x3::unused_type, x3::unused_type) const {
    auto& reader = x3::get<Reader>(context);
    const auto& brace = first->previous();
    while (reader.recovery.has_item(place, brace, first)) {
      const auto& start = *first;
      reader.file.start(start);
      const auto* stopped = attempt(item, place, start, first, reader);
      if (stopped != nullptr) first = &Recovery::skip_item(place, start, *stopped);
    }
    return true;
  }

  Place place;
  Item item;
};

/// `heading { items }`, after its keyword. A mistake in the heading does not hide those in the items.
template <class Heading, class Item>
struct Block : x3::parser<Block<Heading, Item>> {
  using attribute_type = x3::unused_type;

  constexpr Block(Place inside, Heading before, const Item& each) : heading(std::move(before)), items(inside, each) {}

  bool parse(Iterator& first, Iterator last, const Context& context, x3::unused_type, x3::unused_type) const {
    const auto& keyword = first->previous();
    const auto outside = items.place == Place::protocol ? Place::acl : Place::file;
    if (const auto* stopped = attempt(heading > "{"_t, outside, keyword, first, x3::get<Reader>(context))) {
      first = Recovery::skip_heading(items.place, *stopped);
      if (first == nullptr) {
        first = &Recovery::skip_item(outside, keyword, *stopped);
        return true;
      }
    }
    return items.parse(first, last, context, x3::unused, x3::unused);
  }

  Heading heading;
  Items<Item> items;
};

struct ClassParser : x3::parser<ClassParser> {
  using attribute_type = x3::unused_type;

  static bool parse(Iterator& first, Iterator /*last*/, const Context& context, x3::unused_type, x3::unused_type) {
    if (!first->is_word("class") && !first->is_word("interface") && !first->is_word("main")) return false;
    read_class(x3::get<Reader>(context), first);
    return true;
  }
};

using ast::ItemKind;
using ast::Mover;

template <Mover mover>
constexpr auto moved_by = build<&FileBuilder::arc_acts, mover>;
template <ItemKind kind>
constexpr auto item = build<&FileBuilder::item, kind>;
constexpr auto keep = build<&FileBuilder::name>;

constexpr x3::rule<struct DeclarationId> declaration = "a declaration";
constexpr x3::rule<struct AclItemId> acl_item = "`performative`, `reply`, `feasible` or `protocol`";
constexpr x3::rule<struct ProtocolItemId> protocol_item = "an arc, `succeeds at` or `fails at`";
constexpr x3::rule<struct MoveId> move = "`initiator`, `participant` or `after`";
constexpr x3::rule<struct BodyItemId> body_item = "a fact or a rule";
constexpr x3::rule<struct NamesId> names = wanted::name;
constexpr x3::rule<struct RangesId> ranges = "a variable";

constexpr auto name = token(is_name, wanted::name);
constexpr auto keyword = &token(introduces);
constexpr auto stop = "."_t;
constexpr auto path = token(Kind::string, "a path in double quotes");

// clang-format off
constexpr auto names_def = name[keep] >> *(","_t > name[keep]);

// Plans and agents.

constexpr auto rule_item =
      ("trigger"_t > name > ":"_t > formula > stop)                                              [item<ItemKind::trigger>]
    | ("tropism"_t > name > ":"_t > "["_t > element > ","_t > element > "]"_t > formula > stop) [item<ItemKind::tropism>]
    | ("action"_t > callable > ":"_t > formula > stop)                                           [item<ItemKind::action>]
    | ("import"_t > path[text<ast::Form::string>] > "as"_t > name > stop)                        [item<ItemKind::import>];

constexpr auto after_formula =
      (":-"_t > formula > stop) [item<ItemKind::knowledge>]
    | x3::expect[stop]          [item<ItemKind::statement>];

constexpr auto common_rule =
    (&token(marks_common) >> ("common"_t > formula > -(":-"_t > formula) > stop))[build<&FileBuilder::common_rule>];

constexpr auto body_item_def = (keyword >> rule_item) | common_rule | (formula >> after_formula);

constexpr auto parent = token(is_type_name, wanted::name)[keep];
constexpr auto parents = -("extends"_t > parent > *(","_t > parent))[build<&FileBuilder::parents>];
constexpr auto speaks = -("speaks"_t > names)[build<&FileBuilder::speaks>];
constexpr auto inhabits = -("inhabits"_t > name)[build<&FileBuilder::inhabits>];
constexpr auto one_range =
    (token(Kind::variable, "a variable")[keep] > "in"_t > sum > -(".."_t > sum))[build<&FileBuilder::range>];
constexpr auto range = -("for"_t > ranges);
constexpr auto ranges_def = one_range >> *(","_t > one_range);

constexpr auto plan_heading = name[build<&FileBuilder::plan_name>] >> parents >> speaks >> inhabits;
constexpr auto agent_heading = sum[build<&FileBuilder::agent_name>] >> range >> parents >> speaks >> inhabits;
constexpr auto environment_heading = name[text<ast::Form::atom>][build<&FileBuilder::agent_name>] >> parents;

// Protocols.

constexpr auto acts = callable >> *("|"_t > callable);

constexpr auto move_def =
      ("initiator"_t > acts)   [moved_by<Mover::initiator>]
    | ("participant"_t > acts) [moved_by<Mover::participant>]
    | ("after"_t > sum)        [moved_by<Mover::timeout>];

constexpr auto states = (callable > *(","_t > callable) > "->"_t > callable)[build<&FileBuilder::arc_states>];

constexpr auto protocol_item_def =
      (keyword >> ("succeeds"_t > "at"_t > names > stop))   [build<&FileBuilder::end_states, true>]
    | (keyword >> ("fails"_t > "at"_t > names > stop))      [build<&FileBuilder::end_states, false>]
    | (states > ":"_t > move > -("if"_t > formula) > stop)  [build<&FileBuilder::end_arc>];

constexpr auto exclusive = -"exclusive"_t[build<&FileBuilder::exclusive>];
constexpr auto protocol_heading =
    (name[keep] >> exclusive >> -("extends"_t > name[keep]) >> exclusive)[build<&FileBuilder::protocol_heading>];

// ACLs.

constexpr auto answers = name[keep] >> *("|"_t > name[keep]);

constexpr auto acl_item_def =
      ("performative"_t > names > ":"_t > name[keep] > stop) [build<&FileBuilder::performatives>]
    | ("reply"_t > name[keep] > "->"_t > answers > stop)     [build<&FileBuilder::reply>]
    | ("penalty"_t > name[keep] > "="_t > formula > stop)    [build<&FileBuilder::penalty>]
    | ("treat"_t > names > "as"_t > name[keep] > stop)       [build<&FileBuilder::treatments>]
    | ("feasible"_t > element > ":"_t > formula > stop)      [build<&FileBuilder::precondition>]
    | ("protocol"_t[build<&FileBuilder::begin_protocol>] >> Block(Place::protocol, protocol_heading, protocol_item));

constexpr auto acl_heading = (name[keep] >> -("extends"_t > names))[build<&FileBuilder::acl_heading>];

// Files.

constexpr auto claim =
    (name[build<&FileBuilder::property_name>] > range > ":"_t > formula > stop)[build<&FileBuilder::end_property>];

constexpr auto declaration_def =
      ("import"_t > path[keep] > stop)                  [build<&FileBuilder::import>]
    | ("use"_t > "commitments"_t > stop)                [build<&FileBuilder::use_commitments>]
    | ("param"_t > name[keep] > "="_t > formula > stop) [build<&FileBuilder::parameter>]
    | ("expect"_t > sum > ":"_t > formula > stop)       [build<&FileBuilder::expectation>]
    | ("external"_t[build<&FileBuilder::begin_external>] > sum[build<&FileBuilder::agent_name>] > range
         > "speaks"_t > names > stop)                   [build<&FileBuilder::speaks>]
    | ("property"_t[build<&FileBuilder::begin_property, false>] > claim)
    | ("fairness"_t[build<&FileBuilder::begin_property, true>] > claim)
    | ("acl"_t[build<&FileBuilder::begin_acl>] >> Block(Place::acl, acl_heading, acl_item))
    | ("plan"_t[build<&FileBuilder::begin_plan>] >> Block(Place::body, plan_heading, body_item))
    | ("agent"_t[build<&FileBuilder::begin_agent>] >> Block(Place::body, agent_heading, body_item))
    | ("environment"_t[build<&FileBuilder::begin_environment>] >> Block(Place::body, environment_heading, body_item))
    | ClassParser();
// clang-format on

BOOST_SPIRIT_DEFINE(declaration, acl_item, protocol_item, move, body_item, names, ranges)

}  // namespace grammar

void read_file(Reader& reader) {
  namespace x3 = grammar::x3;
  const auto* first = reader.begin();
  x3::parse(first, reader.end(), x3::with<Reader>(reader)[grammar::Items(Place::file, grammar::declaration)]);
}

}  // namespace tropism::syntax
