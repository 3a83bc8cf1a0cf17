// Two agents hold a FIPA-request dialogue about a stock that C++ keeps. Name a new file to store the run there.
#include <iostream>
#include <tropism/tropism.hpp>

int main(int argc, char** argv) try {
  std::map<std::string, int> stock{{"book", 1}};
  tropism::Setup setup;
  setup.predicate("in_stock", 1, [&](tropism::Question& question) {
    if (stock[question[0].text()] > 0) question.confirm();
  });
  setup.action("deliver", 1, [&](const tropism::Action& action) { --stock[action[0].text()]; });
  if (argc > 1) setup.store(argv[1]);

  auto engine = tropism::Engine::from_text(R"(
    agent buyer extends request_client { capable(shop, deliver(_)). }
    agent shop extends request_server { capable(self, deliver(_)). ok_to_do(deliver(Item)) :- in_stock(Item). }
  )",
                                           setup);
  engine.observe([](const tropism::Engine::Event& event) {
    std::cout << event.sender << ": " << event.performative << ' ' << event.content << event.text << '\n';
  });
  engine.desire("buyer", "DONE(deliver(book))");
  engine.desire("buyer", "DONE(deliver(pen))");
  engine.run();
  std::cout << stock["book"] << " books left\n";
  return engine.finish() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
