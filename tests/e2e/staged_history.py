"""Writes days of a shop's history into a camera's database, as stored-formats.md describes it.

    site.daemon.stop()    # it has made the database
    staged = stage(site.daemon.state / "shop", days=14)
    site.daemon.start()
    staged.count("lines.door.in", start, end)    # the right answer

The shop has a line `door` and a rule `open` with totals. It is open from 9 to 18 in the time zone
of this process, and its camera was away from 11:00 to 13:00 three days ago. The history starts at
midnight `days` ago, and ends with the last whole minute. The demo uses it too, with another name
for the line and no rule.
"""

import json
import random
import sqlite3
import struct
import time
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

COUNTER, GAUGE, STATE = 0, 1, 2
HAS_MILLISECONDS, HAS_SUM = 1, 2
MINUTE, QUARTER = 60, 900
OPENS, CLOSES = 9, 18
# The values that a camera records by default, besides its answers.
FAULTS = ("covered", "dark", "overexposed", "blurred", "frozen", "moved")
MEASUREMENTS = ["stats.mean", "stats.std", "entropy.bits", "edges.count", "edges.density"]
MEASUREMENTS += ["blobs.count", "health.sharpness", "health.change", "motion.share"]
RULE_SERIES = {"totals.open.count": COUNTER, "totals.open.seconds": COUNTER, "states.open": STATE}


@dataclass
class StagedEvent:
    time: float
    members: dict[str, str | int]
    path: str  # of the counter that it adds one to, or ""


@dataclass
class Staged:
    start: int
    end: int
    gap: range
    line: str
    has_rule: bool
    events: list[StagedEvent] = field(default_factory=list)

    def series(self) -> dict[str, int]:
        """The kind of each value that is recorded, by its path."""
        return {
            "watched": STATE,
            **{f"lines.{self.line}.{direction}": COUNTER for direction in ("in", "out")},
            **(RULE_SERIES if self.has_rule else {}),
            **{f"states.{name}": STATE for name in FAULTS},
            **dict.fromkeys(MEASUREMENTS, GAUGE),
        }

    def count(self, path: str, start: float = 0, end: float = float("inf")) -> int:
        return sum(event.path == path and start <= event.time < end for event in self.events)


def midnight(days_ago: int) -> int:
    today = datetime.now().replace(hour=0, minute=0, second=0, microsecond=0)
    return int((today - timedelta(days=days_ago)).timestamp())


def plan_events(staged: Staged, days: int, crossings_a_day: int) -> None:
    chance = random.Random(1)
    for day in range(days, -1, -1):
        opens, closes = (midnight(day) + hour * 3600 for hour in (OPENS, CLOSES))
        if staged.has_rule:
            staged.events += [
                StagedEvent(opens, {"state": "open", "value": 1}, "totals.open.count"),
                StagedEvent(closes, {"state": "open", "value": 0}, ""),
            ]
        for _ in range(round(crossings_a_day * chance.uniform(0.8, 1.2))):
            direction = chance.choice(("in", "out"))
            when = chance.triangular(opens, closes, opens + 5.5 * 3600)
            members: dict[str, str | int] = {"line": staged.line, "direction": direction}
            staged.events.append(StagedEvent(when, members, f"lines.{staged.line}.{direction}"))
    # After a restart, a daemon may say again what has not changed.
    staged.events.append(StagedEvent(midnight(0) + 10 * 3600, {"state": "open", "value": 1}, ""))
    seen = (e for e in staged.events if e.time < staged.end and int(e.time) not in staged.gap)
    staged.events = sorted(seen, key=lambda event: event.time)
    totals: Counter[str] = Counter()
    for event in staged.events:
        totals[event.path] += 1
        if "line" in event.members:
            event.members["total"] = totals[event.path]


