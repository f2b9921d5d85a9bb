"""Totals in the daemon. tests/outage has them through many kills."""

import contextlib
import shutil
import signal
import sqlite3
from pathlib import Path

import pytest
from harness import camstat, parse_json, wait_for
from mqtt_support import (
    ALWAYS,
    BASE,
    DISCOVERY,
    EVENT,
    LAMP,
    SUMMARY,
    configure,
    query,
    wait_caught_up,
)
from website import EditableWebsite

COUNTED = LAMP.replace("}", "totals = true; }")
STEADY = ALWAYS.replace("}", "totals = true; }")
RULES = f"rules = ({COUNTED}, {STEADY});"


def lamp(daemon):
    return daemon.wait_summaries()[-1]["totals"]["lamp"]


def wait_count(daemon, count):
    daemon.wait_for(lambda: lamp(daemon)["count"] >= count, f"{count} activations")


def test_totals_only_grow(tmp_path, start_daemon):
    daemon = start_daemon(*configure(tmp_path, more=RULES))
    wait_count(daemon, 2)
    assert daemon.reload()
    wait_count(daemon, 3)
    configure(tmp_path)
    assert daemon.reload()
    configure(tmp_path, more=RULES, name="yard")
    assert daemon.reload()
    for number, (how, name) in enumerate([(signal.SIGKILL, "yard"), (signal.SIGTERM, "shed")]):
        wait_count(daemon, 4 + number)
        daemon.stop(how)
        configure(tmp_path, more=RULES, name=name)
        daemon.start()
    wait_count(daemon, 7)
    totals = [summary["totals"] for summary in daemon.summaries if "totals" in summary]
    for key in ("count", "seconds"):
        series = [each["lamp"][key] for each in totals]
        assert series == sorted(series)
    assert totals[-1]["lit"]["seconds"] > totals[-1]["lamp"]["seconds"] > 0.5
    assert [folder.name for folder in daemon.state.iterdir()] == ["shed"]


def test_a_restart_is_not_an_activation(tmp_path, start_daemon):
    daemon = start_daemon(*configure(tmp_path, more=RULES))
    for how in signal.SIGTERM, signal.SIGKILL:
        wait_count(daemon, lamp(daemon)["count"] + 1)
        daemon.stop(how)
        daemon.start()
    assert daemon.wait_summaries(5)[-1]["totals"]["lit"]["count"] == 1


def test_a_restart_does_not_announce_an_open_door_again(tmp_path, broker, subscriber, start_daemon):
    slow = ALWAYS.replace("on_delay = 0", "on_delay = 0.5")
    daemon = start_daemon(*configure(tmp_path, more=f"rules = ({slow});"), port=broker.port)
    subscriber.wait_objects(EVENT)
    daemon.stop()
    before = len(daemon.summaries)
    daemon.start()
    assert {each["states"]["lit"] for each in daemon.wait_summaries(8)[before:]} == {1}
    wait_caught_up(daemon, subscriber)
    assert [event["value"] for event in subscriber.objects(EVENT)] == [1]


def test_a_rule_reads_the_whole_total(tmp_path, start_daemon):
    often = '{ name = "often"; value = "totals.lamp.count"; above = 4.5; on_delay = 0; }'
    daemon = start_daemon(*configure(tmp_path, more=f"rules = ({COUNTED}, {often});"))
    wait_count(daemon, 5)
    daemon.stop()
    daemon.start()
    assert daemon.wait_summaries()[-1]["states"]["often"] == 1


