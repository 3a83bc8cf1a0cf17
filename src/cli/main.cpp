// The command line's spelling, and the exit status of each kind of failure.
#include <fmt/core.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <csignal>
#include <iostream>
#include <span>
#include <sstream>

#include "base/text.hpp"
#include "base/unicode.hpp"
#include "cli/joining.hpp"
#include "cli/terminal.hpp"
#include "language/syntax/encoding.hpp"
#include "outside/console/names.hpp"
#include "store/sqlite.hpp"

namespace tropism::cli {
namespace {

using Command = Exit (*)(const Options&);

/// The help shows the choices as the option's type.
CLI::Validator one_of(const std::vector<std::string>& names) { return CLI::IsMember(names).description(""); }

/// People also type `name = term`.
std::string setting_of(const std::string& typed) {
  const std::size_t equals = std::min(typed.find('='), typed.size());
  const std::string name = boost::trim_copy(typed.substr(0, equals));
  if (const auto why = syntax::explain_not_plain(name)) throw InputError(fmt::format("--set {}: {}", name, *why));
  return syntax::normalised(name).value_or(name) + typed.substr(equals);
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "tropism " TROPISM_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer(R"(Examples:
  tropism run examples/fipa_request.mas    run a system, print its dialogue and store it
  tropism conversations --open             what the newest run left open
  tropism replay runs/shop-1.db buyer:1    one conversation of a stored run
  tropism run --help                       the options of one command

Exit status:
  0  all is well; a stop by Ctrl-C or --max-rounds is no fault
  1  a violation, an insincere act, a rule error, an unmet expect, a deadlock, a difference,
     a failed test or a refutation
  2  bad usage or input
  3  the store or the network failed, the output could not be written, or the run outgrew
     its memory or disk
  4  inconclusive: verify hit a bound, or prove left a condition unknown)");
    add_run();
    add_check();
    add_show();
    add_test();
    add_verify();
    add_prove();
    add_conversations();
    add_replay();
    add_view();
    add_questions();
    add_prune();
    add_convert();
    add_audit();
  }

  Exit run(int count, char** words) {
    // CLI11 takes them last first.
    std::vector<std::string> rest(std::reverse_iterator(words + count), std::reverse_iterator(words + 1));
    if (!rest.empty() && rest.back() == "help") {
      rest.pop_back();
      rest.insert(rest.begin(), "--help");
    }
    try {
      app_.parse(std::move(rest));
    } catch (const CLI::ParseError& error) {
      std::ostringstream complaint;
      const int status = app_.exit(error, std::cout, complaint);
      if (status != 0) complaint << advice(std::span(words, static_cast<std::size_t>(count)).subspan(1));
      write_diagnostics(hiding_secrets(complaint.str()));
      return status == 0 ? all_well : bad_input;
    }
    if (command_ != nullptr) return command_(options_);
    write_diagnostics(app_.help());
    return bad_input;
  }

 private:
  /// For a command line that was refused.
  [[nodiscard]] std::string advice(std::span<char*> words) const {
    for (const std::string_view word : words) {
      if (const auto why = syntax::explain_stray(word)) return fmt::format("hint: {}\n", *why);
    }
    if (words.empty() || !app_.get_subcommands().empty()) return {};
    std::vector<std::string> commands;
    for (const CLI::App* command : app_.get_subcommands({})) commands.push_back(command->get_name());
    const auto meant = nearest(words.front(), commands);
    return meant ? fmt::format("hint: did you mean `tropism {}`?\n", *meant)
                 : "hint: a command comes first, as in `tropism run FILE`\n";
  }

  CLI::App& add(const std::string& name, Command command, const std::string& purpose, const std::string& examples) {
    return *app_.add_subcommand(name, purpose)->footer("Examples:\n" + examples)->callback([this, command] {
      command_ = command;
    });
  }

