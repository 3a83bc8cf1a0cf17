"""Durable messages from outside, over HTTP and from a child process. The HTTP rates need wrk."""
import json
import os
import re
import shlex
import shutil
import socket
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tropism import HERE, Tropism, heading, row

TELL = {"performative": "inform", "receiver": "clerk", "content": "price(book, 12)"}
ASK = TELL | {"performative": "query_ref", "protocol": "fipa_query"}
SECONDS = 4
ROUND_TRIPS = 1000
STREAMED = 100_000


def run_words(tropism: Tropism) -> list[str]:
    tropism.database.unlink(missing_ok=True)
    return ["run", str(HERE / "outside.mas"), "--quiet", f"--db={tropism.database}"]


@contextmanager
def serving(tropism: Tropism) -> Iterator[tuple[int, int]]:
    """Gives the port and the process id."""
    with subprocess.Popen([tropism.binary, *run_words(tropism), "--listen=0"], stderr=subprocess.PIPE,
                          env=os.environ | {"TROPISM_TOKEN": ""}) as process:
        assert process.stderr
        try:
            yield int(process.stderr.readline().rsplit(b":", 1)[1]), process.pid
        finally:
            process.terminate()
            process.communicate()


def http_rate(tropism: Tropism, message: dict[str, str], with_ids: bool) -> float:
    body = json.dumps(message)
    script = tropism.folder / "post.lua"
    numbered = f"""n = 0 function request() n = n + 1
        return wrk.format(nil, nil, nil, '{body[:-1]}, "id": ' .. n .. '}}') end"""
    script.write_text(f"wrk.method = 'POST' wrk.body = '{body}' {numbered if with_ids else ''}")
    with serving(tropism) as (port, _):
        said = subprocess.check_output(["wrk", "-t1", "-c64", f"-d{SECONDS}s", "-s", script,
                                        f"http://127.0.0.1:{port}/messages"], text=True)
    rate = re.search(r"Requests/sec: *([\d.]+)", said)
    if not rate or "Non-2xx" in said or "errors" in said:
        raise RuntimeError(f"some requests failed:\n{said}")
    return float(rate[1])


def latency(round_trip: Callable[[], object]) -> str:
    times = []
    for _ in range(ROUND_TRIPS):
        start = time.perf_counter()
        round_trip()
        times.append((time.perf_counter() - start) * 1000)
    return f"median {statistics.median(times):.2f} ms, 99% {statistics.quantiles(times, n=100)[98]:.2f} ms"


def ticks(pid: int) -> int:
    return sum(map(int, Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[11:13]))


def report_one_caller(tropism: Tropism) -> None:
    with serving(tropism) as (port, pid), socket.create_connection(("127.0.0.1", port)) as connection:
        answers = connection.makefile("rb")

        def call(line: str, body: str = "") -> int:
            connection.sendall(f"{line} HTTP/1.1\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
            head = b"".join(iter(answers.readline, b"\r\n"))
            return int(json.loads(answers.read(int(head.split(b"Content-Length:")[1].split()[0])))["seq"])

        row("HTTP: a post", latency(lambda: call("POST /messages", json.dumps(TELL))))
        row("HTTP: a question, and the poll for its answer",
            latency(lambda: call(f"GET /messages?after={call('POST /messages', json.dumps(ASK))}")))
        connection.sendall(b"GET /messages?after=1000000 HTTP/1.1\r\n\r\n")
        before = ticks(pid)
        time.sleep(SECONDS)
        row("HTTP: idle, with a poll waiting", f"{ticks(pid) - before} ticks of CPU in {SECONDS} s")


def be_the_child(results: Path) -> None:
    def ask() -> None:
        print(json.dumps(ASK), flush=True)
        for _ in ("question", "answer"):
            sys.stdin.readline()

    waited = latency(ask)
    start = time.perf_counter()
    threading.Thread(target=lambda: print((json.dumps(TELL) + "\n") * STREAMED, end="", flush=True)).start()
    for _ in range(STREAMED):
        assert '"sent"' in sys.stdin.readline()
    results.write_text(json.dumps([STREAMED / (time.perf_counter() - start), waited]))


def report_child(tropism: Tropism) -> None:
    results = tropism.folder / "child.json"
    turns = []
    for _ in range(tropism.runs):
        tropism.command(*run_words(tropism), "--attach=client=" + shlex.join([sys.executable, __file__, str(results)]))
        turns.append(json.loads(results.read_text()))
    rate, waited = max(turns)
    row("A child: a stream of messages", f"{rate:,.0f} a second")
    row("A child: a question and its answer", waited)


def report(tropism: Tropism) -> None:
    heading("From outside, durable", "Measured")
    for name, message, with_ids in [("posts", TELL, False), ("posts with ids", TELL, True),
                                    ("questions, each answered", ASK, False)]:
        rates = [http_rate(tropism, message, with_ids) for _ in range(tropism.runs) if shutil.which("wrk")]
        row(f"HTTP, 64 connections: {name}", f"{max(rates):,.0f} a second" if rates else "needs wrk")
    report_one_caller(tropism)
    report_child(tropism)


if __name__ == "__main__":
    be_the_child(Path(sys.argv[1]))
