// The bus on libnats, which appears nowhere else.
#include <fmt/format.h>

#include "language/compile/program.hpp"
#include "outside/cluster/bus.hpp"

#ifdef TROPISM_NATS
#include <nats/nats.h>
#include <sys/mman.h>

#include <boost/algorithm/string.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <mutex>

#include "base/descriptor.hpp"
#include "language/syntax/text_file.hpp"

namespace tropism {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t patience = 3000;  // milliseconds
/// So many frames of this size stay well below the 64 MB at which a server drops a slow client.
constexpr std::int64_t most_unacknowledged = 64;
constexpr std::int64_t largest_frame = std::int64_t{256} << 10U;
/// The server then forgets what an abandoned run has left. A run that goes on sends it again.
constexpr std::chrono::nanoseconds longest_kept = 7 * 24h;
constexpr std::chrono::nanoseconds longest_unused = 1min;
/// The fewest of which a majority outlives the loss of one server.
constexpr std::int64_t replicas = 3;

template <class Object, void (*Destroy)(Object*)>
struct Owned : std::unique_ptr<Object, decltype([](Object* object) { Destroy(object); })> {
  /// `make` is given the place for the pointer, and its status is returned.
  template <class Make>
  natsStatus from(Make make) {
    Object* made = nullptr;
    const natsStatus status = make(&made);
    this->reset(made);
    return status;
  }
};
using Message = Owned<natsMsg, natsMsg_Destroy>;

std::string_view data_of(const natsMsg* message) {
  return {natsMsg_GetData(message), static_cast<std::size_t>(natsMsg_GetDataLength(message))};
}
int length_of(std::string_view data) { return static_cast<int>(data.size()); }

/// The client's text begins with a place in its own source.
std::string without_place(std::string_view text) {
  const std::size_t end = text.find("): ");
  return boost::trim_copy(
      std::string(text.starts_with('(') && end != std::string_view::npos ? text.substr(end + 3) : text));
}

std::string reason_of(natsStatus status) {
  natsStatus last = NATS_OK;
  const char* text = nats_GetLastError(&last);
  const std::string reason = last == status && text != nullptr ? without_place(text) : "";
  return reason.empty() ? natsStatus_GetText(status) : reason;
}

void require(natsStatus status) {
  if (status != NATS_OK) throw NetworkError(reason_of(status));
}

/// For a request about a stream. Of several servers, only a leader answers, so silence means that there is none.
void require(natsStatus status, jsErrCode code, const std::string& stream) {
  if (code == JSClusterNotAvailErr)
    throw NetworkError("JetStream has no leader; it needs more than half of its servers");
  if (status == NATS_TIMEOUT || code == JSStreamOfflineErr || code == JSConsumerOfflineErr) {
    throw NetworkError(
        fmt::format("no server answers for the stream {}; it needs more than half of those that hold it", stream));
  }
  require(status);
}

/// The client puts a secret between the quotes of a JSON string, as it is.
std::string escaped(std::string_view secret) {
  const std::string quoted = boost::json::serialize(secret);
  return quoted.substr(1, quoted.size() - 2);
}

/// A file in memory. The client would take carriage returns for a part of the key.
Descriptor without_returns(const std::string& path) {
  constexpr std::size_t most_bytes = std::size_t{1} << 20U;
  std::string text = read_first_bytes(path, most_bytes).value_or("");
  std::erase(text, '\r');
  Descriptor copy(memfd_create("credentials", MFD_CLOEXEC), "cannot read the credentials");
  if (text.find("SU") == std::string::npos || write(copy.get(), text.data(), text.size()) != std::ssize(text))
    throw InputError(fmt::format("--nats-creds {}: it holds no user's key", path));
  return copy;
}

/// The client may still be in a callback when a subscription is destroyed, so it shares this.
struct Ear {
  std::mutex mutex;
  std::function<void(natsConnection*, natsMsg*)> hear;
};

class NatsBus final : public Bus {
 public:
  NatsBus(const Server& server, const Secrets& secrets, const std::string& name) {
    Owned<natsOptions, natsOptions_Destroy> options;
    require(options.from(natsOptions_Create));
    configure(options.get(), server, name);
    authenticate(options.get(), server, secrets);
    const natsStatus status =
        connection_.from([&](natsConnection** made) { return natsConnection_Connect(made, options.get()); });
    if (status == NATS_CONNECTION_AUTH_FAILED) {
      throw NetworkError(
          "it refuses the credentials; give them in the URL, in NATS_USER and NATS_PASSWORD, in "
          "NATS_TOKEN, or with --nats-creds",
          true);
    }
    if (status == NATS_NO_SERVER) throw NetworkError("no server answers there");
    if (status == NATS_SECURE_CONNECTION_WANTED) throw NetworkError("it has no TLS", true);
    if (status != NATS_OK) throw NetworkError(reason_of(status), status == NATS_SSL_ERROR);
    jsOptions streaming;
    jsOptions_Init(&streaming);
    streaming.Wait = patience;
    require(streams_.from([&](jsCtx** made) { return natsConnection_JetStream(made, connection_.get(), &streaming); }));
  }
  NatsBus(const NatsBus&) = delete;
  NatsBus& operator=(const NatsBus&) = delete;
  ~NatsBus() override {
    for (const auto& ear : ears_) {
      const std::scoped_lock lock(ear->mutex);
      ear->hear = nullptr;
    }
    // Before 3.6.1, the client's reading thread may use a subscription that has just been destroyed. This ends it.
    natsConnection_Close(connection_.get());
  }

