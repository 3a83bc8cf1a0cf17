"""The model checker, on the dining philosophers."""
import json
import subprocess

from tropism import HERE, Tropism, heading, row

PHILOSOPHERS = HERE.parent.parent / "examples" / "philosophers.mas"


def report(tropism: Tropism) -> None:
    heading("`verify`, philosophers × meals", "States", "Time", "States/s", "Bytes a state")
    for philosophers, meals in ((3, 1), (3, 3), (4, 1)):
        words = ["verify", str(PHILOSOPHERS), f"--set=philosophers={philosophers}", f"--set=meals={meals}",
                 "--no-db", "--quiet", "--format=jsonl"]
        verdict = subprocess.run([str(tropism.binary), *words], capture_output=True, check=True).stdout
        states = json.loads(verdict)["states"]
        cost = min(tropism.command(*words) for _ in range(tropism.runs))
        row(f"{philosophers} × {meals}", f"{states:,}", f"{cost.seconds:.2f} s", f"{states / cost.seconds:,.0f}",
            f"{cost.megabytes * 1e6 / states:.0f}")
