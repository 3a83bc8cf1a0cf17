"""The same work on other runtimes. A peer is timed only from its first message to its last, which favours it.

swipl and erl come from PATH, and Jason from the jars in JASON_CLASSPATH. Those that are missing are left out.
"""
import os
import shutil
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tropism import HERE, Sizes

PEERS = HERE / "peers"


def checksum(program: str, s: Sizes) -> int:
    if program == "contract_net":
        return s["managers"] * sum(min((b * 31 + t * 17) % 101 for b in range(1, s["bidders"] + 1))
                                   for t in range(1, s["tasks"] + 1))
    return (s["hops"] - 1) % s["agents"] + 1 if program == "ring" else s["clients"] * s["dialogues"]


def peer_seconds(command: list[str], folder: Path) -> float:
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True, timeout=600,
                         env={**os.environ, "GC_THREAD": "false"})
    line = next(line for line in (run.stdout + run.stderr).splitlines() if line.startswith("RESULT"))
    result = dict(pair.split("=") for pair in line.split()[1:])
    if result["ok"] != "true":
        raise RuntimeError(f"{command[0]} got a wrong result: {line}")
    return float(result["run_s"])


def jason_command(program: str, sizes: Sizes, folder: Path) -> list[str]:
    given = ", ".join(f"{name}({value})" for name, value in {**sizes, "expected": checksum(program, sizes)}.items())
    checker, *families = {
        "crowd": ["request_checker", "server", "client"],
        "ring": ["ring_checker", "node"],
        "contract_net": ["cnet_checker", "bidder", "manager"],
    }[program]
    agents = [f'checker {checker}.asl [beliefs="{given}"];']
    for name in families:
        count = sizes["agents" if name == "node" else name + "s"]
        beliefs = "" if name in ("server", "bidder") else f'[beliefs="{given}"]'
        agents.append(f"{name}1 {name}.asl {beliefs};" if count == 1 else f"{name} {name}.asl {beliefs} #{count};")
    source = PEERS / "jason"
    (folder / "b.mas2j").write_text("MAS bench { infrastructure: Local(pool,1,10,10,10,50)\n"
                                    f' agents: {" ".join(agents)}\n aslSourcePath: "{source}"; }}\n')
    (folder / "jason.properties").write_text(f"startWebMindInspector=false\nkqmlPlansFile={source}/no_kqml.asl\n")
    classpath = f"{os.environ['JASON_CLASSPATH']}:{folder}"
    subprocess.run(["javac", "-cp", classpath, "-d", folder, *source.glob("bench/*.java")], check=True)
    return ["java", "-XX:+UseSerialGC", "-Djava.awt.headless=true", "-cp", classpath, "bench.Main", "b.mas2j",
            str(source / "logging.properties")]


def present(program: str, sizes: Sizes, folder: Path) -> dict[str, Callable[[], float]]:
    values = [str(value) for value in sizes.values()]
    commands = {}
    # Jason scans its beliefs, and answers under 100 lookups a second.
    if "JASON_CLASSPATH" in os.environ and program != "lookup":
        commands["Jason"] = jason_command(program, sizes, folder)
    if shutil.which("swipl"):
        commands["Prolog"] = ["swipl", "-O", str(PEERS / f"prolog/{program}.pl"), *values]
    if shutil.which("erl"):
        subprocess.run(["erlc", "-o", str(folder), str(PEERS / "erlang/bench.erl")], check=True)
        commands["Erlang"] = ["erl", "-noshell", "+S", "1", "-run", "bench", "main", program, *values]
    return {name: partial(peer_seconds, command, folder) for name, command in commands.items()}
