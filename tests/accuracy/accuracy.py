"""Scores camstat on public data with known answers, and prints the manual's accuracy tables."""

import argparse
import importlib
import sys
import time
from pathlib import Path

from scoring import ROOT, Camstat, MissingData

# Each is a module with a run().
PARTS = (
    "classifiers",
    "readings",
    "objects",
    "keypoints",
    "health",
    "restarts",
    "motion",
    "motion_peers",
    "kinds",
    "detector",
)
GUIDE = ROOT / "docs/development/accuracy.md"


def describe_data() -> str:
    """The manual's own words on where the data comes from, and how to lay it out."""
    text = GUIDE.read_text()
    return text[text.index("## The data") :]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--camstat", type=Path, required=True)
    parser.add_argument("--data", default="", help="the folder of the data sets")
    parser.add_argument("parts", nargs="*", default=PARTS, help=f"of {', '.join(PARTS)}")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}; choose from {', '.join(PARTS)}")
    if not arguments.data:
        sys.exit(
            f"{describe_data()}\nGather some of these sets, and run: make accuracy DATA=folder"
        )

    camstat = Camstat(arguments.camstat.resolve())
    data = Path(arguments.data).expanduser().resolve()
    missing = []
    for name in arguments.parts:
        start = time.monotonic()
        try:
            importlib.import_module(f"part_{name}").run(camstat, data)
        except MissingData as pattern:
            missing.append(f"{name} was left out, since there is no {pattern}")
            continue
        print(f"({name} took {time.monotonic() - start:.0f} s)", file=sys.stderr)
    if missing:
        sys.exit("\n".join([*missing, f"{GUIDE} says where the data comes from."]))


if __name__ == "__main__":
    main()
