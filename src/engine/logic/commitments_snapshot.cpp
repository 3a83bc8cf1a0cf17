// The stores as bytes. The first edition wrote only the commitments and `just_asked_`.
#include <cmath>

#include "engine/logic/commitments.hpp"

namespace tropism {

class Commitments::Saver {
 public:
  Saver(const Commitments& all, Packer& out, const Speakers& speakers, bool is_canonical)
      : all_(all), out_(out), speakers_(speakers), is_canonical_(is_canonical) {
    for (const CommitmentStore& store : all.stores()) {
      for (const auto& [id, commitment] : store.commitments_) held_.emplace(id, std::pair(&store, &commitment));
      for (const auto& [id, settled] : store.settled_) settled_.emplace(id, &settled);
    }
    if (!is_canonical) return;
    for (const auto& entry : held_) ranks_.emplace(entry.first, 0);
    for (const auto& entry : settled_) ranks_.emplace(entry.first, 0);
    Id rank = 0;
    for (auto& entry : ranks_) entry.second = ++rank;
  }

  void save() {
    out_.number(is_canonical_ ? ranks_.size() : all_.last_id_);
    out_.number(held_.size());
    for (const auto& [id, place] : held_) held(*place.first, *place.second);
    std::map<std::uint64_t, Id> asked = all_.just_asked_;
    std::erase_if(asked,
                  [&](const auto& entry) { return !held_.contains(entry.second) && !settled_.contains(entry.second); });
    table(asked);
    if (all_.is_first_edition_) return;
    table(all_.said_);
    out_.number(settled_.size());
    for (const auto& [id, settled] : settled_) {
      move(settled->debt);
      out_.number(rank_of(settled->claim));
    }
    std::map<std::pair<std::uint64_t, std::uint64_t>, const Dealing*> dealings;
    for (const auto& [key, each] : all_.dealings_.all_) dealings.emplace(std::pair(each.serial, key), &each);
    out_.number(dealings.size());
    for (const auto& [order, each] : dealings) dealing(*each);
  }

 private:
  [[nodiscard]] Id rank_of(Id id) const { return is_canonical_ && id != 0 ? ranks_.at(id) : id; }

  void table(const std::map<std::uint64_t, Id>& ids) {
    out_.number(ids.size());
    for (const auto& [key, id] : ids) {
      out_.number(key);
      out_.number(rank_of(id));
    }
  }

  void move(const Commitment& commitment) {
    const DialogueMove& move = commitment.move;
    out_.number(speakers_.number_of(move.sender));
    out_.number(rank_of(commitment.id));
    for (const std::uint64_t value : {move.turn, move.thread}) out_.number(is_canonical_ ? 0 : value);
    const bool needs_receiver = !is_canonical_ || commitment.kind == Commitment::Kind::repetition;
    for (const Term value : {needs_receiver ? move.receiver : commitment.holder(), move.performative, move.content})
      out_.term(value);
  }

  void bond(const Commitment& debt, const Bond& bond) {
    out_.flag(bond.is_pending);
    out_.number(is_canonical_ ? 0 : bond.turn);
    out_.term(is_canonical_ ? debt.holder() : bond.receiver);
  }

  void held(const CommitmentStore& store, const Commitment& commitment) {
    move(commitment);
    if (all_.is_first_edition_) return;
    const bool is_repetition = commitment.kind == Commitment::Kind::repetition;
    out_.number(!is_repetition ? 0 : is_canonical_ && std::isinf(commitment.weight) ? 1 : commitment.times);
    out_.flag(commitment.is_news || commitment.goes_by_content);
    if (!commitment.is_debt()) return;
    const std::optional<Bond>& loose = store.bonds_.at(commitment.id).loose;
    out_.flag(loose.has_value());
    if (loose) bond(commitment, *loose);
  }

  void standing(const Protocol& protocol, Standing standing) {
    const auto state =
        std::ranges::find_if(protocol.states, [&](const State& each) { return &each == standing.state; });
    out_.number(static_cast<std::uint64_t>(state - protocol.states.begin()));
    if (standing.state != nullptr) out_.term(standing.term);
  }

  void dealing(const Dealing& dealing) {
    out_.number(dealing.key);
    out_.number(speakers_.number_of(dealing.sides[0].agent));
    for (const Term value : {dealing.sides[1].agent, dealing.protocol->name, dealing.condition, dealing.topic})
      out_.term(value);
    for (const Standing each : {dealing.standing, dealing.overtaken}) standing(*dealing.protocol, each);
    for (const Dealing::Side& side : dealing.sides) {
      for (const Dealing::Debts* debts : {&side.directives, &side.promises}) {
        out_.number(debts->all.size());
        for (const Dealing::Debt& debt : debts->all) {
          out_.number(rank_of(debt.id));
          bond(*held_.at(debt.id).second, debt.bond);
        }
      }
    }
  }

  const Commitments& all_;
  Packer& out_;
  const Speakers& speakers_;
  bool is_canonical_;
  std::map<Id, std::pair<const CommitmentStore*, const Commitment*>> held_;
  std::map<Id, const CommitmentStore::Settled*> settled_;
  std::map<Id, Id> ranks_;
};

class Commitments::Loader {
 public:
  Loader(Commitments& all, Unpacker& in, const Speakers& speakers) : all_(all), in_(in), speakers_(speakers) {}