  void subscribe(const std::string& subject, Listener listener) override {
    listen(subject, [listener = std::move(listener)](natsConnection* connection, natsMsg* message) {
      const std::string answer = listener(natsMsg_GetSubject(message), data_of(message));
      // To a consumer's message, an empty answer is the acknowledgement.
      if (const char* reply = natsMsg_GetReply(message); reply != nullptr && *reply != '\0')
        natsConnection_Publish(connection, reply, answer.data(), length_of(answer));
    });
  }

  void publish(const std::string& subject, std::string_view data) override {
    require(natsConnection_Publish(connection_.get(), subject.c_str(), data.data(), length_of(data)));
  }

  std::optional<std::string> ask(const std::string& subject) override {
    Message answer;
    const natsStatus status = answer.from([&](natsMsg** made) {
      return natsConnection_RequestString(made, connection_.get(), subject.c_str(), "", patience / 3);
    });
    if (status == NATS_NO_RESPONDERS || status == NATS_TIMEOUT) return std::nullopt;
    require(status);
    return std::string(data_of(answer.get()));
  }

  [[nodiscard]] std::size_t most_bytes() const override {
    return static_cast<std::size_t>(std::min(natsConnection_GetMaxPayload(connection_.get()), largest_frame));
  }

  void check() override {
    if (natsConnection_IsClosed(connection_.get())) throw NetworkError("the connection has closed");
    if (const char* text = nullptr; natsConnection_GetLastError(connection_.get(), &text) == NATS_NOT_PERMITTED)
      throw NetworkError(text, true);
    const std::scoped_lock lock(refusing_);
    if (!refusal_.empty()) throw NetworkError("JetStream does not store what it is sent: " + refusal_);
  }

  void flush() override { require(natsConnection_FlushTimeout(connection_.get(), patience)); }

