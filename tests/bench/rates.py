"""Messages a second on each workload, side by side with the peers."""
from dataclasses import dataclass

import others
from tropism import HERE, Sizes, Tropism, heading, row


@dataclass(frozen=True)
class Workload:
    program: str
    sizes: Sizes
    messages: int
    scaled: str  # the size that the number of messages is proportional to
    peer_program: str | None = None


WORKLOADS = {
    "request": Workload("request", {"clients": 1, "servers": 1, "dialogues": 500_000}, 1_500_000, "dialogues", "crowd"),
    "crowd": Workload("request", {"clients": 1000, "servers": 10, "dialogues": 500}, 1_500_000, "clients", "crowd"),
    "ring": Workload("ring", {"agents": 500, "hops": 1_500_000}, 1_500_000, "hops", "ring"),
    "contract_net": Workload("contract_net", {"managers": 20, "bidders": 50, "tasks": 500}, 1_510_000, "tasks",
                             "contract_net"),
    "lookup": Workload("lookup", {"items": 100_000, "queries": 750_000}, 1_500_000, "queries", "lookup"),
    "rules": Workload("rules", {"queries": 100_000}, 200_000, "queries"),
    "actions": Workload("actions", {"buyers": 100, "orders": 1000}, 900_000, "buyers"),
    "timers": Workload("timers", {"sensors": 50_000, "reports": 10}, 1_000_000, "sensors"),
}


def best_times(tropism: Tropism, workload: Workload) -> dict[str, float]:
    program = HERE / f"{workload.program}.mas"
    timers = others.present(workload.peer_program, workload.sizes, tropism.folder) if workload.peer_program else {}
    timers["memory"] = lambda: tropism.run_once(program, workload.sizes).seconds
    timers["durable"] = lambda: tropism.run_once(program, workload.sizes, durable=True).seconds
    # Taking turns spreads the machine's noise over all of them.
    turns = [{who: timer() for who, timer in timers.items()} for _ in range(tropism.runs)]
    return {who: min(turn[who] for turn in turns) for who in timers}


def report(tropism: Tropism) -> None:
    heading("Thousands of messages a second", "In memory", "Durable", "Jason", "Prolog", "Erlang",
            "× Jason (memory, durable)", "× Prolog (memory, durable)")
    for name, workload in WORKLOADS.items():
        times = best_times(tropism, workload)
        speeds = [f"{workload.messages / times[who] / 1000:,.0f}" if who in times else ""
                  for who in ("memory", "durable", "Jason", "Prolog", "Erlang")]
        ratios = [f"{times[who] / times['memory']:.1f}, {times[who] / times['durable']:.1f}" if who in times else ""
                  for who in ("Jason", "Prolog")]
        row(name, *speeds, *ratios)
