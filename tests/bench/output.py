"""Starting, loading, printing, and looking into a long stored run."""
import subprocess
import time

from tropism import HERE, Tropism, heading, row

REQUEST = HERE / "request.mas"
DIALOGUES = 5_000_000
QUERIES = ["SELECT * FROM messages WHERE conversation = 'client(1):2000000'",
           "SELECT * FROM conversations WHERE conversation = 'client(1):2000000'",
           "SELECT * FROM conversations WHERE status = 'open'", "SELECT * FROM events"]


def query_seconds(tropism: Tropism, query: str) -> float:
    began = time.perf_counter()
    subprocess.run(["sqlite3", str(tropism.database), query], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def report(tropism: Tropism) -> None:
    def best(command: str, *words: str) -> float:
        return min(tropism.command(command, str(tropism.database), *words) for _ in range(tropism.runs)).seconds

    heading("Task", "Result")
    row("a two-agent run, `--no-db`", f"{tropism.run(REQUEST, {'dialogues': 1}).seconds * 1000:.1f} ms")
    facts = "".join(f'price(item({n}), {n * 7 % 1000}, "Item {n}").\n' for n in range(100_000))
    row("a source of 100,000 facts", f"{tropism.run(tropism.source(f'agent a {{ {facts} }}'), {}).seconds:.2f} s")
    for form in ("text", "jsonl"):
        seconds = tropism.run(REQUEST, {"dialogues": 500_000}, output=f"--format={form}").seconds
        row(f"`run --no-db --format {form}`", f"{1.5 / seconds:.1f} million messages/s")

    messages = 3 * DIALOGUES
    stored = tropism.run_once(REQUEST, {"dialogues": DIALOGUES}, durable=True)
    row("storing 15 million messages of `request`", f"{stored.seconds:.1f} s, {stored.megabytes:.0f} MB of memory, "
        f"{tropism.database.stat().st_size / messages:.0f} bytes a message")
    for form in ("text", "jsonl"):
        seconds = best("replay", f"--format={form}")
        row(f"`replay --format {form}`", f"{messages / seconds / 1e6:.1f} million messages/s")
    for words in (["replay", "client(1):2000000"], ["mind", "client(1)", "--at", "7654321"], ["why", "7654321"],
                  ["resume"]):
        row(f"`{' '.join(words)}`", f"{best(*words):.2f} s")
    for query in QUERIES:
        seconds = min(query_seconds(tropism, query) for _ in range(tropism.runs))
        row(f"`sqlite3`: `{query}`", f"{seconds * 1000:.0f} ms")