  void add_source(CLI::App& command) {
    command.add_option("FILE", options_.file, "The source file")->required();
    add_settings(command);
  }
  CLI::Option* add_settings(CLI::App& command) {
    const auto add_all = [this](const std::vector<std::string>& settings) {
      for (const std::string& typed : settings) {
        const std::string& setting = options_.settings.emplace_back(setting_of(typed));
        if (is_run_setting(setting_name(setting)))
          throw InputError(fmt::format("--set {0}: unknown parameter `{0}`", setting_name(setting)));
      }
    };
    return command.add_option_function<std::vector<std::string>>("--set", add_all, "Give a parameter another value")
        ->type_name("NAME=TERM")
        ->allow_extra_args(false);
  }
  void add_database(CLI::App& command) {
    command.add_option("DB", options_.database, "A stored run; by default the newest in runs/");
  }
  void add_more_databases(CLI::App& command) {
    command.add_option("MORE", options_.more_databases, "The databases of a cluster's other nodes, to merge");
  }
  CLI::Option* add_format(CLI::App& command) {
    const auto choose = [this](const std::string& name) {
      options_.format = name == "jsonl" ? Format::jsonl : Format::text;
    };
    return command.add_option_function<std::string>("--format", choose, "Text for people, or JSON Lines")
        ->check(one_of({"text", "jsonl"}))
        ->type_name("text|jsonl");
  }
  static CLI::Option* add_number(CLI::App& command, const std::string& name, std::optional<std::uint64_t>& number,
                                 const std::string& purpose) {
    return add_number(command, name, [&number](std::uint64_t value) { number = value; }, purpose);
  }
  static CLI::Option* add_number(CLI::App& command, const std::string& name,
                                 const std::function<void(const std::uint64_t&)>& set, const std::string& purpose) {
    // CLI11 would read 010 as octal, and a number too large as the largest.
    const auto is_whole = [](const std::string& text) {
      return std::string(whole_number(text) ? "" : "give a whole number, 0 or more");
    };
    const auto convert = [set](const std::string& text) { set(whole_number(text).value_or(0)); };
    return command.add_option_function<std::string>(name, convert, purpose)->check(is_whole)->type_name("N");
  }
  /// The seed travels with the settings, so a stored run keeps it.
  void add_seed(CLI::App& command) {
    const auto set = [this](std::uint64_t seed) { options_.settings.push_back(fmt::format("--seed={}", seed)); };
    add_number(command, "--seed", set, "Seed the random numbers; by default 0");
  }
  void add_store(CLI::App& command) {
    CLI::Option* database =
        command.add_option("--db", options_.database, "Store the run here, not in runs/NAME-N.db; never overwrites")
            ->type_name("PATH");
    command.add_flag("--no-db", options_.no_database, "Store nothing")->excludes(database);
  }
  CLI::Option* add_max_memory(CLI::App& command) {
    return add_number(command, "--max-memory", options_.max_memory,
                      "Stop at so much memory; by default 3/4 of what there is, and 0 is no limit")
        ->type_name("MB");
  }
  void add_output(CLI::App& command) {
    add_format(command);
    command.add_flag("-q,--quiet", options_.quiet, "Print no transcript");
    command.add_flag("--trace", options_.trace, "Show every step of every cycle, on stderr");
    add_number(command, "--max-rounds", options_.max_rounds, "Stop after so many more rounds; the run can be resumed");
    add_max_memory(command);
    add_number(command, "--max-disk", options_.max_disk, "The same for the store, and for a file that takes the output")
        ->type_name("MB");
  }
  void add_outside(CLI::App& command) {
    command
        .add_option("--attach", options_.attachments, "Where an external agent lives: a command, a URL or `console`")
        ->type_name("NAME=PLACE")
        ->allow_extra_args(false);
    const auto is_duration = [](const std::string& text) {
      return std::string(duration(text) ? "" : "give a duration with its unit, such as 500ms or 30s");
    };
    const auto set = [this](const std::string& text) { options_.idle_exit = duration(text); };
    command
        .add_option_function<std::string>("--idle-exit", set,
                                          "End a run with outside parties once it is quiet for so long")
        ->check(is_duration)
        ->type_name("DURATION");
    CLI::Option* listen =
        command
            .add_option("--listen", options_.listen, "Serve the unattached external agents over HTTP; port 0 is any")
            ->type_name("[ADDRESS:]PORT");
    command.add_option("--token-file", options_.token_file, "The tokens that callers need; by default $TROPISM_TOKEN")
        ->type_name("PATH")
        ->needs(listen);
    add_number(command, "--max-rate", options_.max_rate, "Refuse HTTP requests beyond so many a second")->needs(listen);
    command.add_option("--fipa-name", options_.fipa_names, "What a party is called on its FIPA platform")
        ->type_name("NAME=AGENT[@PLATFORM]")
        ->allow_extra_args(false);
    command.add_option("--fipa-ontology", options_.fipa_ontologies, "The :ontology of what is said to a party")
        ->type_name("NAME=ONTOLOGY")
        ->allow_extra_args(false);
    command
        .add_option("--fipa-address", options_.fipa_address, "Where FIPA platforms reach us, if not where we listen")
        ->type_name("URL")
        ->needs(listen);
  }

