#include "language/compile/imported_facts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/errors.hpp"
#include "base/unicode.hpp"
#include "language/compile/rule_compiler.hpp"
#include "language/syntax/csv.hpp"
#include "language/syntax/excerpt.hpp"
#include "language/syntax/mistake.hpp"

namespace tropism {
namespace {

/// Takes one of the signs off the front.
bool take_sign(std::string_view& text, std::string_view signs) {
  if (text.empty() || signs.find(text.front()) == std::string_view::npos) return false;
  text.remove_prefix(1);
  return true;
}

std::size_t take_digits(std::string_view& text) {
  const std::size_t count = std::min(text.find_first_not_of("0123456789"), text.size());
  text.remove_prefix(count);
  return count;
}

bool is_json_number(std::string_view text) {
  take_sign(text, "-");
  if (!take_sign(text, "0") && take_digits(text) == 0) return false;
  if (take_sign(text, ".") && take_digits(text) == 0) return false;
  if (take_sign(text, "eE")) {
    take_sign(text, "+-");
    if (take_digits(text) == 0) return false;
  }
  return text.empty();
}

Term number_in_cell(Terms& terms, std::string_view cell, Span row) {
  std::int64_t integer = 0;
  double real = 0;
  const bool is_whole = cell.find_first_of(".eE") == std::string_view::npos;
  if ((is_whole ? std::from_chars(cell.begin(), cell.end(), integer) : std::from_chars(cell.begin(), cell.end(), real))
          .ec == std::errc{})
    return is_whole ? terms.integer(integer) : terms.real(real);
  throw syntax::Mistake(row, fmt::format("the number {} is out of range", syntax::cited(cell)),
                        "integers have 64 bits, and reals are doubles; if it is a name, put a letter before it");
}

Term term_of_cell(Terms& terms, const std::string& cell, Span row) {
  if (is_json_number(cell)) return number_in_cell(terms, cell, row);
  if (std::ranges::all_of(cell, [](unsigned char byte) { return byte < 0x80; })) return terms.atom(cell);
  if (const std::optional<std::string> normal = syntax::normalised(cell)) return terms.atom(*normal);
  throw syntax::Mistake(
      row, fmt::format("a cell has more than {} combining marks in a row", syntax::max_combining_marks), "delete them");
}

const Symbol* predicate_for(Terms& terms, const ast::Name& name, std::size_t width) {
  if (width > max_arity) {
    throw syntax::Mistake(name.span, fmt::format("this file has more than {} columns", max_arity),
                          "a fact has one argument for each; split the file");
  }
  const Symbol* predicate = terms.symbol(name.text, static_cast<std::uint32_t>(width));
  const ast::Expr fact{
      .form = ast::Form::compound, .span = {}, .text = name.text, .args = std::vector<ast::Expr>(width)};
  if (predicate->sense != Sense::plain || RuleCompiler::is_builtin(fact)) {
    throw syntax::Mistake(name.span, fmt::format("`{}/{}` is built in, and cannot name the rows", name.text, width),
                          "choose another name");
  }
  return predicate;
}

ImportedFacts facts_of_sheet(Terms& terms, const Sources& sources, std::uint32_t file, const ast::Name& predicate,
                             Diagnostics& diagnostics) try {
  const std::optional<Sheet> sheet = read_csv(sources, file, diagnostics);
  if (!sheet) return {};
  ImportedFacts imported{predicate_for(terms, predicate, sheet->width), {}, sheet->rows};
  imported.facts.reserve(sheet->rows.size());
  std::vector<Term> args(sheet->width);
  auto cell = sheet->cells.begin();
  for (const Span row : sheet->rows) {
    for (Term& arg : args) arg = term_of_cell(terms, *cell++, row);
    try {
      imported.facts.push_back(terms.compound(imported.predicate, args.data()));
    } catch (const LimitError& error) {
      throw syntax::Mistake(row, error.what(), "make the row shorter");
    }
  }
  return imported;
} catch (const syntax::Mistake& mistake) {
  diagnostics.error(mistake.diagnostic.span, mistake.diagnostic.message, mistake.diagnostic.hint);
  return {};
}

}  // namespace

std::vector<const ast::Item*> imports_in(const ast::File& file) {
  std::vector<const ast::Item*> imports;
  const auto scan = [&](const ast::Body& body) {
    for (const ast::Item& item : body.items) {
      if (item.kind == ast::ItemKind::import) imports.push_back(&item);
    }
  };
  for (const ast::Plan& plan : file.plans) scan(plan.body);
  for (const ast::Agent& agent : file.agents) scan(agent.body);
  return imports;
}

std::string sheet_of(const Program& program, const ast::Item& import) {
  const std::filesystem::path importer(program.text.files.at(import.span.file).name);
  return (importer.parent_path() / import.parts[0].text).string();
}

void import_facts(const Parsed& parsed, Program& program, Diagnostics& diagnostics) {
  std::map<std::string_view, std::uint32_t> sheets;
  for (std::uint32_t number = 0; number < program.text.files.size(); ++number) {
    if (const SourceFile& file = program.text.files[number]; file.is_sheet) sheets[file.name] = number;
  }
  for (const ast::File& file : parsed.files) {
    for (const ast::Item* import : imports_in(file)) {
      const std::string name = sheet_of(program, *import);
      const auto [place, is_new] = program.imports.try_emplace({name, import->name.text});
      if (const auto sheet = sheets.find(name); sheet == sheets.end()) {
        diagnostics.error(import->parts[0].span, "this file is not among the program's", "run it from its source");
      } else if (is_new) {
        place->second = facts_of_sheet(program.terms, program.sources, sheet->second, import->name, diagnostics);
      }
    }
  }
}

const ImportedFacts& imported_by(const Program& program, const ast::Item& import) {
  return program.imports.at({sheet_of(program, import), import.name.text});
}

}  // namespace tropism
