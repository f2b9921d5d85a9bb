"""Brokers, networks and disks that fail."""

import os
import signal
import struct
import time
from pathlib import Path

from harness import STOP_SECONDS, Subscriber, sets, wait_for
from mqtt_support import (
    ALWAYS,
    BASE,
    BAY,
    CAMERA,
    DISCOVERY,
    LAMP,
    STATUS,
    SUMMARY,
    assert_no_gap,
    configure,
    outbox_files,
    retained,
    wait_caught_up,
)

pytest_plugins = ["mqtt_fixtures"]


def test_a_lookup_that_fails_or_hangs(tmp_path, broker, subscriber, start_daemon, world):
    world.set("fail")
    arguments = [*configure(tmp_path), *sets("mqtt.host=broker.invalid")]
    daemon = start_daemon(*arguments, port=broker.port, env=world.env)
    daemon.wait_log("its name was not found")
    daemon.stop()

    # The lookup outlasts this daemon, which measures, stores, reloads and stops all the same.
    world.set("block")
    daemon.start()
    daemon.wait_summaries(10)
    assert daemon.reload()
    daemon.wait_summaries(2)
    assert daemon.stop(within=STOP_SECONDS) == 0 and not subscriber.messages

    daemon.start()
    daemon.wait_summaries(2)
    world.set("")
    wait_caught_up(daemon, subscriber)
    delivered = subscriber.objects(SUMMARY)
    assert delivered == daemon.summaries[: len(delivered)]


def test_everything_returns_after_a_broker_restart(tmp_path, broker, start_daemon):
    broker.stop()
    config = configure(tmp_path, "commands = true;", f"rules = ({ALWAYS});")
    daemon = start_daemon(*config, port=broker.port)
    daemon.wait_log("Connection refused")
    daemon.wait_summaries(8)
    assert daemon.log.count("Connection refused") == 1
    for round_number in (1, 2):
        broker.restart()
        wait_for(lambda: len(retained(broker.port)) == 5, "status, camera, info, state, discovery")
        held = retained(broker.port)
        assert (held[STATUS], held[CAMERA], held[BASE + "state/lit"]) == ("online", "online", "ON")
        sender = Subscriber(broker.port)
        sender.publish(BASE + "cmd/relearn")
        sender.stop()
        daemon.wait_log("learning the scene again", round_number)


def test_two_boards_with_one_name_keep_their_connections(
    tmp_path, broker, subscriber, start_daemon
):
    daemons = [start_daemon(*configure(tmp_path), port=broker.port) for _ in range(2)]
    for daemon in daemons * 2:
        wait_caught_up(daemon, subscriber)
        daemon.wait_summaries(3)
    assert all("warning" not in daemon.log for daemon in daemons)
    assert "offline" not in subscriber.texts(STATUS)


def test_a_late_will_is_put_right(tmp_path, subscriber, relay, start_daemon):
    daemon = start_daemon(*configure(tmp_path, "keepalive = 600;"), port=relay.port)
    subscriber.wait_objects(SUMMARY)
    relay.fail("swallowing")
    daemon.stop(signal.SIGKILL)
    dead = list(relay.circuits)
    relay.mend()
    daemon.start()
    wait_caught_up(daemon, subscriber)
    relay.drop(dead)
    wait_for(lambda: subscriber.texts(STATUS)[-2:] == ["offline", "online"], "the correction")


def test_a_broker_that_never_reads(tmp_path, subscriber, relay, start_daemon):
    config = configure(tmp_path, "frames = true; interval = 0.01; keepalive = 5;")
    daemon = start_daemon(*config, *sets("source.fps=500"), port=relay.port)
    subscriber.wait_objects(BASE + "frame", 50)
    relay.fail("stalled")
    relay.mend()
    daemon.wait_for(lambda: outbox_files(daemon), "the outbox")
    before = daemon.resident_kib()
    daemon.wait_log("it does not answer")
    assert os.environ.get("CAMSTAT_SANITIZER") or daemon.resident_kib() - before < 256
    wait_caught_up(daemon, subscriber)
    assert_no_gap(subscriber.objects(SUMMARY))

    relay.fail("stalled")
    daemon.wait_summaries(5)
    assert daemon.stop(within=STOP_SECONDS) == 0 and outbox_files(daemon)


