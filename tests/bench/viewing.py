"""The page of a run of 102,000 messages, in headless Chromium."""
import shutil
import subprocess

from tropism import HERE, Sizes, Tropism, heading, row

RUNS: dict[str, Sizes] = {"2 agents": {"dialogues": 34_000},
                          "1,010 agents": {"clients": 1000, "servers": 10, "dialogues": 34}}


def report(tropism: Tropism) -> None:
    if not shutil.which("chromedriver"):
        print("Timing the page needs Chromium, its driver and Selenium; `./dev install` brings them.")
        return
    page = tropism.folder / "run.html"
    heading("102,000 messages", "Writing", "Size", "Opening", "A frame, stepping", "A frame, scrolling")
    for name, sizes in RUNS.items():
        tropism.run_once(HERE / "request.mas", sizes, durable=True)
        cost = min(tropism.command("view", str(tropism.database), "-o", str(page)) for _ in range(tropism.runs))
        timing = ["/usr/bin/python3", str(HERE.parent / "tools" / "page" / "timing.py"), str(page)]
        opening, step, scroll = min([*map(float, subprocess.check_output(timing).split())] for _ in range(tropism.runs))
        row(name, f"{cost.seconds:.1f} s", f"{page.stat().st_size / 1e6:.0f} MB", f"{opening:.1f} s", f"{step:.0f} ms",
            f"{scroll:.0f} ms")
