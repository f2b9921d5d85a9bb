"""Reads a daemon's history as a user would."""

import csv
import io
from typing import Any

from harness import Argument, Daemon, Json, camstat, parse_json, sets

ALWAYS_ON = 'rules=({name="open"; value="stats.mean"; above=-1; totals=true; needs_light=false})'


def run(daemon: Daemon, command: str, *arguments: Argument, **options: Any) -> str:
    """For a camera that is named shop."""
    return camstat(command, *sets("name=shop"), *arguments, env=daemon.env, **options).stdout


def history(daemon: Daemon, *arguments: Argument) -> list[Json]:
    return [parse_json(line) for line in run(daemon, "history", "--json", *arguments).splitlines()]


def table(text: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(text)))


def sum_of(daemon: Daemon, path: str, by: str = "day", since: str = "yesterday") -> float:
    rows = history(daemon, path, "--by", by, "--from", since)
    return float(sum(row[path] or 0 for row in rows))