  /// A new run needs the first four together. A stored one has its own.
  void add_cluster(CLI::App& command, bool is_new) {
    const auto add = [&](const std::string& name, auto& value, const std::string& type, const std::string& purpose) {
      return command.add_option(name, value, purpose)->type_name(type)->group("Several machines");
    };
    CLI::Option* nats = add("--nats", options_.nats, "URL", "The NATS server through which the nodes talk");
    CLI::Option* cluster = add("--cluster", options_.cluster, "NAME", "The name that all the nodes share");
    CLI::Option* node = add("--node", options_.node, "NODE", "Which of them this is");
    CLI::Option* place = add("--place", options_.places, "PATTERN=NODE", "Where agents live; the first match counts");
    place->allow_extra_args(false);
    Server& files = options_.nats_files;
    CLI::Option* credentials = add("--nats-creds", files.credentials, "PATH", "A NATS user's .creds file");
    CLI::Option* authority =
        add("--nats-ca", files.authority, "PATH", "The authority that signed the server's certificate");
    CLI::Option* certificate = add("--nats-cert", files.certificate, "PATH", "This node's certificate");
    CLI::Option* key = add("--nats-key", files.key, "PATH", "The key to that")->needs(certificate);
    certificate->needs(key);
    if (!is_new) return;
    nats->needs(cluster, node, place);
    for (CLI::Option* option : {cluster, node, place, credentials, authority, certificate}) option->needs(nats);
  }

  void add_run() {
    CLI::App& run = add("run", cli::run, "Run a system, print its transcript and store it",
                        "  tropism run shop.mas\n  tropism run shop.mas --set buyers=100 --quiet --db big.db\n  "
                        "tropism run shop.mas --no-db --trace");
    add_source(run);
    add_seed(run);
    add_store(run);
    add_output(run);
    add_outside(run);
    add_cluster(run, true);

    CLI::App& resume = add("resume", cli::resume, "Go on from where a run stopped or died",
                           "  tropism resume\n  tropism resume runs/shop-1.db --quiet");
    add_database(resume);
    add_output(resume);
    add_outside(resume);
    add_cluster(resume, false);
  }

  void add_check() {
    CLI::App& check = add("check", cli::check, "Report a file's errors and warnings, and run nothing",
                          "  tropism check shop.mas\n  tropism check haggle.acl");
    add_source(check);
    add_format(check);
  }