  void provide(const std::string& stream, const std::string& subjects, Keeping keeping) override {
    jsErrCode code{};
    Owned<jsStreamInfo, jsStreamInfo_Destroy> known;
    const natsStatus status = known.from(
        [&](jsStreamInfo** made) { return js_GetStreamInfo(made, streams_.get(), stream.c_str(), nullptr, &code); });
    check();
    if (status == NATS_NO_RESPONDERS || code == JSNotEnabledErr || code == JSNotEnabledForAccountErr)
      throw NetworkError("it has no JetStream; start it as `nats-server -js`", true);
    if (status != NATS_NOT_FOUND) return require(status, code, stream);
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    const char* subject = subjects.c_str();
    config.Name = stream.c_str();
    config.Subjects = &subject;
    config.SubjectsLen = 1;
    config.MaxAge = longest_kept.count();
    if (keeping == Keeping::until_consumed) config.Retention = js_WorkQueuePolicy;
    if (keeping == Keeping::last_of_subject) config.MaxMsgsPerSubject = 1;
    config.Replicas = replicas;
    natsStatus made = js_AddStream(nullptr, streams_.get(), &config, nullptr, &code);
    if (code == JSStreamReplicasNotSupportedErr || code == JSClusterNoPeersErr || code == JSInsufficientResourcesErr) {
      config.Replicas = 1;
      made = js_AddStream(nullptr, streams_.get(), &config, nullptr, &code);
    }
    // Another node may have made it meanwhile.
    if (code != JSStreamNameExistErr) require(made, code, stream);
  }

  void store(const std::string& subject, std::string_view data) override {
    if (receipts_.empty()) {
      receipts_ = new_inbox();
      listen(receipts_, [this](natsConnection* /*connection*/, natsMsg* receipt) { note(receipt); });
    }
    require(natsConnection_PublishRequest(connection_.get(), subject.c_str(), receipts_.c_str(), data.data(),
                                          length_of(data)));
  }

  std::optional<std::string> last(const std::string& stream, const std::string& subject) override {
    jsErrCode code{};
    Message found;
    const natsStatus status = found.from([&](natsMsg** made) {
      return js_GetLastMsg(made, streams_.get(), stream.c_str(), subject.c_str(), nullptr, &code);
    });
    if (status == NATS_NOT_FOUND) return std::nullopt;
    require(status, code, stream);
    return std::string(data_of(found.get()));
  }

  void consume(const std::string& stream, const std::string& consumer, const std::string& subjects,
               Listener listener) override {
    jsErrCode code{};
    natsStatus status = js_DeleteConsumer(streams_.get(), stream.c_str(), consumer.c_str(), nullptr, &code);
    if (status != NATS_NOT_FOUND) require(status, code, stream);
    const std::string inbox = new_inbox();
    subscribe(inbox, std::move(listener));
    jsConsumerConfig config;
    jsConsumerConfig_Init(&config);
    config.Durable = consumer.c_str();
    config.FilterSubject = subjects.c_str();
    config.DeliverSubject = inbox.c_str();
    config.DeliverPolicy = js_DeliverAll;
    config.AckPolicy = js_AckExplicit;
    config.MaxAckPending = most_unacknowledged;
    config.InactiveThreshold = longest_unused.count();
    status = js_AddConsumer(nullptr, streams_.get(), stream.c_str(), &config, nullptr, &code);
    require(status, code, stream);
  }

 private:
  static void configure(natsOptions* options, const Server& server, const std::string& name) {
    std::vector<std::string> urls;
    boost::split(urls, server.url, boost::is_any_of(","));
    std::vector<const char*> pointers;
    std::ranges::transform(urls, std::back_inserter(pointers), &std::string::c_str);
    require(natsOptions_SetServers(options, pointers.data(), static_cast<int>(pointers.size())));
    require(natsOptions_SetName(options, name.c_str()));
    require(natsOptions_SetAllowReconnect(options, false));
    require(natsOptions_SetNoEcho(options, true));
    // Otherwise the client waits a millisecond for more. Parcels are batches already.
    require(natsOptions_SetSendAsap(options, true));
    require(natsOptions_SetFailRequestsOnDisconnect(options, true));
    // A link that is cut in silence is given up after about two of these.
    require(natsOptions_SetTimeout(options, patience));
    require(natsOptions_SetWriteDeadline(options, 2 * patience));
    require(natsOptions_SetPingInterval(options, patience / 2));
    require(natsOptions_SetMaxPingsOut(options, 3));
    // The client's own would print. `check` reports what matters.
    require(
        natsOptions_SetErrorHandler(options, [](natsConnection*, natsSubscription*, natsStatus, void*) {}, nullptr));
  }