def test_a_kill_on_a_dead_link_and_a_new_configuration(tmp_path, subscriber, relay, start_daemon):
    config = configure(tmp_path, "keepalive = 600;", f"rules = ({LAMP}); zones = ({BAY});")
    daemon = start_daemon(*config, port=relay.port)
    subscriber.wait_objects(SUMMARY)
    relay.fail("swallowing")
    swallowed = daemon.wait_summaries(10)
    stamp = struct.pack("<QQ", swallowed[-1]["run"], swallowed[-1]["seq"])
    daemon.wait_for(lambda: any(stamp in f.read_bytes() for f in outbox_files(daemon)), "the spill")
    daemon.stop(signal.SIGKILL)

    configure(tmp_path, 'prefix = "moved"; outbox_mib = 0.01;')
    relay.mend()
    daemon.start()
    wait_caught_up(daemon, subscriber, "moved/porch/summary")
    summaries = subscriber.objects("+/porch/summary")
    assert all(summary in summaries for summary in swallowed)
    assert_no_gap(summaries)
    assert_no_gap(subscriber.objects("+/porch/event"))
    assert subscriber.objects("moved/porch/event")
    daemon.wait_for(lambda: not outbox_files(daemon), "the files to go")


def test_a_full_outbox_says_what_it_dropped(tmp_path, subscriber, relay, start_daemon):
    relay.fail("cut")
    config = configure(tmp_path, "interval = 0.01; outbox_mib = 0.01;")
    daemon = start_daemon(*config, *sets("source.fps=100"), port=relay.port)
    daemon.wait_log("the outbox is full")
    daemon.wait_summaries(20)
    daemon.stop()
    assert sum(path.stat().st_size for path in outbox_files(daemon)) <= 0.01 * 2**20
    dropped = int(daemon.log.split(" in all")[-2].split()[-1])

    configure(tmp_path)
    relay.mend()
    daemon.start()
    assert subscriber.wait_objects(SUMMARY)[0] == daemon.summaries[dropped]


def test_with_no_state_folder_a_reload_loses_nothing(tmp_path, subscriber, relay, start_daemon):
    relay.fail("cut")
    unwritable = {"STATE_DIRECTORY": "/dev/null/state"}
    daemon = start_daemon(*configure(tmp_path), port=relay.port, env=unwritable)
    daemon.wait_summaries(8)
    assert daemon.reload()
    relay.mend()
    wait_caught_up(daemon, subscriber)
    assert_no_gap(subscriber.objects(SUMMARY))


def test_a_file_ends_with_the_broker_away(tmp_path, subscriber, relay, start_daemon):
    relay.fail("cut")
    daemon = start_daemon(*configure(tmp_path, loop=False), port=relay.port)
    assert daemon.wait() == 69 and "kept for the next run" in daemon.log
    relay.mend()
    daemon.start()
    assert daemon.wait() == 0
    subscriber.wait_text(STATUS, "offline")
    assert subscriber.objects(SUMMARY) == daemon.summaries


def test_a_prompt_broker_costs_no_flash(tmp_path, broker, subscriber, start_daemon):
    daemon = start_daemon(*configure(tmp_path), port=broker.port)
    subscriber.wait_objects(DISCOVERY)

    def untouched_for_ten_summaries():
        before = [(path, path.stat().st_mtime_ns) for path in daemon.state.rglob("*")]
        daemon.wait_summaries(10)
        return before == [(path, path.stat().st_mtime_ns) for path in daemon.state.rglob("*")]

    assert daemon.wait_for(untouched_for_ten_summaries, "a quiet state folder")


def test_an_idle_thread_sleeps(tmp_path, broker, subscriber, start_daemon):
    daemon = start_daemon(*configure(tmp_path, "interval = 3600;"), port=broker.port)
    subscriber.wait_objects(DISCOVERY)
    subscriber.wait_text(CAMERA, "online")
    tasks = Path(f"/proc/{daemon.process.pid}/task").iterdir()
    ours = [task for task in tasks if (task / "comm").read_text().startswith("mqtt")]
    assert len(ours) == 2

    def switches():
        lines = [line for task in ours for line in (task / "status").read_text().splitlines()]
        return sum(int(line.split()[1]) for line in lines if "ctxt_switches" in line)

    def sleeps_a_second():
        before = switches()
        time.sleep(1)
        states = [(task / "stat").read_text().split()[2] for task in ours]
        return switches() == before and states == ["S", "S"]

    daemon.wait_for(sleeps_a_second, "a second of sleep")