  void add_show() {
    CLI::App& show = add("show", cli::show, "Show an ACL, a protocol, a plan or an agent, with all that it inherits",
                         "  tropism show shop.mas\n  tropism show shop.mas buyer\n  tropism show sacl\n  "
                         "tropism show fipa_request --format svg > request.svg");
    show.add_option("FILE", options_.file, "The source file; shipped names need none");
    show.add_option("NAME", options_.name, "A name, or ACL.PROTOCOL; by default, list what is declared");
    add_settings(show);
    static const std::map<std::string, View> views{
        {"text", View::text}, {"dot", View::dot}, {"mermaid", View::mermaid}, {"svg", View::svg}};
    const auto choose = [this](const std::string& name) { options_.view = views.at(name); };
    show.add_option_function<std::string>("--format", choose, "Text, or a protocol's diagram; SVG needs Graphviz")
        ->check(one_of({"text", "dot", "mermaid", "svg"}))
        ->type_name("text|dot|mermaid|svg");
  }

  void add_test() {
    CLI::App& test = add("test", cli::test, "Run systems for their expects, and store nothing",
                         "  tropism test examples/*.mas\n  tropism test shop.mas auction.mas --seed 7");
    test.add_option("PATH", options_.paths, "A system, or a folder to search for .mas files")->required();
    add_seed(test);
    add_max_memory(test);
    add_number(test, "--max-rounds", options_.max_rounds,
               fmt::format("Fail a system that needs more rounds; by default {}", usual_test_rounds));
    add_number(test, "--timeout", options_.timeout,
               fmt::format("Fail a system that needs more time; by default {}, and 0 is no limit", usual_test_seconds))
        ->type_name("SECONDS");
  }

  void add_verify() {
    CLI::App& verify =
        add("verify", cli::verify, "Check every schedule of a system",
            "  tropism verify philosophers.mas --set philosophers=3\n  tropism verify shop.mas --race-timeouts");
    add_source(verify);
    add_seed(verify);
    add_store(verify);
    verify.add_flag("--race-timeouts", options_.timeouts_race,
                    "Let time pass at any moment, so that timeouts race messages");
    verify.add_flag("--unfair", options_.unfair, "Also count runs that put off an agent, a message or time for ever");
    verify.add_flag("--no-reduction", options_.no_reduction,
                    "Visit every state, also where the order of steps cannot matter");
    add_number(verify, "--max-states", options_.max_states, "Give up after so many states; by default 50000000");
    add_number(verify, "--max-memory", options_.max_memory, "Give up when the states need more; by default 4096")
        ->type_name("MB");
    add_number(verify, "--max-mail", options_.max_mail,
               "Follow no run in which an agent has more unread; by default 200");
    verify
        .add_option("--contents", options_.contents, "What external agents may say; by default what the rules suggest")
        ->type_name("LIST");
    add_number(verify, "--max-open", options_.max_open,
               "How many conversations an external agent may have open; by default 2");
    add_number(verify, "--timeout", options_.timeout, "Give up after so long")->type_name("SECONDS");
    add_format(verify);
    verify.add_flag("-q,--quiet", options_.quiet, "Show no progress and no transcript");
  }

  void add_prove() {
    CLI::App& prove = add("prove", cli::prove, "Prove the assertions in agent classes",
                          "  tropism prove belief_exchange.mas\n  tropism prove belief_exchange.mas --show");
    add_source(prove);
    prove.add_flag("--show", options_.shows_conditions, "Print each condition too");
    add_number(
        prove, "--timeout", options_.timeout,
        fmt::format("Leave a condition unknown after so long; by default {}, and 0 is no limit", usual_proof_seconds))
        ->type_name("SECONDS");
    add_format(prove);
    prove.add_flag("-q,--quiet", options_.quiet, "List only what is not proved");
  }

  void add_conversations() {
    CLI::App& list =
        add("conversations", cli::conversations, "List each side of each thread of a run",
            "  tropism conversations --open\n  tropism conversations runs/shop-1.db --agent buyer --format jsonl");
    add_database(list);
    add_more_databases(list);
    list.add_flag("--open", options_.only_open, "Only those that have not ended");
    list.add_option("--agent", options_.agent, "Only this agent's sides")->type_name("NAME");
    list.add_option("--protocol", options_.protocol, "Only those of this protocol")->type_name("NAME");
    add_format(list);
  }

