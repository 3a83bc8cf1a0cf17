"""Programs whose text grows with a size, for timing each command."""
from collections.abc import Callable
from pathlib import Path


def lines(count: int, line: Callable[[int], str]) -> str:
    return "".join(line(n) + "\n" for n in range(count))


def offices(count: int) -> str:
    """One ACL with a protocol for each office, and a plan and an agent for each side of it."""
    protocols = lines(count, lambda n: f"""
  performative apply{n}: directive.  performative grant{n}, deny{n}: declarative.
  protocol permit{n} {{
    start -> filed(F) : initiator apply{n}(F).
    filed(F) -> granted : participant grant{n}(F).
    filed(_) -> denied : participant deny{n}.
    succeeds at granted.  fails at denied.
  }}""")
    return f"acl town {{{protocols}}}\n" + lines(count, lambda n: f"""
plan clerk{n} speaks town {{
  tropism decide: [C, apply{n}(self, F)] valid(F) -> I(grant{n}(C, F)) | else -> I(deny{n}(C, F)).
}}
agent office{n} extends clerk{n} {{ valid(form({n})). }}
agent citizen{n} speaks town {{
  I(apply{n}(office{n}, form({n}), permit{n})).
  tropism note: [_, grant{n}(self, F)] holds_permit(F).
}}
expect citizen{n}: holds_permit(form({n})).""")


def stages(count: int) -> str:
    """One protocol with many states, and two agents with a rule for each."""
    arcs = lines(count, lambda n: f"""
    at{n} -> checked{n} : participant report({n}).  checked{n} -> at{n + 1} : initiator proceed({n + 1}).
    at{n} -> abandoned : participant give_up.""")
    return f"""acl works {{
  performative proceed: directive.  performative report, give_up: assertive.
  protocol project {{
    start -> at0 : initiator proceed(0).{arcs}
    succeeds at at{count}.  fails at abandoned.
  }}
}}
agent owner speaks works {{
  I(proceed(builder, 0, project)).
  {lines(count, lambda n: f"tropism sign{n}: [B, report(self, {n})] I(proceed(B, {n + 1})).")}}}
agent builder speaks works {{
  {lines(count, lambda n: f"tropism build{n}: [O, proceed(self, {n})] I(report(O, {n})).")}}}
"""


def expert(count: int) -> str:
    """One agent in which each trigger, knowledge rule and action leads to the next."""
    rules = lines(count, lambda n: f"""
  suspect{n}(X) :- finding{n}(X) & not excluded(X).
  trigger infer{n}: suspect{n}(X) -> I(examine{n}(X)).
  action examine{n}(X): finding{n + 1}(X).""")
    return f"agent doctor {{ finding0(patient). excluded(nobody). {rules} }}\nexpect doctor: finding{count}(patient).\n"


def library(folder: Path, count: int) -> str:
    """Writes a file for each plan. They extend one another in chains of 20."""
    for n in range(count):
        parent = f'import "skill{n - 1}.plan".\nplan skill{n} extends skill{n - 1}' if n % 20 else f"plan skill{n}"
        rule = f"tropism offer{n}: [A, request(self, job({n}))] I(refuse(A, job({n})))."
        (folder / f"skill{n}.plan").write_text(f"{parent} speaks fipa {{ can({n}). {rule} }}")
    return lines(count, lambda n: f'import "skill{n}.plan".\nagent worker{n} extends skill{n} {{}}')


def gossip(peers: int) -> str:
    """Each peer tells a rumour to the other members of its club, who are all that speak its ACL."""
    return f"""acl club {{ performative whisper: assertive. }}
agent member(N) for N in 1..3 speaks club {{
  each (between(1, {peers}, R) -> I(tell_all(R + N))).
  action tell_all(R): I(whisper(allother, rumour(R))).
  tropism hear: [_, whisper(self, R)] heard(R).
}}
agent outsider(N) for N in 1..{peers} {{ number(N). }}
"""


def detective(clues: int) -> str:
    """An agent that asks what follows from its formulas, after each new one."""
    return f"""agent detective {{
  each (between(1, {clues}, N) -> I(study(N))).
  action study(N): B(seen(N) | heard(N)) & ~heard(N) & (entails(seen(N)) -> solved(N)).
}}
expect detective: count(solved(_), {clues}).
"""


def relay(laps: int, properties: int) -> str:
    """Three runners hand a baton round, and a clock ticks beside them."""
    return f"""agent runner(N) for N in 0..2 speaks moods {{
  (N = 0 -> I(declare(runner(1), baton(1))) | else -> true).
  tropism pass: [_, declare(self, baton(K))]
    set last(K) & (K < {laps} -> I(declare(runner((N + 1) mod 3), baton(K + 1))) | else -> true).
}}
agent clock {{ each (between(1, 5, T) -> I(tick(T))). action tick(T): set shows(T). }}
property reaches for K in 1..{properties}: AF(holds(_, last(L) & L >= 1 + K mod {laps})).
property bounded for K in 1..{properties}: AG(holds(_, last(L)) -> L < {laps} + K).
"""


def ledger(methods: int) -> str:
    """A class with many methods, and a client that calls each."""
    bodies = lines(methods, lambda n: f"""
  method post{n}(k: int): int {{ {{ k > 0 }} self.sum := self.sum + k; return self.sum; {{ result > 0 }} }}""")
    names = ", ".join(f"post{n}" for n in range(methods))
    calls = lines(methods, lambda n: f"  sum := books.post{n}({n + 1}); {{ sum > 0 }}")
    return f"""class Ledger {{
  var sum: int;
  invariant self.sum >= 0;{bodies}
  activity {{ while true do answer({names}) od }}
}}
main {{
  books := new(Ledger);
{calls}}}
"""