  void authenticate(natsOptions* options, const Server& server, const Secrets& secrets) {
    const auto load = [](natsStatus status, std::string_view option, const std::string& path) {
      if (status != NATS_OK) throw InputError(fmt::format("{} {}: {}", option, path, reason_of(status)));
    };
    if (!secrets.user.empty())
      require(natsOptions_SetUserInfo(options, escaped(secrets.user).c_str(), escaped(secrets.password).c_str()));
    if (!secrets.token.empty()) require(natsOptions_SetToken(options, escaped(secrets.token).c_str()));
    if (!server.credentials.empty()) {
      credentials_ = without_returns(server.credentials);
      const std::string path = fmt::format("/proc/self/fd/{}", credentials_.get());
      require(natsOptions_SetUserCredentialsFromFiles(options, path.c_str(), nullptr));
    }
    // The client takes no notice of a URL's scheme.
    if (server.url.find("tls://") != std::string::npos || !server.authority.empty() || !server.certificate.empty())
      require(natsOptions_SetSecure(options, true));
    if (!server.authority.empty())
      load(natsOptions_LoadCATrustedCertificates(options, server.authority.c_str()), "--nats-ca", server.authority);
    if (!server.certificate.empty()) {
      load(natsOptions_LoadCertificatesChain(options, server.certificate.c_str(), server.key.c_str()), "--nats-cert",
           server.certificate);
    }
  }

  static std::string new_inbox() {
    Owned<natsInbox, natsInbox_Destroy> inbox;
    require(inbox.from(natsInbox_Create));
    return inbox.get();
  }

  void listen(const std::string& subject, std::function<void(natsConnection*, natsMsg*)> hear) {
    using Share = std::shared_ptr<Ear>;
    const Share& ear = ears_.emplace_back(std::make_shared<Ear>());
    ear->hear = std::move(hear);
    const natsMsgHandler handle = [](natsConnection* connection, natsSubscription*, natsMsg* message, void* closure) {
      Message owned;
      owned.reset(message);
      Ear& its_ear = **static_cast<Share*>(closure);
      const std::scoped_lock lock(its_ear.mutex);
      if (its_ear.hear) its_ear.hear(connection, message);
    };
    auto share = std::make_unique<Share>(ear);
    auto& subscription = subscriptions_.emplace_back();
    require(subscription.from([&](natsSubscription** made) {
      return natsConnection_Subscribe(made, connection_.get(), subject.c_str(), handle, share.get());
    }));
    require(natsSubscription_SetOnCompleteCB(
        subscription.get(), [](void* closure) { delete static_cast<Share*>(closure); }, share.release()));
  }

  void note(natsMsg* receipt) {
    boost::json::error_code unreadable;
    const boost::json::value answer = boost::json::parse(data_of(receipt), unreadable);
    const boost::json::value* error = answer.find_pointer("/error/description", unreadable);
    const std::scoped_lock lock(refusing_);
    if (natsMsg_IsNoResponders(receipt)) refusal_ = "the stream is gone, or has no leader";
    if (error != nullptr && error->is_string()) refusal_ = error->get_string().c_str();
  }

  Descriptor credentials_;
  Owned<natsConnection, natsConnection_Destroy> connection_;
  Owned<jsCtx, jsCtx_Destroy> streams_;
  std::vector<Owned<natsSubscription, natsSubscription_Destroy>> subscriptions_;
  std::vector<std::shared_ptr<Ear>> ears_;
  std::string receipts_;
  std::mutex refusing_;
  std::string refusal_;
};

}  // namespace

std::unique_ptr<Bus> connect(const Server& server, const Secrets& secrets, const std::string& name) {
  return std::make_unique<NatsBus>(server, secrets, name);
}

void release_client() { nats_CloseAndWait(patience); }

}  // namespace tropism
#else

std::unique_ptr<tropism::Bus> tropism::connect(const Server& /*server*/, const Secrets& /*secrets*/,
                                               const std::string& /*name*/) {
  throw InputError("this build has no NATS client; install libnats-dev, and build it again");
}

void tropism::release_client() {}

#endif
