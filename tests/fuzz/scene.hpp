// Programs to feed, and short runs of them.
#pragma once

#include "engine/runtime/system.hpp"

namespace tropism::fuzz {

/// Reads no file, and compiles only the shipped files that the text may need. Throws InputError or CompileError.
std::unique_ptr<Program> compile_quickly(const std::string& text, const std::vector<std::string>& settings = {});

/// A program of the source tree. It is compiled again only now and then, to drop the terms that runs have left in it.
class Scene {
 public:
  explicit Scene(const char* path, std::vector<std::string> settings = {})
      : path_(path), settings_(std::move(settings)) {}

  Program& program();

 private:
  const char* path_;
  std::vector<std::string> settings_;
  std::unique_ptr<Program> program_;
  unsigned uses_ = 0;
};

/// One of the two nodes of tests/fuzz/cluster.mas.
Scene node_scene(const std::string& node);

/// A system whose events are put into words and dropped.
class Trial final : public Sink {
 public:
  explicit Trial(Program& program);

  void run(int rounds);
  void record(const Event& event) override;
  void record(const Side& side) override;
  void notify(Letter&& letter, const input::Say* cause) override;

  System system;
};

}  // namespace tropism::fuzz
