"""Every command and the C++ API, on a small input, a usual one and one ten times that."""
import re
import resource
import shlex
import shutil
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import cluster
import sources
from tropism import HERE, Sizes, Tropism, heading, row

SUPPLY = (HERE / "supply.mas").read_text()
RUN = "run main.mas --no-db --quiet"
CHECK = "check main.mas"
VERIFY = "verify main.mas --no-db --quiet"
STORE = "run main.mas --db run.db"
MIND = "mind run.db 'depot(1)' --at {last}"
WHY = "why run.db {last}"
VIEW = "view run.db -o run.html"
AUDIT = "audit run.db"
REPLAY = "replay run.db"
API = "tropism_bench_api"
Prepare = Callable[[Tropism, int], Sizes]


@dataclass(frozen=True)
class Workload:
    """The commands run in order, in a folder that `prepare` has filled. It returns what they have in braces."""
    unit: str
    small: int
    usual: int
    prepare: Prepare
    commands: list[str]


def program(text: Callable[[int], str]) -> Prepare:
    def prepare(tropism: Tropism, size: int) -> Sizes:
        (tropism.folder / "main.mas").write_text(text(size))
        return {}
    return prepare


def library(tropism: Tropism, size: int) -> Sizes:
    return program(lambda count: sources.library(tropism.folder, count))(tropism, size)


def supply(knob: str, **fixed: int) -> Prepare:
    def prepare(tropism: Tropism, size: int) -> Sizes:
        sizes = {"shops": 2, "orders": 2, "goods": 10, "basket": 3, **fixed, knob: size}
        parameters = "".join(f"param {name} = {n}.\n" for name, n in sizes.items())
        (tropism.folder / "main.mas").write_text(parameters + re.sub(r"(?m)^param .*", "", SUPPLY))
        last = 5 * sizes["shops"] * sizes["orders"]
        return {**sizes, "last": last, "half": last // 2}
    return prepare


def nodes(tropism: Tropism, shops: int) -> Sizes:
    with cluster.nats_server(tropism.folder) as port:
        cluster.run_nodes(tropism, port, HERE / "supply.mas", ["shop(_)=a", "depot(_)=b", "_=c"], {"shops": shops})
    return {}


def times(_tropism: Tropism, size: int) -> Sizes:
    return {"times": size}


WORKLOADS = [
    Workload("orders by each of 10 shops", 2, 200, supply("orders", shops=10), [
        RUN, STORE, "run main.mas --no-db --trace", "test main.mas", "run main.mas --db begun.db --max-rounds 5",
        "resume begun.db", "conversations run.db", REPLAY, f"{REPLAY} 'shop(1):2'", f"{REPLAY} --verify",
        f"{REPLAY} --with main.mas", f"{REPLAY} --format mermaid", f"{REPLAY} --format svg", MIND, WHY,
        "why run.db --not 'shop(1)' restock", "why run.db --not 'depot(1)' take", VIEW,
        "view run.db 'shop(1):1' 'shop(1):{orders}' -o run.html",
        "convert run.db --to jsonl > log.jsonl", "convert log.jsonl --to fipa > log.acl",
        "convert log.acl --to kqml > log.kqml", "convert log.kqml --to jsonl", AUDIT, f"{AUDIT} --turns",
        "audit log.jsonl --acl main.mas", "audit log.acl --acl main.mas", "prune run.db --before {half}"]),
    Workload("shops", 2, 1000, supply("shops"), [
        STORE, MIND, WHY, VIEW, f"{AUDIT} --commitments", "prune run.db --before {half}"]),
    Workload("shops, on 3 nodes", 2, 500, nodes, [
        f"{command} a.db b.db c.db" for command in ("audit", "conversations", "convert", "view")]),
    Workload("facts in each of 2 depots", 10, 10_000, supply("goods", orders=100), [STORE, MIND, WHY, VIEW]),
    Workload("lines in each of 40 orders", 3, 500, supply("basket", orders=20), [
        STORE, f"{REPLAY} --format jsonl > log.jsonl", VIEW, "convert log.jsonl --to fipa", AUDIT]),
    Workload("protocols, each with 2 agents", 2, 100, program(sources.offices), [RUN, CHECK, "show main.mas town"]),
    Workload("stages of a protocol", 2, 100, program(sources.stages), [
        RUN, CHECK, *(f"show main.mas project --format {form}" for form in ("text", "dot", "mermaid"))]),
    Workload("stages to draw", 2, 6, program(sources.stages), ["show main.mas project --format svg"]),
    Workload("chained rules", 2, 500, program(sources.expert), [RUN, CHECK, "show main.mas doctor"]),
    Workload("imported plans", 2, 100, library, [RUN, CHECK]),
    Workload("bystanders, and broadcasts by each of 3", 2, 1000, program(sources.gossip), [RUN]),
    Workload("formulas, with an `entails` after each", 2, 200, program(sources.detective), [RUN]),
    Workload("laps of a relay", 3, 200, program(lambda laps: sources.relay(laps, 2)), [VERIFY]),
    Workload("pairs of properties", 2, 50, program(lambda pairs: sources.relay(30, pairs)), [VERIFY]),
    Workload("methods", 2, 30, program(sources.ledger), [RUN, CHECK, "prove main.mas"]),
    Workload("engines", 1, 50, times, [f"{API} start {{times}}"]),
    Workload("calls", 10, 5000, times, [
        f"{API} {task} {{times}}" for task in ("believe", "query", "post", "action", "stored", "predicate", "step")]),
]


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_each(tropism: Tropism, workload: Workload, size: int) -> Iterator[float]:
    folder = tropism.folder / "commands"
    folder.mkdir()
    values = workload.prepare(replace(tropism, folder=folder), size)
    for command in workload.commands:
        line, _, output = command.format(**values).partition(" > ")
        words = shlex.split(line)
        words = [str(tropism.binary.with_name(API)), *words[1:]] if words[0] == API else [str(tropism.binary), *words]
        with (folder / (output or "output")).open("w") as out:
            start = processor_seconds()
            result = subprocess.run(words, cwd=folder, stdout=out, stderr=subprocess.PIPE, text=True)
        if result.returncode != 0:
            raise RuntimeError(f"{line} failed:\n{result.stderr}")
        yield processor_seconds() - start
    shutil.rmtree(folder)


def report(tropism: Tropism) -> None:
    heading("Command", "Small", "Usual", "Ten times", "Ratio")
    for workload in WORKLOADS:
        sizes = (workload.small, workload.usual, 10 * workload.usual)
        row(f"**{workload.unit.capitalize()}**", *(f"**{size:,}**" for size in sizes), "")
        runs = [[list(time_each(tropism, workload, size)) for _ in range(tropism.runs)] for size in sizes]
        for index, command in enumerate(workload.commands):
            small, usual, large = (min(run[index] for run in of_size) for of_size in runs)
            title = command.partition(" > ")[0].replace(" {times}", "").replace(API, "API:")
            row(f"`{title}`", *(f"{seconds * 1000:,.0f} ms" for seconds in (small, usual, large)),
                f"{large / usual:.1f}")
