"""The model checker, on the dining philosophers and cryptographers, and on an agent that gathers beliefs."""
import json
import os
import subprocess
import time
from pathlib import Path

from tropism import HERE, Tropism, heading, row

EXAMPLES = HERE.parent.parent / "examples"


def measure(tropism: Tropism, file: Path, **settings: int) -> list[str]:
    words = ["verify", str(file), *(f"--set={name}={value}" for name, value in settings.items()),
             "--no-db", "--quiet", "--format=jsonl"]
    verdict = subprocess.run([str(tropism.binary), *words], capture_output=True, check=True).stdout
    states = json.loads(verdict)["states"]
    cost = min(tropism.command(*words) for _ in range(tropism.runs))
    return [f"{states:,}", f"{cost.seconds:.2f} s", f"{states / cost.seconds:,.0f}",
            f"{cost.megabytes * 1e6 / states:.0f}"]


def mcmas(diners: int, runs: int) -> str:
    """MCMAS names a folder with the program `mcmas` and its models, `dc3.ispl` and so on."""
    if "MCMAS" not in os.environ:
        return ""
    folder = Path(os.environ["MCMAS"])
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        said = subprocess.run([folder / "mcmas", folder / f"dc{diners}.ispl"], capture_output=True, check=True).stdout
        times.append(time.perf_counter() - began)
        if b"is TRUE in the model" not in said:
            raise RuntimeError(f"MCMAS did not prove its model of {diners} diners")
    return f"{min(times):.2f} s"


def report(tropism: Tropism) -> None:
    columns = ("States", "Time", "States/s", "Bytes a state")
    heading("`verify`, philosophers × meals", *columns)
    for philosophers, meals in ((3, 1), (3, 3), (4, 1)):
        row(f"{philosophers} × {meals}",
            *measure(tropism, EXAMPLES / "philosophers.mas", philosophers=philosophers, meals=meals))
    heading("`verify`, dining cryptographers", *columns, "MCMAS")
    for diners in range(3, 9):
        row(str(diners), *measure(tropism, EXAMPLES / "dining_cryptographers.mas", diners=diners),
            mcmas(diners, tropism.runs))
    heading("`verify`, beliefs gathered one by one", *columns)
    for beliefs in (1000, 10_000, 100_000):
        row(f"{beliefs:,}", *measure(tropism, HERE / "gathering.mas", beliefs=beliefs))
