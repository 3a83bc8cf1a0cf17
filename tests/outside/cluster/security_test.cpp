// Credentials and TLS, with keys that each test makes for itself.
#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/crc.hpp>

#include "outside/cluster/checks.hpp"
#include "store/runs.hpp"

namespace tropism::test {
namespace {

const std::string secret = "hunter2Secret";

void check_no_secret(const Outcome& outcome, const std::string& text = secret) {
  CHECK_THAT(outcome.out + outcome.err, !contains(text));
}

/// Through a stop and a resume, which is given `again`.
void check_works(Nodes& nodes, const Arguments& again = {}, const std::string& text = secret) {
  nodes.start("b");
  const Outcome first = nodes.start("a", {"--max-rounds", "10"}).wait();
  check_ends(first, 0, "Stopped");
  check_no_secret(first, text);
  if (first.status != 0) return;
  nodes.resume("a", again);
  for (const auto& [node, outcome] : nodes.wait_all()) {
    check_no_secret(outcome, text);
    CHECK(read_file(nodes.folder.path() / (node + ".db")).find(text) == std::string::npos);
  }
}

void check_turned_away(const std::string& url, const Arguments& options, int status, const std::string& reason) {
  Nodes nodes(url, thirty_jobs, client_and_server, options);
  const Outcome outcome = nodes.start("a").wait();
  check_ends(outcome, status, reason);
  check_no_secret(outcome);
  CHECK(names_in(nodes.folder.path()) == "main.mas");
}

std::string url_of(const NatsServer& server, std::string_view start) {
  return fmt::format("{}:{}", start, server.port());
}

struct Workshop {
  /// What a command of the shell prints.
  std::string run(const std::string& command) const {  // NOLINT(*-nodiscard): often run for the files that it makes
    const Outcome outcome = Process("sh", {"-c", command}, folder.path()).wait();
    INFO(command << ": " << outcome.err);
    REQUIRE(outcome.status == 0);
    return outcome.out;
  }
  [[nodiscard]] std::string path(std::string_view name) const { return (folder.path() / name).string(); }

  TemporaryFolder folder;
};

/// `ca` has signed all but `stranger`.
struct Certificates : Workshop {
  Certificates() {
    make("ca", "");
    make("stranger", "");
    const std::string by_ca = "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=";
    make("server", by_ca + "DNS:localhost,IP:127.0.0.1");
    make("misnamed", by_ca + "DNS:elsewhere.invalid");
    make("node", by_ca + "DNS:node.invalid");
  }

  void make(std::string_view name, std::string_view options) const {
    run(
        fmt::format("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN={0} "
                    "-keyout {0}.key -out {0}.pem {1}",
                    name, options));
  }

  [[nodiscard]] std::string config(const std::string& name, bool verifies = false) const {
    return fmt::format("tls {{ cert_file: '{}', key_file: '{}', ca_file: '{}', verify: {}, timeout: 60 }}",
                       path(name + ".pem"), path(name + ".key"), path("ca.pem"), verifies);
  }

  Arguments trusting{"--nats-ca", path("ca.pem")};
};

/// The Ed25519 keys and the JWTs of NATS's decentralised authentication. A key's name begins with its kind.
struct Authority : Workshop {
  Authority() {
    for (const char* name : {"Operator", "Admin", "Account", "User", "Unknown"})
      run(fmt::format("openssl genpkey -algorithm ed25519 -outform DER -out {}", name));
  }

  [[nodiscard]] std::string encode(std::string_view base, std::string_view bytes) const {
    folder.write("bytes", bytes);
    return run(fmt::format("basenc --{} -w0 bytes | tr -d =", base));
  }

  /// A prefix, the last 32 bytes of the DER, and a checksum.
  [[nodiscard]] std::string nkey(std::string bytes, const std::string& der) const {
    bytes += der.substr(der.size() - 32);
    boost::crc_xmodem_t sum;
    sum.process_bytes(bytes.data(), bytes.size());
    return encode("base32", bytes + static_cast<char>(sum() % 256) + static_cast<char>(sum() / 256));
  }

  [[nodiscard]] std::string public_key(const std::string& name) const {
    return nkey({static_cast<char>((name[0] - 'A') * 8)},
                run("openssl pkey -inform DER -pubout -outform DER -in " + name));
  }
  [[nodiscard]] std::string seed(const std::string& user) const { return nkey({'\x95', '\0'}, read_file(path(user))); }

  [[nodiscard]] std::string jwt(const std::string& issuer, const std::string& subject, std::string_view rights) const {
    const std::string claims = fmt::format(R"({{"iss":"{}","sub":"{}","nats":{{"version":2,{}}}}})", public_key(issuer),
                                           public_key(subject), rights);
    const std::string text =
        encode("base64url", R"({"typ":"JWT","alg":"ed25519-nkey"})") + '.' + encode("base64url", claims);
    folder.write("text", text);
    return text + '.' + encode("base64url", run("openssl pkeyutl -sign -rawin -keyform DER -in text -inkey " + issuer));
  }

  [[nodiscard]] std::string config() const {
    const std::string_view account = R"("type":"account","limits":{"subs":-1,"conn":-1,"data":-1,"payload":-1,)"
                                     R"("disk_storage":-1,"streams":-1,"consumer":-1})";
    return fmt::format(
        "operator: '{}'\nsystem_account: {}\nresolver: MEMORY\nresolver_preload {{ {}: '{}', {}: '{}' }}",
        jwt("Operator", "Operator", R"("type":"operator")"), public_key("Admin"), public_key("Admin"),
        jwt("Operator", "Admin", R"("type":"account")"), public_key("Account"), jwt("Operator", "Account", account));
  }

