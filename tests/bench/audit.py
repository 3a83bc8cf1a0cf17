"""Auditing a long transcript, and the commitments of long dialogues."""
import json
import random
import subprocess

from tropism import HERE, Cost, Tropism, heading, row

DIALOGUES = 500_000
MOVES = 10_000
ACTS = ["assert"] * 6 + ["argue", "question", "challenge", "request", "promise", "accept", "refuse"]
# Atoms, the share of literals that are wrong, and the share of formulas that are no literal.
DIALOGUE_SHAPES = {"literals over 500 atoms, 5% false": (500, 0.05, 0),
                   "formulas over 5,000 atoms, 2% false": (5000, 0.02, 0.3),
                   "formulas over 200 atoms, 2% false": (200, 0.02, 0.3),
                   "formulas over 30 atoms, half false": (30, 0.5, 0.5)}


def dialogue(atoms: int, lies: float, compound: float) -> str:
    """Four agents talk of one world, and get a share of their literals wrong."""
    rng = random.Random(1)

    def literal(is_true: bool = True) -> str:
        atom = rng.randrange(atoms)
        return f"p({atom})" if (atom % 2 == 0) == (is_true != (rng.random() < lies)) else f"~p({atom})"

    def formula() -> str:
        if rng.random() >= compound:
            return literal()
        left, right = literal(rng.random() < 0.5), literal()
        return rng.choice([f"({left} -> {right})", f"({left} | {right})", f"({literal()} & {right})"])

    lines = []
    for _ in range(MOVES):
        sender, receiver = rng.sample("abcd", 2)
        act = "retract" if rng.random() < 0.02 else rng.choice(ACTS)
        content = f"argument([{formula()}, {formula()}], {literal()})" if act == "argue" else formula()
        lines.append(json.dumps({"sender": sender, "receiver": receiver, "performative": act, "content": content}))
    return "\n".join(lines)


def report(tropism: Tropism) -> None:
    log = tropism.folder / "log.jsonl"

    def best(*words: str) -> Cost:
        return min(tropism.command("audit", str(log), *words) for _ in range(tropism.runs))

    heading("Audit of", "Result")
    with log.open("w") as out:
        subprocess.run([tropism.binary, "run", HERE / "request.mas", "--no-db", "--format=jsonl",
                        f"--set=dialogues={DIALOGUES}"], stdout=out, stderr=subprocess.DEVNULL, check=True)
    cost = best("--acl=fipa")
    row("1.5 million messages of `request`, as JSON Lines",
        f"{3 * DIALOGUES / cost.seconds / 1e6:.2f} million messages/s, {cost.megabytes:.0f} MB")
    for name, shape in DIALOGUE_SHAPES.items():
        log.write_text(dialogue(*shape))
        at_end, by_turns = (best("--acl=argumentation", flag).seconds for flag in ("--commitments", "--turns"))
        row(f"10,000 moves: {name}", f"{at_end:.2f} s; {by_turns:.2f} s with `--turns`")
