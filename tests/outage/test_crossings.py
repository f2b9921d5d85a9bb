"""Through kills and outages, a subscriber's totals are the crossings that it was told of, and all
that there were but for each kill's last second."""

import os
import random
import signal
import time

from harness import sets
from motion_stage import DOOR, LEARNING_FRAMES, MOTION_ONLY, clip
from mqtt_support import EVENT, SUMMARY, query, wait_caught_up
from painter import walk

pytest_plugins = ["part_fixtures", "mqtt_fixtures"]

FPS, PERIOD, WALKERS = 25, 0.6, 12
# Walker n is on the line at n * PERIOD + 0.75 s, in one of three lanes.
WALKS = [
    walk((n * PERIOD, -10, lane), (n * PERIOD + 1.5, 170, lane), size=12)
    for n, lane in zip(range(WALKERS), [32, 60, 88] * WALKERS, strict=False)
]


def crossed_by(seconds):
    return sum(LEARNING_FRAMES / FPS + n * PERIOD + 0.75 <= seconds for n in range(WALKERS))


def test_totals_through_kills_and_outages(tmp_path, subscriber, relay, start_daemon):
    kills, chance = max(int(os.environ.get("OUTAGES", "10")) // 5, 4), random.Random(1)
    (video := tmp_path / "walkers.y4m").write_bytes(clip(60, *WALKS, fps=FPS))
    settings = [video, *MOTION_ONLY, *sets("name=porch", DOOR, "mqtt.interval=0.05")]
    daemon = start_daemon(*settings, port=relay.port)

    def played():
        """Seconds of the video, in the present run."""
        summaries = daemon.summaries
        run = [each for each in summaries if each["run"] == summaries[-1]["run"]]
        return sum(each["frames"] + each["dropped"] for each in run) / FPS

    least = most = 0
    for number in range(kills):
        daemon.wait_summaries()
        daemon.wait_for(lambda: played() > 2.5, "the first walker")
        relay.fail(["cut", "swallowing", "open"][number % 3])
        time.sleep(chance.uniform(0.5, 3))
        daemon.stop(signal.SIGKILL)
        least, most = least + crossed_by(played() - 1), most + crossed_by(played() + 0.2)
        relay.drop(relay.circuits)
        relay.mend()
        daemon.start()
    daemon.wait_summaries()
    daemon.wait_for(lambda: played() > 11, "the last walker")
    wait_caught_up(daemon, subscriber)

    told = {(e["run"], e["seq"]): e["total"] for e in subscriber.objects(EVENT) if "line" in e}
    summaries = sorted(subscriber.objects(SUMMARY), key=lambda summary: summary["time"])
    totals = [summary["lines"]["door"]["out"] for summary in summaries]
    print(f"\n{kills} kills: {totals[-1]} crossings, of {least + WALKERS} to {most + WALKERS}")
    assert totals == sorted(totals) and least + WALKERS <= totals[-1] <= most + WALKERS
    assert sorted(told.values()) == list(range(1, totals[-1] + 1))

    daemon.stop()
    stored = query(daemon, "SELECT value FROM totals WHERE path = 'lines.door.out'")
    assert stored == query(daemon, "SELECT count(*) FROM events WHERE members LIKE '%\"door\"%'")
