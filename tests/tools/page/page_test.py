"""Uses the pages of `tropism view` in Chromium, as a reader would. Usage: page_test.py TROPISM"""
import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

from selenium.webdriver.chrome.webdriver import WebDriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

import browser

ROOT = Path(__file__).resolve().parents[3]
TROPISM = Path(sys.argv.pop(1)).resolve()

# Steps through the whole dialogue, and reads the panels at each message.
READ_ALL = """
const texts = (root, selector) => [...root.querySelectorAll(selector)].map((element) => element.textContent);
const seen = {};
document.dispatchEvent(new KeyboardEvent("keydown", {key: "Home"}));
for (let last = null; last !== location.hash;) {
  last = location.hash;
  seen[texts(document, "#event .badge")] = {
    minds: [...document.querySelectorAll(".mind")].map((mind) => ["beliefs", "desires", "intentions"].map(
      (part) => texts(mind, `.${part} .kept code, .${part} .added code`).sort())),
    causes: texts(document, ".cause .term"), places: texts(document, ".cause small"),
    spark: texts(document, ".spark").map((text) => Number(/\\d+/.exec(text)))};
  document.dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowDown"}));
}
return seen;
"""


class PageTest(unittest.TestCase):
    driver: WebDriver

    @classmethod
    def setUpClass(cls) -> None:
        cls.driver = browser.start()
        cls.addClassCleanup(cls.driver.quit)

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def tearDown(self) -> None:
        self.assertEqual(self.driver.get_log("browser"), [])  # type: ignore[no-untyped-call]

    def tropism(self, *words: str) -> str:
        done = subprocess.run([TROPISM, *words], cwd=self.folder, capture_output=True, text=True, timeout=300)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        return done.stdout

    def ask(self, command: str, *words: str) -> list[Any]:
        return [json.loads(line) for line in self.tropism(command, "run.db", *words, "--format=jsonl").splitlines()]

    def store(self, program: str, *options: str, command: str = "run") -> None:
        (self.folder / "run.db").unlink(missing_ok=True)
        self.tropism(command, str(ROOT / program), "--db=run.db", "--quiet", *options)

    def view(self, *options: str, fragment: str = "") -> None:
        name = f"{len(list(self.folder.iterdir()))}.html"
        self.tropism("view", "run.db", "-o", name, *options)
        self.driver.get((self.folder / name).as_uri() + fragment)

    def texts(self, selector: str) -> list[str]:
        script = "return [...document.querySelectorAll(arguments[0])].map((element) => element.textContent)"
        return list(self.driver.execute_script(script, selector))  # type: ignore[no-untyped-call]

    def press(self, *keys: str, within: str = "#diagram") -> None:
        self.driver.find_element(By.CSS_SELECTOR, within).send_keys(*keys)

    def click(self, selector: str) -> None:
        self.driver.find_element(By.CSS_SELECTOR, selector).click()

    def assert_agrees_with_commands(self, *options: str) -> None:
        self.view(*options)
        seen = self.driver.execute_script(READ_ALL)  # type: ignore[no-untyped-call]
        messages = [event for event in self.ask("replay", *options) if event["event"] == "sent"]
        self.assertTrue(messages)
        for message in messages:
            shown = seen[f"Message {message['seq']}"]
            for agent, parts in zip((message["sender"], message["receiver"]), shown["minds"], strict=True):
                mind = self.ask("mind", agent, f"--at={message['seq']}")[0]
                intentions = [intention["act"] for intention in mind["intentions"]]
                self.assertEqual(parts, [sorted(mind["beliefs"]), sorted(mind["desires"]), sorted(intentions)])
            chain = self.ask("why", str(message["seq"]), "--depth=2")[1:]
            end = next((place for place, link in enumerate(chain) if link["event"] == "sent"), len(chain))
            causes = [link for link in chain[:end] if "term" in link]
            self.assertEqual(shown["causes"], [link["term"] for link in causes])
            self.assertEqual(shown["places"], [link["place"] for link in causes if link["rule"]])
            self.assertEqual(shown["spark"], [link["seq"] for link in chain[end:end + 1]])

    def test_minds_and_causes_are_those_of_mind_and_why(self) -> None:
        for program in ("examples/contract_net.mas", "examples/fipa_request.mas", "examples/belief_exchange.mas"):
            with self.subTest(program):
                self.store(program)
                self.assert_agrees_with_commands()

    def test_a_counter_example_opens_the_same_way(self) -> None:
        self.store("tests/tools/page/race.mas", command="verify")
        self.view()
        self.assertIn("counter-example", self.texts("#totals")[0])
        self.assertEqual(self.texts("#event .badge"), ["unmet at shop"])
        self.assert_agrees_with_commands()

    def test_keys_step_and_the_url_keeps_the_selection(self) -> None:
        self.store("examples/fipa_request.mas")
        self.view()
        self.assertEqual(self.texts(".state.current text"), ["requested"])
        self.assertLessEqual({"agree", "refuse"}, set(self.texts(".arc.allowed text")))
        self.assertEqual(self.texts(".arc.taken text"), ["request"])
        self.assertIn("trigger delegate", self.texts(".source")[0])
        self.press(Keys.DOWN, Keys.RIGHT, Keys.RIGHT)
        self.assertEqual(set(self.texts(".state.current text")), {"failed"})
        self.assertTrue(self.driver.current_url.endswith("#seq=3"))
        self.driver.refresh()
        self.assertEqual(self.texts("#event .badge"), ["Message 3"])
        self.press(Keys.END)
        self.assertIn("stock(book, 1)", self.texts(".beliefs .added code"))
        self.assertIn("stock(book, 2)", self.texts(".beliefs .removed code"))
        self.click("#diagram-1")
        self.click(".spark button")
        self.assertEqual(self.texts("#event .badge"), ["Message 1"])

    def test_marks_filters_and_themes(self) -> None:
        self.store("tests/tools/page/faulty.mas")
        self.view()
        marks = [event["event"] for event in self.ask("replay") if event["event"] != "sent"]
        self.assertEqual(set(marks), {"violation", "late", "timeout", "broken"})
        for mark in marks:
            self.press("n")
            self.assertRegex(self.texts("#event .badge")[0], f"^{mark} at ")
        for name, typed, left in (("status", "succeeded", "asker:1"), ("agent", "slow", "asker:2"),
                                  ("text", "MILK query", "asker:3")):
            self.press(typed, within=f"#{name}")
            self.assertEqual(self.texts(".conversation b"), ["All", left])
            self.press(Keys.ESCAPE)
        self.press("ask", within="#protocol")
        self.press(Keys.HOME, Keys.DOWN, within="#conversations")
        self.driver.refresh()
        self.assertEqual(self.texts(".label b"), ["query", "inform"])
        ground = self.driver.find_element(By.TAG_NAME, "body").value_of_css_property
        before = ground("background-color")
        self.press(Keys.ENTER, within="#theme")
        self.assertNotEqual(ground("background-color"), before)

    def test_content_is_text(self) -> None:
        self.store("tests/tools/page/faulty.mas")
        self.view()
        self.assertIn('note("</script><!-- <img src=x onerror=alert(1)> & ; #1 %% é")', self.texts(".beliefs code"))
        self.assertIn("<b>bold</b>", self.texts(".said")[0])
        self.assertIn("'<i>end</i>'", self.texts(".head"))
        self.assertEqual(self.texts("img"), [])

    def test_penalties_end_where_the_audit_does(self) -> None:
        self.store("examples/negotiation.mas")
        self.view()
        self.assertEqual(self.texts("#commitments li"), ["O(fickle) added: #1 buyer -> fickle question(genuine)"])
        self.press(Keys.END)
        stores = [line for line in self.ask("audit", "--commitments") if line.get("A") or line.get("O")]
        self.assertCountEqual(self.texts("figcaption"),
                              [f"{store['agent']}{store['honesty']} {store['cooperation']}" for store in stores])

    def test_an_infinite_penalty_runs_along_the_top(self) -> None:
        (self.folder / "main.mas").write_text("""
            acl grave extends argumentation { penalty promise = infinite. }
            agent a speaks grave { I(question(b, p)). I(promise(b, q)). }
            agent b speaks grave { }""")
        self.tropism("run", "main.mas", "--db=run.db")
        self.view()
        self.press(Keys.END)
        self.assertEqual(self.texts("figcaption"), ["ainfinite 0", "b0 1"])
        paths = self.driver.find_elements(By.CSS_SELECTOR, "#penalties path.honesty, #penalties path.cooperation")
        self.assertEqual([str(path.get_attribute("d")).split("V")[-1] for path in paths],
                         ["100H600", "0H600", "50H600", "100H600"])

    def test_a_long_run_is_drawn_in_part_and_says_what_it_leaves_out(self) -> None:
        self.store("tests/bench/request.mas", "--set=clients=500", "--set=servers=2", "--set=dialogues=4")
        self.view("--max-messages=5000", fragment="#seq=4321")
        self.assertIn("holds 5,000 messages and leaves out 1,000", self.texts("#notes")[0])
        self.assertEqual(self.texts(".head"), ["client × 500", "server × 2"])
        self.click("#fold")
        self.assertEqual(self.texts("[aria-selected=true] .gutter b"), ["4321"])
        self.assertLess(len(self.texts(".row, .lifeline")), 60)
        self.assert_agrees_with_commands("--from=5990", "--to=5992")
        self.tropism("prune", "run.db", "--before=5000")
        self.assert_agrees_with_commands("--from=5999")


if __name__ == "__main__":
    unittest.main()
