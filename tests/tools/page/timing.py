"""Prints the seconds that a page takes to open, and the milliseconds of a step and of a scroll. For the benchmark."""
import sys
import time
from pathlib import Path

import browser

PAINTED = "requestAnimationFrame(() => setTimeout(arguments[0]))"
# The mean time from one frame to the next, while each frame scrolls far or steps on.
FRAMES = """
const [scrolls, done] = arguments;
const began = performance.now();
let frames = 0;
(function frame() {
  if (frames++ === 120) return done((performance.now() - began) / 120);
  if (scrolls) document.getElementById("diagram").scrollTop += 5000;
  else document.dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowUp", repeat: true}));
  requestAnimationFrame(frame);
})();
"""

with browser.start() as driver:
    began = time.perf_counter()
    driver.get(Path(sys.argv[1]).resolve().as_uri() + "#seq=100000")
    driver.execute_async_script(PAINTED)
    print(time.perf_counter() - began, *(driver.execute_async_script(FRAMES, scrolls) for scrolls in (False, True)))
