#include "store/workloads.hpp"

namespace tropism::test {

const char* const requests = R"(
param n = 2.
agent server extends request_server {
  served(0).  capable(self, job(_)).  ok_to_do(job(_)).
  action job(_): served(Count) -> set served(Count + 1).
}
agent client(N) for N in 1..3 extends request_client {
  capable(server, job(_)).
  D(DONE(job(1))).
  tropism completed: [_, inform(self, DONE(job(J)))] not D(DONE(job(J))) & (J < $n -> D(DONE(job(J + 1)))).
}
expect server: served(3 * $n).
)";

const char* const auctions = R"(
param n = 2.
agent owner extends contract_manager {
  contractor(Who, _) :- member(Who, [roofer(1), roofer(2), plumber, absent]).
  D(DONE(mend(1))).
  trigger next: DONE(mend(J)) & J < $n -> not DONE(mend(J)) & D(DONE(mend(J + 1))).
}
agent roofer(N) for N in 1..2 extends contract_bidder {
  price(mend(_), 500 + N).
  action mend(J): I(wait(2s)) & mended(J).
}
agent plumber extends contract_bidder { }
agent absent speaks fipa { }
expect roofer(1): mended($n).
)";

const char* const workshop = R"(
param n = 2.
plan temp extends request_server {
  capable(self, shift(_)).  ok_to_do(_).
  action shift(J): I(wait(1h)) & (J mod 3 = 0 -> I(stop) | else -> I(print("shift ", J, " is over"))).
}
agent boss speaks fipa {
  I(day(1)).
  action day(J):
      I(spawn(temp(J), temp))
    & each (member(K, [1, 2]) -> I(wait(K)) & log(J, K))
    & I(request(temp(J), shift(J), fipa_request)).
  tropism next: [self, day(J)] (success(day(J)) -> good(J) | failed(day(J)) -> bad(J)) & (J < $n -> I(day(J + 1))).
  trigger rude: bad(J) -> I(inform(nobody, J)) & rate(1 div (J mod 2)).
}
agent idle speaks fipa { I(request(boss, raise, fipa_request)). D(rich). }
expect boss: log($n, 2).
)";

}  // namespace tropism::test
