"""Times camstat beside its peers on real footage, and prints Markdown tables.

The two sides of each ratio take turns within one run, and each figure is the median of its turns.

The gpu part needs nothing but Python, camstat and the clips that it makes in the folder. So to time
a machine that lacks FFmpeg, run that part anywhere first, and take the folder's *.y4m along.
"""

import argparse
import importlib
import sys
import time
from pathlib import Path

from footage import Footage
from program import Camstat
from timing import Bench, use_cores

# Each is a module with a run(). They are imported one by one, since only some need OpenCV.
PARTS = ("core", "views", "filters", "objects", "video", "motion", "classifiers", "readings", "gpu")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--camstat", type=Path, required=True)
    parser.add_argument("--baseline", type=Path, help="an earlier camstat, for the core part")
    parser.add_argument("--folder", type=Path, required=True, help="of the peer and the clips")
    parser.add_argument("--turns", type=int, default=5, help="for each figure")
    parser.add_argument("--seconds", type=float, default=0.25, help="of a turn, roughly")
    parser.add_argument("parts", nargs="*", default=PARTS, help=f"of {', '.join(PARTS)}")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}; choose from {', '.join(PARTS)}")
    arguments.folder.mkdir(parents=True, exist_ok=True)
    bench = Bench(arguments.turns, arguments.seconds)
    camstat = Camstat(arguments.camstat, bench, arguments.baseline)
    footage = Footage(arguments.folder.resolve())
    for name in arguments.parts:
        start = time.monotonic()
        use_cores(1)
        importlib.import_module(f"part_{name}").run(bench, camstat, footage)
        print(f"({name} took {time.monotonic() - start:.0f} s)", file=sys.stderr)


if __name__ == "__main__":
    main()
