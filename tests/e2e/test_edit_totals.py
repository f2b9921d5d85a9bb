"""Totals follow the page's operations."""

import time

from harness import sets, y4m_header
from motion_stage import HEIGHT, LEARNING_FRAMES, MOTION_ONLY, WIDTH, frames
from painter import walk
from website import EditableWebsite

DOOR = {"name": "door", "from": [0.5, 0.2], "to": [0.5, 0.8]}
BUSY = {"name": "busy", "value": "lines.door.out", "above": 0.5, "totals": True}


def test_totals_follow_a_rename_and_a_swap_and_a_new_item_starts_at_zero(tmp_path):
    settings = sets("name=cam", "mqtt.interval=0.01", "source.timeout=600")
    pictures = list(frames(2, walk((0, -10, 60), (2, 130, 60))))
    with EditableWebsite(tmp_path, "-", *MOTION_ONLY, *settings) as site:
        daemon = site.daemon

        def show(picture):
            count = len(daemon.summaries)
            daemon.feed(b"FRAME\n" + picture)
            daemon.wait_for(lambda: len(daemon.summaries) > count, "its summary")

        def totals():
            show(pictures[-1])
            summary = daemon.summaries[-1]
            counts = {name: each["count"] for name, each in summary.get("totals", {}).items()}
            return summary.get("lines", {}) | counts

        def edit(op, key, expected=None, **details):
            answer = site.edit(op, key, **details)
            assert answer.status == 200, answer.body
            if expected:
                daemon.wait_for(lambda: totals() == expected, f"the totals {expected}")

        daemon.feed(y4m_header(WIDTH, HEIGHT))
        show(pictures[0])
        edit("add", "lines", item=DOOR)
        edit("add", "rules", item=BUSY)
        for number, picture in enumerate(pictures):
            show(picture)
            if number >= LEARNING_FRAMES:
                time.sleep(0.1)  # the daemon times a pipe's frames by the clock
        one_out, one_in, none = {"in": 0, "out": 1}, {"in": 1, "out": 0}, {"in": 0, "out": 0}
        daemon.wait_for(lambda: totals() == {"door": one_out, "busy": 1}, "a crossing")

        edit("rename", "lines", {"gate": one_out, "busy": 1}, name="door", to="gate")
        edit("reverse", "lines", {"gate": one_in, "busy": 1}, name="gate")
        # The rule is off by now, so its count cannot be a new activation.
        edit("rename", "rules", {"gate": one_in, "used": 1}, name="busy", to="used")
        edit("delete", "lines", name="gate")
        edit("add", "lines", {"gate": none}, item=DOOR | {"name": "gate"})
        again = BUSY | {"name": "used", "value": "lines.gate.out"}
        edit("add", "rules", {"gate": none, "used": 0}, item=again)
