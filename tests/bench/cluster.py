"""Several nodes on this machine, through a nats-server on loopback. Every message is durable on both of its nodes."""
import shutil
import socket
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from tropism import HERE, Cost, Sizes, Tropism, heading, row

Case = tuple[str, Path, list[str], Sizes, str, int, int, str]
CROWD = ["client(_)=a", "_=b"]
TICKS = """param waits = 1.
agent sleeper(N) for N in 1..2 {
  I(wait(1s, 1)).
  tropism again: [self, wait(_, Count)] Count < $waits -> I(wait(1s, Count + 1)).
}
"""


def run_nodes(tropism: Tropism, port: int, program: Path, places: list[str], sizes: Sizes) -> Cost:
    def run_node(node: str) -> Cost:
        database = tropism.folder / f"{node}.db"
        database.unlink(missing_ok=True)
        return tropism.command("run", str(program), "--quiet", f"--db={database}", f"--nats=127.0.0.1:{port}",
                               "--cluster=bench", f"--node={node}", *(f"--place={place}" for place in places),
                               *(f"--set={name}={value}" for name, value in sizes.items()))

    nodes = {place.rsplit("=", 1)[1] for place in places}
    with ThreadPoolExecutor(len(nodes)) as pool:
        costs = list(pool.map(run_node, nodes))
    return Cost(max(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))


@contextmanager
def nats_server(folder: Path) -> Iterator[int]:
    """Gives its port."""
    server = shutil.which("nats-server") or "/usr/sbin/nats-server"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([server, "-js", "--addr=127.0.0.1", f"--port={port}", f"--store_dir={folder}"],
                          stderr=subprocess.DEVNULL) as process:
        try:
            yield port
        finally:
            process.terminate()


def report(tropism: Tropism) -> None:
    request = HERE / "request.mas"
    cases: list[Case] = [
        ("crowd, 2 nodes", request, CROWD, {"clients": 1000, "servers": 10}, "dialogues", 500, 3000, "message"),
        ("contract_net, 3 nodes", HERE / "contract_net.mas", ["manager(_)=a", "bidder(1)=b", "_=c"], {}, "tasks",
         500, 3020, "message"),
        ("request, one dialogue at a time", request, CROWD, {}, "dialogues", 2000, 3, "message"),
        ("the virtual clock", tropism.source(TICKS), ["sleeper(1)=a", "_=b"], {}, "waits", 2000, 1, "jump")]
    heading("Durable, between nodes", "Rate", "Time", "At a tenth of the size", "Memory of a node")
    with nats_server(tropism.folder) as port:
        for name, program, places, sizes, scaled, size, each, unit in cases:
            tenth, full = (min(run_nodes(tropism, port, program, places, sizes | {scaled: count})
                               for _ in range(tropism.runs)) for count in (size // 10, size))
            row(name, f"{size * each / full.seconds:,.0f} {unit}s/s", f"{full.seconds:.2f} s",
                f"{tenth.seconds:.2f} s", f"{full.megabytes:.0f} MB")