  [[nodiscard]] std::string credentials(const std::string& holder) const {
    return fmt::format(
        "-----BEGIN NATS USER JWT-----\n{}\n------END NATS USER JWT------\n\n"
        "-----BEGIN USER NKEY SEED-----\n{}\n------END USER NKEY SEED------\n",
        jwt("Account", "User", R"("type":"user","subs":-1,"data":-1,"payload":-1)"), seed(holder));
  }
};

}  // namespace

TEST_CASE("a password works from the URL or the environment, and is kept nowhere", "[cluster]") {
  const std::string password = secret + R"(:@/"\é)";
  // These are all the rights that the manual says a user needs.
  const NatsServer server(fmt::format(R"(authorization {{ timeout: 60, users: [{{ user: ann, password: '{0}',
      permissions: {{ publish: {1}, subscribe: {1} }} }}] }})",
                                      password, "['tropism.test.>', '$JS.API.>', '$JS.ACK.>', '_INBOX.>']"));
  Nodes by_url(url_of(server, "nats://ann:" + password + "@127.0.0.1"), thirty_jobs, client_and_server);
  check_works(by_url, {"--nats", by_url.url});
  Nodes by_variables(server.url(), thirty_jobs, client_and_server);
  by_variables.variables = {"NATS_USER=ann", "NATS_PASSWORD=" + password};
  check_works(by_variables);

  check_turned_away(server.url(), {}, 3, "it refuses the credentials");
  check_turned_away(url_of(server, "nats://ann:" + secret + "@127.0.0.1"), {}, 3, "it refuses the credentials");
  check_turned_away(by_url.url + "/x", {}, 2, "write it as");
  check_turned_away(server.url(), {"--nat", by_url.url}, 2, "not expected");
}

TEST_CASE("a token works from the URL or the environment, and no attached command gets it", "[cluster]") {
  const NatsServer server(fmt::format("authorization {{ timeout: 60, token: {} }}", secret));
  Nodes by_url(url_of(server, "nats://" + secret + "@127.0.0.1"), thirty_jobs, client_and_server);
  by_url.start("a", {"--max-rounds", "1"}).wait();
  check_ends(by_url.resume("a").wait(), 3, "it refuses the credentials");
  std::filesystem::remove(by_url.folder.path() / "a.db");
  check_works(by_url, {"--nats", by_url.url});

  Nodes attached(server.url(), "external user speaks fipa.  agent clerk {}", {"user=a", "_=b"});
  attached.variables = {"NATS_TOKEN=" + secret, "NATS_PASSWORD=" + secret, "OTHER=kept"};
  attached.start_all({"--attach", "user=env >seen"});
  attached.wait_all();
  CHECK_THAT(read_file(attached.folder.path() / "seen"), contains("OTHER=kept") && !contains(secret));
}

TEST_CASE_METHOD(Authority, "a .creds file works, however its lines end", "[cluster]") {
  const NatsServer server(config());
  const std::string text = credentials("User");
  for (const std::string& saved : {text, "\xEF\xBB\xBF" + boost::replace_all_copy(text, "\n", "\r\n")}) {
    folder.write("user.creds", saved);
    Nodes nodes(server.url(), thirty_jobs, client_and_server, {"--nats-creds", path("user.creds")});
    check_works(nodes, {}, seed("User"));
  }
  folder.write("user.creds", credentials("Unknown"));
  check_turned_away(server.url(), {"--nats-creds", path("user.creds")}, 3, "it refuses the credentials");
}

TEST_CASE_METHOD(Certificates, "TLS checks the server's name and authority, and never falls back", "[cluster]") {
  const NatsServer server(config("server"));
  const NatsServer misnamed(config("misnamed"));
  for (const char* start : {"tls://localhost", "tls://127.0.0.1"}) {
    CAPTURE(start);
    Nodes nodes(url_of(server, start), thirty_jobs, client_and_server, trusting);
    check_works(nodes);
    check_turned_away(url_of(misnamed, start), trusting, 3, "mismatch");
  }
  const std::string url = url_of(server, "tls://127.0.0.1");
  check_turned_away(url, {"--nats-ca", path("stranger.pem")}, 3, "certificate");
  check_turned_away(url, {}, 3, "certificate");
  check_turned_away(server.url(), {}, 3, "certificate");

  const NatsServer plain;
  check_turned_away(url_of(plain, "tls://127.0.0.1"), {}, 3, "it has no TLS");
  check_turned_away(plain.url(), trusting, 3, "it has no TLS");
}

TEST_CASE_METHOD(Certificates, "a server may ask for a node's certificate", "[cluster]") {
  const NatsServer server(config("server", true));
  const std::string url = url_of(server, "tls://127.0.0.1");
  const auto showing = [&](const char* certificate, const char* key) {
    return joined(trusting, {"--nats-cert", path(certificate), "--nats-key", path(key)});
  };
  Nodes nodes(url, thirty_jobs, client_and_server, showing("node.pem", "node.key"));
  check_works(nodes, {}, read_file(path("node.key")).substr(70, 20));
  check_turned_away(url, showing("stranger.pem", "stranger.key"), 3, "cannot use NATS");
  check_turned_away(url, showing("node.pem", "stranger.key"), 2, "--nats-cert");
}

}  // namespace tropism::test
