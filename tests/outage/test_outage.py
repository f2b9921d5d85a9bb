"""No summary or event is lost to cut links and kills, but for the last second before a kill."""

import os
import random
import signal
import time

from mqtt_support import (
    EVENT,
    LAMP,
    STATUS,
    SUMMARY,
    assert_no_gap,
    configure,
    outbox_files,
    retained,
    wait_caught_up,
)

pytest_plugins = ["part_fixtures", "mqtt_fixtures"]

# What the link does, and when the daemon is killed.
OUTAGES = [
    ("cut", None),
    ("swallowing", None),  # the daemon must find out by itself
    ("open", "during"),
    ("swallowing", "during"),
    ("cut", "during"),
    ("stalled", "during"),
    ("cut", "in the replay"),
    ("flickering", None),  # it swallows for a while, then the same connection carries on
    ("cut", "twice"),
    ("swallowing", "twice"),
]


def test_outages(tmp_path, broker, subscriber, relay, start_daemon):
    config = configure(tmp_path, "interval = 0.05; keepalive = 5;", f"rules = ({LAMP});")
    daemon = start_daemon(*config, port=relay.port)
    count = int(os.environ.get("OUTAGES", len(OUTAGES)))
    chance = random.Random(1)
    wait_caught_up(daemon, subscriber)
    kills = {}

    def kill():
        run = daemon.summaries[-1]["run"]
        kills[run] = time.time()
        daemon.stop(signal.SIGKILL)
        daemon.start()
        daemon.wait_for(lambda: daemon.summaries[-1]["run"] != run, "the next run")

    for number in range(count):
        link, death = OUTAGES[number % len(OUTAGES)]
        relay.fail("swallowing" if link == "flickering" else link)
        time.sleep(chance.uniform(0.2, 2))
        for _ in range({"during": 1, "twice": 2}.get(death, 0)):
            kill()
            time.sleep(chance.uniform(0, 1))
        failed = [circuit for circuit in relay.circuits if circuit.state != "open"]
        if link == "flickering":
            relay.fail("open")
        relay.mend()
        if death == "in the replay":
            heard = len(subscriber.messages)
            while len(subscriber.messages) < heard + 10 and daemon.process.poll() is None:
                time.sleep(0.001)
            kill()
        if death and link != "open":
            relay.drop(failed)
        wait_caught_up(daemon, subscriber)
        daemon.wait_for(lambda: not outbox_files(daemon), "an empty outbox")
        relay.drop([] if link == "flickering" else failed)

    daemon.wait_for(lambda: retained(broker.port)[STATUS] == "online", "the status")
    wait_caught_up(daemon, subscriber)
    summaries, events = subscriber.objects(SUMMARY), subscriber.objects(EVENT)
    for messages in (summaries, events):
        assert_no_gap(sorted(messages, key=lambda message: message["seq"]))

    made = {(summary["run"], summary["seq"]): summary for summary in daemon.summaries}
    heard = {(summary["run"], summary["seq"]): summary for summary in summaries}
    # A kill can fall between publishing a summary and printing it.
    assert all(made.get(key, summary) == summary for key, summary in heard.items())
    lost = [made[key] for key in made.keys() - heard.keys() if key[0] in kills]
    oldest = max((kills[summary["run"]] - summary["time"] for summary in lost), default=0)
    print(
        f"\n{count} outages, {len(kills)} kills: {len(heard)} summaries and "
        f"{len({(e['run'], e['seq']) for e in events})} events with no gap, "
        f"{len(summaries) - len(heard)} repeats; the oldest summary lost was made "
        f"{oldest:.2f} s before its kill"
    )
    assert oldest <= 1
