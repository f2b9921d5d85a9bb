"""What the MQTT tests share: a light camera called porch, and checks on what was delivered."""

import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import Any

from harness import Daemon, Json, Subscriber, wait_for, write_y4m

BASE = "camstat/porch/"
SUMMARY, EVENT, STATUS, CAMERA = (BASE + leaf for leaf in ("summary", "event", "status", "camera"))
DISCOVERY = "homeassistant/device/+/config"

LAMP = '{ name = "lamp"; value = "stats.mean"; above = 0.5; on_delay = 0; off_delay = 0; }'
ALWAYS = '{ name = "lit"; value = "stats.mean"; above = 0.1; on_delay = 0; }'
BAY = '{ name = "bay"; polygon = ((0, 0), (0.5, 0), (0.5, 1), (0, 1)); }'


def configure(
    folder: Path, mqtt: str = "", more: str = "", name: str = "porch", loop: bool = True
) -> list[str | Path]:
    """Writes, or rewrites, a configuration, and returns the arguments that select it.

    The camera is a lamp that blinks twice a second, at 20 frames a second.
    """
    if not (clip := folder / "lamp.y4m").exists():
        write_y4m(clip, 32, 32, [bytes([level] * 1024) for level in [64] * 5 + [192] * 5], fps=20)
    interval = "" if "interval =" in mqtt.replace("_interval", "") else "interval = 0.1;"
    (path := folder / "camstat.conf").write_text(
        f'name = "{name}";\n'
        f'source = {{ path = "lamp.y4m"; loop = {str(loop).lower()}; }};\n'
        f"mqtt = {{ {interval} {mqtt} }};\n{more}\n"
        + "".join(
            f"{metric} = {{ enabled = false; }};\n"
            for metric in ("entropy", "edges", "blobs", "health")
            if f"{metric} =" not in more
        )
    )
    return ["-c", path]


def retained(port: int) -> dict[str, str]:
    """What a newcomer is told."""
    newcomer = Subscriber(port)
    newcomer.publish("test/end", "now")
    newcomer.wait_text("test/end", "now")
    newcomer.stop()
    return {m.topic: m.payload.decode() for m in newcomer.messages if m.retained}


def first_arrivals(messages: list[Json]) -> dict[int, list[int]]:
    """Each run's `seq` numbers, without repeats."""
    runs = defaultdict(list)
    for run, seq in dict.fromkeys((message["run"], message["seq"]) for message in messages):
        runs[run].append(seq)
    return runs


def assert_no_gap(messages: list[Json]) -> None:
    assert messages
    for numbers in first_arrivals(messages).values():
        assert numbers == list(range(len(numbers)))


def wait_caught_up(daemon: Daemon, subscriber: Subscriber, topic: str = SUMMARY) -> None:
    """Waits for a summary that is newer than this call to arrive."""
    newest = daemon.wait_summaries()[-1]
    mark = f'{{"run":{newest["run"]},"seq":{newest["seq"]},'
    daemon.wait_for(
        lambda: any(text.startswith(mark) for text in subscriber.texts(topic)), "the backlog"
    )


def wait_delivered(summaries: list[Json], subscriber: Subscriber, topic: str = SUMMARY) -> None:
    wanted = {(summary["run"], summary["seq"]) for summary in summaries}
    assert wanted
    wait_for(
        lambda: wanted <= {(each["run"], each["seq"]) for each in subscriber.objects(topic)},
        "every summary",
    )


def outbox_files(daemon: Daemon) -> list[Path]:
    return sorted(daemon.state.rglob("outbox-*"))


def query(daemon: Daemon, sql: str, *parameters: object) -> list[Any]:
    """Runs one statement on the database of the daemon's only camera. Gives the first column."""
    (path,) = daemon.state.glob("*/camstat.db")
    with closing(sqlite3.connect(path)) as database, database:
        return [row[0] for row in database.execute(sql, parameters)]