  void add_selection(CLI::App& command) {
    add_number(command, "--from", options_.from, "Begin at this message")->type_name("SEQ");
    add_number(command, "--to", options_.to, "End at this message")->type_name("SEQ");
    command.add_option("--agent", options_.agent, "Only what concerns this agent")->type_name("NAME");
  }

  void add_replay() {
    CLI::App& replay = add("replay", cli::replay, "Print a stored transcript, or run it again and compare",
                           "  tropism replay runs/shop-1.db buyer:1\n  tropism replay --from 100 --to 200 --agent "
                           "shop\n  tropism replay --verify\n  tropism replay runs/shop-1.db --with shop_v2.mas");
    add_database(replay);
    replay.add_option("CONVERSATION", options_.conversation, "Only this conversation");
    add_selection(replay);
    CLI::Option* verify = replay.add_flag("--verify", options_.verify, "Run the stored program again, and compare");
    CLI::Option* with =
        replay.add_option("--with", options_.file, "Run this changed program, and compare")
            ->check([](const std::string& file) { return std::string(file.empty() ? "give a file" : ""); })
            ->type_name("FILE");
    add_settings(replay)->needs(with);
    add_max_memory(replay);
    replay.add_flag("--step", options_.step, "Wait after each event")->excludes(verify, with);
    const auto choose = [this](const std::string& name) {
      options_.format = name == "jsonl" ? Format::jsonl : Format::text;
      if (name == "mermaid" || name == "svg") options_.view = name == "svg" ? View::svg : View::mermaid;
    };
    replay.add_option_function<std::string>("--format", choose, "Text, JSON Lines, or a sequence diagram")
        ->check(one_of({"text", "jsonl", "mermaid", "svg"}))
        ->type_name("text|jsonl|mermaid|svg");
  }

  void add_view() {
    CLI::App& view = add("view", cli::view, "Write a run as one page, with its dialogue, protocols and minds",
                         "  tropism view -o run.html\n  tropism view runs/shop-1.db buyer:1 buyer:2\n  "
                         "tropism view big.db --from 500000 --to 510000");
    add_database(view);
    view.add_option("CONVERSATION,--conversation", options_.conversations,
                    "Only these conversations; or the databases of a cluster's other nodes");
    view.add_option("-o,--output", options_.output, "The page; by default NAME.html, and - is stdout")
        ->type_name("FILE");
    add_selection(view);
    add_number(view, "--max-messages", options_.max_messages,
               fmt::format("Hold no more than so many; by default {}", usual_page_messages));
    CLI::Option* always = view.add_flag("--commitments", options_.commitments, "Show penalties, whatever the ACL");
    view.add_flag("--no-commitments", options_.no_commitments, "Show no penalties")->excludes(always);
  }

  void add_questions() {
    CLI::App& mind =
        add("mind", cli::mind, "Show an agent's mind at any moment of a run",
            "  tropism mind runs/shop-1.db shop --at 5\n  tropism mind shop --query 'stock(Item, N) & N < 3'");
    add_database(mind);
    mind.add_option("AGENT", options_.agent, "The agent's name");
    add_number(mind, "--at", options_.at, "Just after this message was sent; by default at the end")->type_name("SEQ");
    mind.add_option_function<std::string>(
            "--query", [this](const std::string& text) { options_.query = text; }, "Ask the mind something")
        ->type_name("CONDITION");
    add_format(mind);

    CLI::App& why = add("why", cli::why, "Show the causes of a message, or why a rule did not fire",
                        "  tropism why runs/shop-1.db 8\n  tropism why runs/shop-1.db --not buyer delegate --at 5");
    add_database(why);
    why.add_option("SEQ", options_.seq, "The message's number");
    CLI::Option* unfired = why.add_option("--not", options_.unfired, "Why this agent's rule did not fire")
                               ->type_name("AGENT RULE")
                               ->type_size(2)
                               ->expected(1)
                               ->allow_extra_args(false);
    add_number(why, "--at", options_.at, "With --not: just after this message; by default at the end")
        ->type_name("SEQ")
        ->needs(unfired);
    add_number(why, "--depth", options_.depth,
               fmt::format("How many messages to go back through; by default {}", usual_depth))
        ->excludes(unfired);
    add_format(why);
  }

