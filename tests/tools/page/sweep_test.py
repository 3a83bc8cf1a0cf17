"""Reads what `tropism sweep` writes with programs that others wrote. Usage: sweep_test.py TROPISM"""
import csv
import json
import os
import pty
import random
import statistics
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

from selenium.webdriver.chrome.webdriver import WebDriver

import browser

ROOT = Path(__file__).resolve().parents[3]
TROPISM = Path(sys.argv.pop(1)).resolve()

READ_PAGE = """
const all = (root, selector) => [...root.querySelectorAll(selector)];
const texts = (root, selector) => all(root, selector).map((element) => element.textContent.trim());
const box = (element) => element.getBoundingClientRect().toJSON();
return {
  notes: texts(document, "p"), foreign: all(document, "script, img, link").length,
  tables: all(document, "table").map((table) => all(table, "tr").slice(1).map((row) => texts(row, "td"))),
  charts: all(document, "figure").map((figure) => ({
    title: texts(figure, "b")[0], legend: texts(figure, "span"), labels: texts(figure, "text:not(.y)"),
    frame: box(figure.querySelector("svg")), parts: all(figure, "text, circle, path").map(box),
    ticks: all(figure, ".grid").map((line) => [Number(line.nextSibling.textContent), box(line).y]),
    dots: all(figure, "circle").map(box), ranges: all(figure, ".range").map(box),
    bars: all(figure, ".deviation").map(box)}))};
"""


