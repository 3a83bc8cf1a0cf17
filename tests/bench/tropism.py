"""Runs the binary as a whole process, and measures it."""
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
Sizes = dict[str, int]


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    megabytes: float


@dataclass(frozen=True)
class Tropism:
    binary: Path
    folder: Path
    runs: int

    @property
    def database(self) -> Path:
        return self.folder / "run.db"

    def command(self, *words: str) -> Cost:
        start = time.perf_counter()
        with subprocess.Popen([self.binary, *words], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
            assert process.stderr
            diagnostics = process.stderr.read().decode()
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            raise RuntimeError(f"tropism {' '.join(words)} failed:\n{diagnostics}")
        return Cost(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6)

    def run_once(self, program: Path, sizes: Sizes, durable: bool = False, output: str = "--quiet") -> Cost:
        settings = [f"--set={name}={value}" for name, value in sizes.items()]
        if durable:
            self.database.unlink(missing_ok=True)
        return self.command("run", str(program), output, f"--db={self.database}" if durable else "--no-db", *settings)

    def run(self, program: Path, sizes: Sizes, durable: bool = False, output: str = "--quiet") -> Cost:
        return min(self.run_once(program, sizes, durable, output) for _ in range(self.runs))

    def source(self, text: str) -> Path:
        path = self.folder / "generated.mas"
        path.write_text(text)
        return path


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells: str) -> None:
    row(*cells)
    print("|---" * len(cells) + "|")