def test_reset(tmp_path, broker, subscriber, start_daemon):
    config = configure(tmp_path, "commands = true;", RULES)
    daemon = start_daemon(*config, port=broker.port)

    def totals():
        return parse_json(camstat("status", "--json", *config, env=daemon.env).stdout)["totals"]

    wait_count(daemon, 6)
    refusal = camstat("reset", *config, "lamp", "lump", env=daemon.env, expect=64)
    assert "no totals named lump" in refusal.stderr
    before = totals()["totals.lamp.count"]
    assert before >= 6
    camstat("reset", *config, "lamp", env=daemon.env)
    after = totals()
    assert after["totals.lamp.count"] < before and after["totals.lit.count"] == 1
    subscriber.publish(BASE + "cmd/reset", "lump")
    daemon.wait_log("ignoring cmd/reset: there are no totals named lump")
    subscriber.publish(BASE + "cmd/reset", "lamp")
    daemon.wait_log("set the totals of lamp to zero", 2)
    assert totals()["totals.lit.count"] == 1
    subscriber.publish(BASE + "cmd/reset")
    wait_for(lambda: totals()["totals.lit.count"] == 0, "the reset")
    assert "totals.lit.count 0" in camstat("status", *config, env=daemon.env).stdout

    sensor = subscriber.wait_objects(DISCOVERY)[0]["cmps"]["totals_lamp_count"]
    assert (sensor["name"], sensor["state_class"]) == ("lamp: Activations", "total_increasing")
    wait_caught_up(daemon, subscriber)
    assert "totals" in subscriber.objects(SUMMARY)[-1]
    seqs = [event["seq"] for event in subscriber.objects(EVENT)]
    assert seqs == list(range(len(seqs)))


def test_a_reset_whose_names_are_no_list_clears_nothing(tmp_path):
    with EditableWebsite(tmp_path, *configure(tmp_path, more=RULES)) as site:
        wait_count(site.daemon, 2)
        for names in "lamp", {"lamp": 1}, [1]:
            assert site.ask("reset", names=names).status == 400
        assert lamp(site.daemon)["count"] >= 2


def test_totals_are_written_again_once_a_full_disk_has_room(tmp_path, start_daemon):
    config, card = configure(tmp_path, more=RULES), tmp_path / "card"
    card.mkdir()
    script = (
        f'mount -t tmpfs -o size=128k none {card} && ! cat /dev/zero > {card}/filler; exec "$@"'
    )
    on_full_card = ["unshare", "-Urm", "sh", "-c", script, "sh"]
    daemon = start_daemon(*config, env={"STATE_DIRECTORY": str(card)}, wrapper=on_full_card)
    wait_count(daemon, 3)
    inside = Path(f"/proc/{daemon.process.pid}/root{card}")
    (inside / "filler").unlink()

    def count_after_a_kill():
        """A copy of the files is what a kill would leave."""
        shutil.rmtree(daemon.state / "porch", ignore_errors=True)
        (daemon.state / "porch").mkdir()
        with contextlib.suppress(OSError, sqlite3.Error, IndexError):
            for name in "camstat.db", "camstat.db-wal":
                shutil.copy(inside / "porch" / name, daemon.state / "porch")
            return query(daemon, "SELECT value FROM totals WHERE path = 'totals.lamp.count'")[0]
        return 0

    daemon.wait_for(lambda: count_after_a_kill() >= 3, "the totals on the card")


@pytest.mark.parametrize("junk", [b"", b"junk", bytes(4096)], ids=["empty", "short", "zeros"])
def test_a_damaged_file_is_set_aside(tmp_path, start_daemon, junk):
    daemon = start_daemon(*(config := configure(tmp_path, more=RULES)))
    wait_count(daemon, 1)
    daemon.stop()
    (daemon.state / "porch/camstat.db").write_bytes(junk)
    daemon.start()
    daemon.wait_log("Lost: the totals")
    assert (daemon.state / "porch/camstat.db.damaged-1").read_bytes() == junk
    wait_count(daemon, 2)
    assert "the database was damaged" in camstat("status", *config, env=daemon.env).stdout


def test_with_no_state_folder_it_counts_all_the_same(tmp_path, start_daemon):
    unwritable = {"STATE_DIRECTORY": "/dev/null/state"}
    daemon = start_daemon(*configure(tmp_path, more=RULES), env=unwritable)
    wait_count(daemon, 2)
    assert daemon.reload()
    assert lamp(daemon)["count"] >= 2
    assert "totals.lamp.count" in camstat("status", *configure(tmp_path), env=unwritable).stdout