def encode(ids: dict[str, int], seconds: int, sums: dict[str, float]) -> bytes:
    """The first cell has the time, and the others share it."""
    cells = [
        struct.pack("<HBId", ids["watched"], HAS_MILLISECONDS | HAS_SUM, seconds * 1000, seconds)
    ]
    for path in list(ids)[1:]:
        if value := sums.get(path):
            cells.append(struct.pack("<HBd", ids[path], HAS_SUM, value))
        else:
            cells.append(struct.pack("<HB", ids[path], 0))
    return b"".join(cells)


def write_spans(
    database: sqlite3.Connection, ids: dict[str, int], staged: Staged, span: int, first: int
) -> int:
    """Returns the seconds for which the shop was open."""
    counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for event in staged.events:
        counts[int(event.time // span * span)][event.path] += 1
    rows, open_seconds = [], 0
    for start in range(first, staged.end, span):
        if start in staged.gap:
            continue
        seconds = min(span, staged.end - start)
        hour = time.localtime(start).tm_hour
        on = seconds * (OPENS <= hour < CLOSES)
        sums = dict.fromkeys(MEASUREMENTS, seconds * (0.2 + hour / 41))
        sums |= {"states.open": on, "totals.open.seconds": on, **counts.get(start, {})}
        rows.append((start, encode(ids, seconds, sums)))
        open_seconds += on
    table = "minutes" if span == MINUTE else "quarters"
    database.executemany(f"INSERT INTO {table} VALUES (?, ?)", rows)
    return open_seconds


def write_series(database: sqlite3.Connection, series: dict[str, int]) -> dict[str, int]:
    for place, (path, kind) in enumerate(series.items()):
        database.execute(
            "INSERT INTO series (path, kind, answer, place) VALUES (?, ?, ?, ?)",
            (path, kind, kind == COUNTER, place),
        )
    return dict(database.execute("SELECT path, id FROM series ORDER BY place"))


def write_events(
    database: sqlite3.Connection, events: list[StagedEvent], jpeg: bytes | None
) -> None:
    for number, event in enumerate(events, 1):
        members = "," + json.dumps(event.members, separators=(",", ":"))[1:]
        database.execute(
            "INSERT INTO events VALUES (?1, 1, ?1, 0, 0, ?2, ?3, 0)", (number, event.time, members)
        )
        if jpeg:
            database.execute("INSERT INTO pictures VALUES (?, ?)", (number, jpeg))


def write_total(database: sqlite3.Connection, path: str, value: float) -> None:
    key = 0xCBF29CE484222325
    for byte in path.encode():
        key = (key ^ byte) * 0x100000001B3 % 2**64
    (signed,) = struct.unpack("q", struct.pack("Q", key))
    database.execute(
        "REPLACE INTO totals (key, path, value) VALUES (?, ?, ?)", (signed, path, value)
    )


def stage(
    folder: Path,
    days: int = 14,
    crossings_a_day: int = 120,
    jpeg: bytes | None = None,
    kept_days: int = 90,
    line: str = "door",
    has_rule: bool = True,
) -> Staged:
    """Replaces the history of a stopped daemon. With a `jpeg`, each event has it for its picture.
    Only the last `kept_days` get minutes and events."""
    gap = range(midnight(3) + 11 * 3600, midnight(3) + 13 * 3600)
    staged = Staged(midnight(days), int(time.time()) // MINUTE * MINUTE, gap, line, has_rule)
    plan_events(staged, days, crossings_a_day)
    kept_from = midnight(min(days, kept_days))
    with closing(sqlite3.connect(folder / "camstat.db")) as database, database:
        for table in ("events", "pictures", "series", "minutes", "quarters", "doubted_minutes"):
            database.execute(f"DELETE FROM {table}")
        ids = write_series(database, staged.series())
        write_spans(database, ids, staged, MINUTE, kept_from)
        open_seconds = write_spans(database, ids, staged, QUARTER, staged.start)
        write_events(database, [event for event in staged.events if event.time >= kept_from], jpeg)
        for path, kind in staged.series().items():
            if kind == COUNTER:
                total = open_seconds if path == "totals.open.seconds" else staged.count(path)
                write_total(database, path, total)
    return staged
