"""Agent classes: calls, creation, and the prover."""
from tropism import Tropism, heading, row

COUNTER = """param calls = 1.
class Counter {
  var n: int;
  method add(k: int): int { self.n := self.n + k; return self.n; }
  activity { while true do answer(add) od }
}
main { c := new(Counter); i := 0; while i < $calls do i := c.add(1) od }
"""

# The calls that are answered last arrive first.
CROWD = """param callers = 4.
class Server {
  method open() { skip }  method early() { skip }  method prompt() { skip }  method late() { skip }
  activity {
    answer(open);
    i := 0;
    while i < $callers div 2 do answer(early, prompt); i := i + 1 od;
    while true do answer(late) od
  }
}
class Early { activity { server.early() } }
class Prompt { activity { server.prompt() } }
class Late { activity { server.late() } }
agent server extends Server {}
main {
  i := 0;
  while i < $callers div 2 do new(Late); i := i + 1 od;
  while i < $callers do new(Early); new(Prompt); i := i + 2 od;
  server.open();
}
"""


def outline(assertions: int) -> str:
    steps = "".join(f"{{ self.n = {n} }} self.n := self.n + 1;\n" for n in range(assertions))
    return f"class Cell {{ var n: int; activity {{\n{steps}}} }}\nmain {{ new(Cell) }}\n"


def report(tropism: Tropism) -> None:
    heading("Classes", "Time", "At a tenth of the size")
    for title, source, name, size in (("100,000 calls of a counter", COUNTER, "calls", 100_000),
                                      ("10,000 callers wait at a selective `answer`", CROWD, "callers", 10_000)):
        row(title, *(f"{tropism.run(tropism.source(source), {name: n}).seconds:.2f} s" for n in (size, size // 10)))

    def prove(assertions: int) -> float:
        path = tropism.source(outline(assertions))
        return min(tropism.command("prove", str(path), "--quiet") for _ in range(tropism.runs)).seconds

    row("`prove`, 3,000 assertions", *(f"{prove(n):.2f} s" for n in (3000, 300)))
