"""How the cost of ordinary rules grows, and two of them beside CLIPS."""
import shutil
import subprocess
from pathlib import Path

from tropism import HERE, Tropism, heading, row

LARGEST = 100_000
# A shape that takes longer at one size is not tried at the next.
PATIENCE_SECONDS = 0.5


def growth(tropism: Tropism, program: Path) -> list[str]:
    size = LARGEST // 100
    larger = tropism.run(program, {"n": size})
    while True:
        size *= 10
        smaller, larger = larger, tropism.run(program, {"n": size})
        if size == LARGEST or larger.seconds > PATIENCE_SECONDS:
            return [f"{size:,}", f"{larger.seconds:.2f} s", f"{larger.seconds / smaller.seconds:.1f}",
                    f"{larger.megabytes:,.0f} MB"]


def clips_seconds(tropism: Tropism, name: str, size: int) -> float:
    script = tropism.folder / "run.clips"
    script.write_text(f'(defglobal ?*n* = {size} ?*ok* = FALSE)\n(load* "{HERE}/peers/clips/{name}.clp")\n(reset)\n'
                      '(progn (bind ?began (time)) (prepare) (run)\n'
                      '  (printout t "RESULT " ?*ok* " " (- (time) ?began) crlf))\n(exit)\n')
    out = subprocess.run(["clips", "-f2", script], stdin=subprocess.DEVNULL, capture_output=True, text=True, check=True)
    _, is_right, seconds = next(line for line in out.stdout.splitlines() if line.startswith("RESULT")).split()
    if is_right != "TRUE":
        raise RuntimeError(f"CLIPS got a wrong result on {name}")
    return float(seconds)


def report(tropism: Tropism) -> None:
    heading("Shape", "Size", "Time", "Ratio to a tenth", "Memory")
    for program in sorted((HERE / "shapes").glob("*.mas")):
        row(program.stem, *growth(tropism, program))
    if not shutil.which("clips"):
        return
    print()
    heading("Rules", "Tropism", "CLIPS", "× CLIPS")
    for title, program, size in (("dispatcher, 20,000 jobs", HERE / "shapes/dispatcher.mas", 20_000),
                                 ("Miss Manners, 128 guests", HERE / "manners.mas", 128)):
        own = tropism.run(program, {"n": size}).seconds
        theirs = clips_seconds(tropism, program.stem, size)
        row(title, f"{own:.3f} s", f"{theirs:.2f} s", f"{theirs / own:.0f}")
