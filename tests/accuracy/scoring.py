"""What the parts share: running camstat, finding the data, and printing the manual's tables."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]

Json = dict[str, Any]
Picture = Any  # a two-dimensional array; OpenCV has no annotations


class MissingData(Exception):
    """Holds the pattern that no file matches."""


def find(data: Path, pattern: str) -> list[Path]:
    found = sorted(data.glob(pattern))
    if not found:
        raise MissingData(data / pattern)
    return found


def sets(*settings: str) -> list[str]:
    return [word for setting in settings for word in ("--set", setting)]


# No table depends on these metrics, which would only take time.
CORE_OFF = sets(*(f"{name}.enabled=false" for name in ("stats", "entropy", "edges", "blobs")))


@dataclass
class Camstat:
    path: Path

    def run(
        self, *words: str | Path, feed: Iterable[bytes] = (), state: Path | None = None
    ) -> list[str]:
        """Runs a command to its end, with `feed` as its input, and returns the lines it prints."""
        with (
            tempfile.TemporaryDirectory() as scratch,
            tempfile.TemporaryFile("w+") as out,
            tempfile.TemporaryFile("w+") as log,
        ):
            environment = os.environ | {"STATE_DIRECTORY": str(state or scratch)}
            command = [self.path, *words]
            process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=out, stderr=log, env=environment
            )
            assert process.stdin
            # If camstat stops reading, its log says why.
            with contextlib.suppress(BrokenPipeError), process.stdin:
                process.stdin.writelines(feed)
            if process.wait() != 0:
                log.seek(0)
                sys.exit(f"camstat {words[0]} exited with {process.returncode}:\n{log.read()}")
            out.seek(0)
            return out.readlines()

    def analyze(
        self, *words: str | Path, feed: Iterable[bytes] = (), state: Path | None = None
    ) -> list[Json]:
        lines = self.run("analyze", *CORE_OFF, *words, feed=feed, state=state)
        return [json.loads(line) for line in lines]


def table_row(cells: Sequence[str]) -> str:
    return "|" + "".join(f" {cell} |" if cell else " |" for cell in cells)


def print_table(
    page: str, columns: Sequence[str], rows: Iterable[Sequence[str]], note: str
) -> None:
    """Prints each row as it comes, and then says whether a page of the reference has them all."""
    path = f"docs/reference/{page}.md"
    manual = (ROOT / path).read_text().splitlines()
    print(f"\n### {path}\n\n{table_row(columns)}\n|{'---|' * len(columns)}")
    differing = 0
    for cells in rows:
        line = table_row(cells)
        print(line, flush=True)
        differing += line not in manual
    print(f"\n{note}")
    if differing:
        print(f"The manual differs in {differing} of these rows.", flush=True)
    else:
        print("The manual has these rows.", flush=True)