  void add_prune() {
    CLI::App& prune =
        add("prune", cli::prune, "Drop old, ended conversations and give the space back",
            "  tropism prune runs/shop-1.db --before 1000000\n  tropism prune runs/shop-1.db --before 30d");
    add_database(prune);
    prune.add_option("--before", options_.before, "A message's number, or an age on the run's own clock")
        ->type_name("SEQ|AGE")
        ->required();
  }

  void add_log(CLI::App& command) {
    command.add_option("LOG", options_.database, "A file of messages, a stored run, or - for stdin");
    add_more_databases(command);
    command.add_option("--from", options_.from_form, "Its form, where that is ambiguous")
        ->type_name("jsonl|fipa|fipa97|kqml|xml|run");
    command.add_option("--time-format", options_.time_format, "The form of its times, where that is ambiguous")
        ->type_name("s|ms|us|ns|PATTERN");
  }

  void add_convert() {
    CLI::App& convert = add("convert", cli::convert, "Rewrite a run, a transcript or a file of messages",
                            "  tropism convert runs/shop-1.db --to fipa\n  tropism convert sniffed.acl --to jsonl");
    add_log(convert);
    convert.add_option("--to", options_.to_form, "The form to write; by default jsonl")
        ->check(one_of({"jsonl", "fipa", "kqml"}))
        ->type_name("jsonl|fipa|kqml");
  }

  void add_audit() {
    CLI::App& audit = add("audit", cli::audit, "Judge a run or a log from its messages alone",
                          "  tropism audit sniffed.acl --acl fipa\n  tropism audit runs/shop-1.db --commitments\n  "
                          "tropism audit a.db b.db c.db");
    add_log(audit);
    audit.add_option("--acl", options_.acls, "An ACL, or a file of ACLs or a system; a stored run has its own")
        ->type_name("NAME|FILE")
        ->allow_extra_args(false);
    add_settings(audit);
    audit.add_option("--protocol", options_.protocol, "For conversations that name none")->type_name("NAME");
    audit.add_flag("--commitments", options_.commitments, "Also give each agent's commitments and penalties");
    audit.add_flag("--turns", options_.turns, "Give those turn by turn too");
    add_format(audit);
  }

  CLI::App app_{"Tropism runs BDI agents whose conversations are checked, durable and replayable.", "tropism"};
  Options options_;
  Command command_ = nullptr;
};

Exit fail(Exit status, std::string_view message) {
  write_diagnostics("tropism: " + safe_lines(message));
  return status;
}

}  // namespace
}  // namespace tropism::cli

int main(int count, char** words) {
  using namespace tropism;  // NOLINT(google-build-using-namespace)
  // A closed pipe and a file size limit become errors of the write, so that the run can stop in good order.
  for (const int signal : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(signal, SIG_IGN));
  try {
    return cli::CommandLine().run(count, words);
  } catch (const cli::ReaderGone&) {
    return cli::all_well;
  } catch (const CompileError& error) {
    write_diagnostics(cli::takes_colour(STDERR_FILENO) ? error.coloured() : error.what());
    return cli::bad_input;
  } catch (const InputError& error) {
    return cli::fail(cli::bad_input, error.what());
  } catch (const std::bad_alloc&) {
    return cli::fail(cli::store_failed, "out of memory");
  } catch (const std::exception& error) {
    return cli::fail(cli::store_failed, error.what());
  }
}