class SweepTest(unittest.TestCase):
    driver: WebDriver

    @classmethod
    def setUpClass(cls) -> None:
        cls.driver = browser.start()
        cls.addClassCleanup(cls.driver.quit)

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def sweep(self, source: str, *options: str, status: int = 0) -> str:
        (self.folder / "main.mas").write_text(source, encoding="utf-8")
        done = subprocess.run([TROPISM, "sweep", "main.mas", *options], cwd=self.folder, capture_output=True)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout.decode()

    def page(self) -> Any:
        self.driver.get((self.folder / "a.html").as_uri())
        page = self.driver.execute_script(READ_PAGE)  # type: ignore[no-untyped-call]
        self.assertEqual(self.driver.get_log("browser"), [])  # type: ignore[no-untyped-call]
        self.assertEqual(page["foreign"], 0)
        for chart in page["charts"]:
            frame = chart["frame"]
            for part in chart["parts"]:
                self.assertTrue(frame["left"] <= part["left"] <= part["right"] <= frame["right"], chart["title"])
                self.assertTrue(frame["top"] <= part["top"] <= part["bottom"] <= frame["bottom"], chart["title"])
        return page

    def test_the_plot_shows_what_the_rows_hold(self) -> None:
        rows = list(csv.DictReader(self.sweep(
            (ROOT / "examples/market.mas").read_text(), "--vary", "sellers=[5, 8, 20]", "--vary", "stock=1..2",
            "--seeds", "1..4", "--shuffle", "--measure", "buyer(N): paid(Price)", "-o", "a.html").splitlines()))
        page = self.page()
        self.assertEqual([chart["title"] for chart in page["charts"]], ["Price against sellers", "Price against stock"])
        chart = page["charts"][0]
        self.assertEqual(chart["legend"], ["stock = 1", "stock = 2"])
        (low, bottom), (high, top) = chart["ticks"][0], chart["ticks"][-1]
        cases = [(sellers, stock) for stock in ("1", "2") for sellers in ("5", "8", "20")]
        self.assertEqual(len(chart["dots"]), len(cases))
        table = {tuple(row[:2]): [float(cell) for cell in row[2:]] for row in page["tables"][0]}
        for case, dot, line, bar in zip(cases, chart["dots"], chart["ranges"], chart["bars"]):
            runs = [statistics.mean(int(row["Price"]) for row in rows
                                    if (row["sellers"], row["stock"], row["seed"]) == (*case, seed)) for seed in "1234"]
            mean, deviation = statistics.mean(runs), statistics.stdev(runs)
            for shown, true in zip(table[case], (4, mean, deviation, min(runs), max(runs))):
                self.assertAlmostEqual(shown, true, delta=0.001)
            for y, true in ((dot["y"] + dot["height"] / 2, mean), (line["top"], max(runs)), (line["bottom"], min(runs)),
                            (bar["top"], mean + deviation), (bar["bottom"], mean - deviation)):
                self.assertAlmostEqual(y, bottom + (true - low) / (high - low) * (top - bottom), delta=0.3)
        first, second, third = (dot["x"] for dot in chart["dots"][:3])
        self.assertAlmostEqual((second - first) / (third - first), 3 / 15, delta=0.01)

    def test_any_numbers_fit_their_chart(self) -> None:
        for values in ("[0]", "[-7]", "[-9e307, 9e307]", "[1e-300, 2e-300]", "[1, 10, 100, 1000]", "1..40",
                       "[9007199254740992, 9007199254740994]", "[1000000.25, 1000000.5]", "[-123456789012, 5]"):
            with self.subTest(values):
                self.sweep("param v = 0. agent a { p($v). }", "--vary", f"v={values}", "--measure", "a: p(X)",
                           "-o", "a.html")
                (chart,) = self.page()["charts"]
                ticks = [value for value, _ in chart["ticks"]]
                self.assertEqual(ticks, sorted(set(ticks)))

    def test_text_stays_text_and_failures_are_shown(self) -> None:
        self.sweep('param v = a. agent a { p($v). } expect a: not p("<script>").',
                   "--vary", 'v=["<img src=x>", "a&amp;b", "<script>"]', "--measure", 'a: p(X) & X != "</h2><img>"',
                   "-o", "a.html", status=1)
        page = self.page()
        (chart,) = page["charts"]
        self.assertEqual(chart["title"], "solutions in a run against v")
        self.assertEqual(chart["labels"], ["<img src=x>", "a&amp;b", "<script>", "v"])
        self.assertEqual(len(chart["dots"]), 2)
        self.assertTrue(any(note.startswith("FAIL") and "<script>" in note for note in page["notes"]))

    def test_any_text_comes_back_from_the_rows(self) -> None:
        chance = random.Random(1)
        texts = ["".join(chance.choices("ab1=+-@'\",; \t\r\n\\é€", k=chance.randrange(6))) for _ in range(300)]
        facts = "".join(f"p({number}, {json.dumps(text, ensure_ascii=False)}). " for number, text in enumerate(texts))
        source = f"agent a {{ {facts} }}"
        lines = self.sweep(source, "--measure", "a: p(_, Text)", "--format", "jsonl").split("\n")[:-1]
        self.assertEqual([json.loads(line)["Text"] for line in lines], texts)

        self.sweep(source, "--measure", "a: p(_, Text)", "-o", "a.csv")
        with open(self.folder / "a.csv", newline="", encoding="utf-8") as file:
            cells = [row["Text"] for row in csv.DictReader(file, strict=True)]
        self.assertEqual([cell.removeprefix("'") for cell in cells], texts)
        self.assertEqual([cell for cell in cells if cell.startswith(tuple("=+-@\t\r\n 1"))], [])
        imported = subprocess.run(["sqlite3", "-json", ":memory:", ".import --csv a.csv t", "SELECT Text FROM t"],
                                  cwd=self.folder, capture_output=True, check=True)
        self.assertEqual([row["Text"] for row in json.loads(imported.stdout)], cells)

    def test_a_terminal_shows_progress_and_is_not_steered(self) -> None:
        (self.folder / "main.mas").write_text(
            r'param n = 0. agent a { p("a\u{1b}[2J"). I(t). action t: $n = 1 -> true. tropism again: [self, t] I(t). }')
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        with subprocess.Popen([TROPISM, "sweep", "main.mas", "--vary", "n=0..1", "--measure", "a: p(X)",
                               "--max-rounds", "1000000000000"], cwd=self.folder, stdout=theirs, stderr=theirs,
                              env={**os.environ, "TERM": "xterm"}) as sweep:
            os.close(theirs)
            shown = b""
            while b"\r1 of 2 runs" not in shown:
                shown += os.read(ours, 4096)
            sweep.terminate()
        self.assertIn(b"0,0,a\\u{1", shown)
        self.assertNotIn(b"\x1b[2J", shown)


if __name__ == "__main__":
    unittest.main()
