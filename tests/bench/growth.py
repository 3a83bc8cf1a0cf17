"""How time and memory grow with the work, and whether they grow with what is only lying about."""
from rates import WORKLOADS
from tropism import HERE, Tropism, heading, row

# Each cycle changes one `item`, among many that stay as they are.
TICKER = """
param items = 1000. param cycles = 0.
agent a {{
  each (between(1, $items, N) -> item(N, N + 1)).
  cycle(0).
  trigger tick: cycle(N) & N < $cycles -> set cycle(N + 1) & set item(0, 0 - N).
  linked(X, Y) :- item(X, Y).
  {rules}
}}
expect a: cycle($cycles).
"""
READERS = {
    "by first argument": "trigger t: cycle(N) & item(N mod 1000, Y) & Y < -1000000000 -> odd.",
    "by second argument": "trigger t: cycle(N) & item(X, N mod 1000) & X < 0 -> odd.",
    "all of them": "trigger t: item(X, _) & X < 0 -> odd.",
    "through a rule": "trigger t: linked(X, _) & X < 0 -> odd.",
    "under `not`": "trigger t: cycle(N) & not item(_, 0 - N) & N < 0 -> odd.",
    "under `count`": "trigger t: count(item(_, _), N) & N = 0 -> odd.",
    "under `findall`": "trigger t: findall(Y, item(0, Y), []) & cycle(N) & N < 0 -> odd.",
    "joined under `not`": "trigger t: cycle(N) & not (item(X, _) & X < 0) & N < 0 -> odd.",
    "joined under `count`": "trigger t: count((linked(X, Y) & Y > X), N) & N = 0 -> odd.",
    "joined under `findall`": "trigger t: findall(X, (item(X, Y) & Y < 0), [_, _]) -> odd.",
}
CYCLES = 1_000_000


def nanoseconds_a_cycle(tropism: Tropism, rules: str, items: int) -> str:
    program = tropism.source(TICKER.format(rules=rules))
    idle, busy = (tropism.run(program, {"items": items, "cycles": cycles}).seconds for cycles in (0, CYCLES))
    return f"{(busy - idle) / CYCLES * 1e9:,.0f} ns"


def nanoseconds_a_hop(tropism: Tropism, idle_rules: int) -> str:
    rules = "".join(f"trigger t{n}: kind{n}(X) -> seen(X). trigger u{n}: last(hop({n})) -> seen({n}).\n"
                    f"tropism r{n}: [_, inform(self, topic({n}, X))] seen(X).\n" for n in range(idle_rules))
    ring = (HERE / "ring.mas").read_text().replace('import "', f'import "{HERE}/')
    program = tropism.source(ring.replace("trigger launch", rules + "trigger launch"))
    return f"{tropism.run(program, {'agents': 2, 'hops': CYCLES}).seconds / CYCLES * 1e9:,.0f} ns"


def nanoseconds_a_bid(tropism: Tropism, bidders: int) -> str:
    sizes = {"managers": 1, "bidders": bidders, "tasks": 250_000 // bidders}
    return f"{tropism.run(HERE / 'contract_net.mas', sizes).seconds / 750_000 * 1e9:,.0f} ns"


def nanoseconds_a_change(tropism: Tropism, inhabitants: int) -> str:
    idle, busy = (tropism.run(HERE / "hotel.mas", {"inhabitants": inhabitants, "moves": moves}).seconds
                  for moves in (0, CYCLES))
    return f"{(busy - idle) / CYCLES * 1e9:,.0f} ns"


def report(tropism: Tropism) -> None:
    heading("In memory", "A tenth of the size", "Full size", "Ratio", "Memory at full size")
    scaled = [(name, each.program, each.sizes, each.scaled) for name, each in WORKLOADS.items()]
    scaled += [("population, 1,000,000 agents", "population", {"agents": 1_000_000}, "agents"),
               ("hotel, 100,000 inhabitants", "hotel", {"inhabitants": 100_000, "moves": 0}, "inhabitants"),
               ("backlog, 1,000,000 jobs", "backlog", {"jobs": 1_000_000}, "jobs")]
    scaled.append(("10,000 philosophers, 10 meals", "../../examples/philosophers",
                   {"philosophers": 10_000, "meals": 10}, "philosophers"))
    for name, program, sizes, size in scaled:
        small, large = (tropism.run(HERE / f"{program}.mas", {**sizes, size: sizes[size] // part}) for part in (10, 1))
        row(name, f"{small.seconds:.2f} s", f"{large.seconds:.2f} s", f"{large.seconds / small.seconds:.1f}",
            f"{large.megabytes:,.0f} MB")
    print()

    heading("Cost of a cycle or a message", "Few", "Many")
    row("10 or 1,000 each of three rules that never match", *(nanoseconds_a_hop(tropism, n) for n in (10, 1000)))
    row("contract net, 50 or 5,000 bidders", *(nanoseconds_a_bid(tropism, n) for n in (50, 5000)))
    row("a percept moves between two of 10 or 10,000 inhabitants",
        *(nanoseconds_a_change(tropism, n) for n in (10, 10_000)))
    for name, rules in READERS.items():
        row(f"a trigger reads 1,000 or 1,000,000 beliefs, {name}",
            *(nanoseconds_a_cycle(tropism, rules, items) for items in (1000, 1_000_000)))