  void load() {
    all_.last_id_ = in_.number();
    repeat([&] { held(); });
    table(all_.just_asked_);
    if (all_.is_first_edition_) return;
    table(all_.said_);
    for (const auto& [key, id] : all_.said_)
      require(id == 0 || (held_.contains(id) && held_.at(id)->kind == Commitment::Kind::repetition &&
                          held_.at(id)->move.key() == key));
    repeat([&] {
      const Commitment debt = move(false);
      const Id claim = in_.number();
      require(debt.is_debt() && all_.store_of(debt.holder()).commitments_.contains(claim));
      all_.set_aside(debt, claim);
    });
    repeat([&] { dealing(); });
    for (const auto& [id, commitment] : held_)
      require(!commitment->is_debt() || all_.store_of(commitment->holder()).bonds_.contains(id));
  }

 private:
  static void require(bool sound) { Unpacker::require(sound); }

  template <class Read>
  void repeat(Read read) {
    for (std::uint32_t left = in_.count(); left > 0; --left) read();
  }

  void table(std::map<std::uint64_t, Id>& ids) {
    repeat([&] {
      const std::uint64_t key = in_.number();
      ids[key] = in_.number();
    });
  }

  Commitment move(bool may_be_repetition) {
    const auto [sender, language] = speakers_.numbered(in_.number());
    const Id id = in_.number();
    const std::uint64_t turn = in_.number();
    const std::uint64_t thread = in_.number();
    const DialogueMove move{turn, sender, in_.ground(), in_.ground(), in_.ground(), language, thread};
    const Performative* act = language->performative(move.performative);
    require(act != nullptr && id > 0 && id <= all_.last_id_ && ids_.insert(id).second);
    if (const std::uint32_t times = may_be_repetition ? in_.below(UINT32_MAX) : 0; times > 0) {
      return {.id = id,
              .move = move,
              .weight = language->repetition_penalty,
              .times = times,
              .kind = Commitment::Kind::repetition,
              .is_charged = true};
    }
    const std::optional<Commitment> read = all_.commitment_of(move, *act);
    require(read.has_value());
    Commitment made = read.value_or(Commitment{});
    require(same_as(all_.store_of(made.holder()), made) == 0);
    made.id = id;
    return made;
  }

  Bond bond(const Commitment& debt, std::uint64_t dealing) {
    const Bond read{in_.flag(), in_.number(), dealing, in_.ground()};
    require(debt.is_debt() && (debt.kind == Commitment::Kind::promise || read.receiver == debt.holder()));
    all_.store_of(read.receiver);
    all_.bind(debt, read);
    return read;
  }

  void held() {
    const bool is_first = all_.is_first_edition_;
    Commitment made = move(!is_first);
    const bool flag = is_first ? made.is_debt() : in_.flag();
    made.goes_by_content = flag && made.is_debt();
    made.is_news = flag && made.is_premise();
    const Commitment& added = all_.insert(made);
    held_.emplace(made.id, &added);
    if (!made.is_debt()) return;
    if (is_first) {
      all_.bind(added, {false, made.move.turn, 0, made.move.receiver});
    } else if (in_.flag()) {
      bond(added, 0);
    }
  }

  Standing standing(const Protocol& protocol) {
    const std::uint32_t index = in_.below(protocol.states.size() + 1);
    return index == protocol.states.size() ? Standing{} : Standing{&protocol.states[index], in_.ground()};
  }

  Term ground_or_none() {
    const Term term = in_.term();
    require(!term || term.is_ground());
    return term;
  }

  void dealing() {
    const std::uint64_t key = in_.number();
    const auto [initiator, language] = speakers_.numbered(in_.number());
    const Term participant = in_.ground();
    const Protocol* protocol = language->protocol(in_.ground());
    require(protocol != nullptr && key != 0 && all_.dealings_.find(key) == nullptr);
    Dealing made{.key = key, .language = language, .protocol = protocol, .standing = {}, .sides = {}};
    made.sides = {{{initiator}, {participant}}};
    for (const Term agent : {initiator, participant}) all_.store_of(agent);
    made.condition = ground_or_none();
    made.topic = ground_or_none();
    made.standing = standing(*protocol);
    made.overtaken = standing(*protocol);
    require(made.standing.state != nullptr);
    std::set<Id> seen;
    for (Dealing::Debts* debts : made.debts()) {
      repeat([&] {
        const auto found = held_.find(in_.number());
        require(found != held_.end() && seen.insert(found->first).second);
        const Commitment& debt = *found->second;
        debts->all.push_back({&all_.store_of(debt.holder()), debt.id, bond(debt, key)});
        debts->is_due = !debts->all.back().bond.is_pending;
      });
    }
    all_.dealings_.add(std::move(made));
  }

  Commitments& all_;
  Unpacker& in_;
  const Speakers& speakers_;
  std::map<Id, const Commitment*> held_;
  std::set<Id> ids_;
};

void Commitments::save(Packer& out, const Speakers& speakers, bool is_canonical) const {
  Saver(*this, out, speakers, is_canonical).save();
}

void Commitments::load(Unpacker& in, const Speakers& speakers) { Loader(*this, in, speakers).load(); }

}  // namespace tropism
