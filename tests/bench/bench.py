#!/usr/bin/env python3
"""Times Tropism beside its peers, and checks how its costs grow. docs/performance.md gives the method."""
import argparse
import tempfile
from pathlib import Path

import audit
import classes
import cluster
import commands
import growth
import output
import outside
import rates
import shapes
import verifying
import viewing
from tropism import Tropism

PARTS = {"rates": rates.report, "growth": growth.report, "shapes": shapes.report,
         "output": output.report, "outside": outside.report,
         "cluster": cluster.report, "audit": audit.report, "classes": classes.report,
         "verifying": verifying.report, "viewing": viewing.report, "commands": commands.report}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tropism", help="the binary")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--runs", type=int, default=3, help="each figure is the best of so many")
    options = parser.parse_args()
    for part in options.only:
        with tempfile.TemporaryDirectory() as folder:
            PARTS[part](Tropism(Path(options.tropism).resolve(), Path(folder), options.runs))
        print(flush=True)


if __name__ == "__main__":
    main()
