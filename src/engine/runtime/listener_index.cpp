#include "engine/runtime/listener_index.hpp"

#include <algorithm>

#include "engine/runtime/conversation.hpp"

namespace tropism {

void ListenerIndex::add(Bindings& bindings, const Listener& listener) {
  const auto& [rule, kept] = listener.nested;
  const Bindings::Scope scope(bindings);
  Term* frame = bindings.frame(rule->frame_size);
  std::ranges::copy(kept, frame);
  const Parts head{rule->head.agent, rule->head.receiver, rule->head.content};
  std::array<Shape, 3> shapes{};
  std::uint64_t key = rule->head.act.hash();
  for (std::size_t part = 0; part < head.size(); ++part) {
    const Probe found = probe(bindings, head.at(part), frame);
    shapes.at(part) = found.shape;
    key = mix(mix(key, 0), found.key);
  }
  if (std::ranges::find(shapes_, shapes) == shapes_.end()) shapes_.push_back(shapes);
  places_[key].push_back(size_);
}

std::vector<std::uint32_t> ListenerIndex::find(Bindings& bindings, std::span<const Listener> listeners,
                                               Term performative, const Parts& event) {
  for (; size_ < listeners.size(); ++size_) {
    if (listeners[size_].nested.rule != nullptr) add(bindings, listeners[size_]);
  }
  std::vector<std::uint32_t> found;
  for (const auto& shapes : shapes_) {
    std::uint64_t key = performative.hash();
    for (std::size_t part = 0; part < event.size(); ++part)
      key = mix(mix(key, 0), key_of(shapes.at(part), event.at(part)));
    const auto places = places_.find(key);
    if (places == places_.end()) continue;
    std::erase_if(places->second, [&](std::uint32_t place) { return listeners[place].nested.rule == nullptr; });
    found.insert(found.end(), places->second.begin(), places->second.end());
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace tropism
