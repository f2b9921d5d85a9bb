"""The topics, as a subscriber of a real broker sees them."""

import io
import signal

import pytest
from harness import Broker, Subscriber, camstat, free_port, parse_json, sets, wait_for
from mqtt_support import (
    ALWAYS,
    BASE,
    CAMERA,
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
from PIL import Image

RELEARNED = "learning the scene again"


def test_topics_of_a_clean_run(tmp_path, broker, subscriber, start_daemon):
    daemon = start_daemon(*configure(tmp_path, more=f"rules = ({LAMP});"), port=broker.port)
    events = subscriber.wait_objects(EVENT, 3)
    assert [event["seq"] for event in events[:3]] == [0, 1, 2]
    assert {(event["state"], event["value"]) for event in events} == {("lamp", 0), ("lamp", 1)}

    held = retained(broker.port)
    assert held.pop(STATUS) == held.pop(CAMERA) == "online"
    assert held.pop(BASE + "state/lamp") in ("ON", "OFF")
    info = parse_json(held.pop(BASE + "info"))
    assert info["version"] in camstat("--version").stdout and info["source"].endswith("lamp.y4m")
    assert info["width"] == 32 and info["format"] and info["device"] and info["memory"]["plan"] > 0
    assert list(held) == ["homeassistant/device/camstat_porch/config"]

    assert daemon.stop() == 0
    subscriber.wait_text(STATUS, "offline")
    delivered = subscriber.objects(SUMMARY)
    assert delivered == daemon.summaries[: len(delivered)]
    assert len(delivered) == len(daemon.summaries) or outbox_files(daemon)
    assert not subscriber.texts(BASE + "frame") and not subscriber.texts(BASE + "snapshot")
    assert "warning" not in daemon.log


def test_the_will_follows_a_kill(tmp_path, broker, subscriber, start_daemon):
    daemon = start_daemon(*configure(tmp_path, "home_assistant = false;"), port=broker.port)
    subscriber.wait_objects(SUMMARY)
    daemon.stop(signal.SIGKILL)
    subscriber.wait_text(STATUS, "offline")
    assert retained(broker.port)[STATUS] == "offline"
    assert not subscriber.texts("homeassistant/#")


@pytest.mark.parametrize("qos", [0, 1, 2])
def test_a_file_ends_with_all_delivered(tmp_path, broker, subscriber, start_daemon, qos):
    config = configure(tmp_path, f"qos = {qos}; frames = true;", loop=False)
    daemon = start_daemon(*config, port=broker.port)
    assert daemon.wait() == 0
    subscriber.wait_text(STATUS, "offline")
    assert subscriber.objects(SUMMARY) == daemon.summaries
    frames = [report["frame"] for report in subscriber.objects(BASE + "frame")]
    assert frames == list(range(sum(summary["frames"] for summary in daemon.summaries)))
    assert not outbox_files(daemon)


def test_with_no_camera_states_are_unknown(tmp_path, broker, subscriber, start_daemon):
    config = configure(tmp_path, more=f"rules = ({ALWAYS});")
    start_daemon(*config, *sets('source.command=["false"]'), port=broker.port)
    assert subscriber.wait_objects(BASE + "info")[0]["width"] is None
    held = retained(broker.port)
    assert (held[STATUS], held[CAMERA], held[BASE + "state/lit"]) == ("online", "offline", "None")


def test_a_reload_is_silent(tmp_path, broker, subscriber, start_daemon):
    daemon = start_daemon(*configure(tmp_path, more=f"rules = ({ALWAYS});"), port=broker.port)
    subscriber.wait_text(BASE + "state/lit", "ON")
    subscriber.wait_text(CAMERA, "online")
    start = len(subscriber.messages)
    for _ in range(3):
        assert daemon.reload()
        wait_caught_up(daemon, subscriber)
    assert not {m.payload for m in subscriber.messages[start:]} & {b"offline", b"None", b"OFF", b""}
    assert_no_gap(subscriber.objects(SUMMARY))


def test_a_reload_to_another_broker_says_goodbye(tmp_path, broker, subscriber, start_daemon):
    other = Broker(tmp_path / "other")
    other.start()
    try:
        daemon = start_daemon(
            *configure(tmp_path, f'host = "127.0.0.1"; port = {broker.port};'),
            *sets("mqtt.enabled=true"),
        )
        subscriber.wait_text(STATUS, "online")
        configure(tmp_path, f'host = "127.0.0.1"; port = {other.port};')
        assert daemon.reload()
        subscriber.wait_text(STATUS, "offline")
        wait_for(lambda: retained(other.port).get(STATUS) == "online", "the other broker")
    finally:
        other.stop()


def test_what_is_gone_is_cleared(tmp_path, broker, subscriber, start_daemon):
    def wait_topics(*wanted):
        wait_for(lambda: {t for t in retained(broker.port) if "/state/" in t} == set(wanted), "it")

    config = configure(tmp_path, more=f"rules = ({LAMP}, {ALWAYS});")
    daemon = start_daemon(*config, port=broker.port)
    wait_topics(BASE + "state/lamp", BASE + "state/lit")
    configure(tmp_path, more=f"rules = ({ALWAYS});")
    assert daemon.reload()
    wait_topics(BASE + "state/lit")

    daemon.stop(signal.SIGKILL)
    configure(tmp_path, 'prefix = "site/b"; home_assistant = false;', f"rules = ({LAMP});")
    daemon.start()
    wanted = {"site/b/porch/" + leaf for leaf in ("status", "camera", "info", "state/lamp")}
    wait_for(lambda: set(retained(broker.port)) == wanted, "the old topics to go")


def test_commands_are_off_by_default(tmp_path, broker, subscriber, start_daemon):
    daemon = start_daemon(*configure(tmp_path, "snapshots = true;"), port=broker.port)
    subscriber.wait_objects(SUMMARY)
    subscriber.publish(BASE + "cmd/relearn")
    subscriber.publish(BASE + "cmd/snapshot")
    daemon.wait_summaries(5)
    wait_caught_up(daemon, subscriber)
    assert RELEARNED not in daemon.log and not subscriber.texts(BASE + "snapshot")


def pictures(subscriber: Subscriber) -> list[bytes]:
    return [m.payload for m in list(subscriber.messages) if m.topic == BASE + "snapshot"]


def test_commands_are_obeyed_unless_retained(tmp_path, broker, subscriber, start_daemon):
    subscriber.publish(BASE + "cmd/relearn", "PRESS", retain=True)
    daemon = start_daemon(
        *configure(tmp_path, "commands = true; snapshots = true;"), port=broker.port
    )
    daemon.wait_log("ignoring the retained")
    subscriber.publish(BASE + "cmd/snapshot", "PRESS", retain=True)
    subscriber.publish(BASE + "cmd/relearn", "", retain=True)  # which only clears it
    subscriber.publish(BASE + "cmd/reboot")
    daemon.wait_log("no such command; it knows relearn, reset, snapshot")
    daemon.wait_summaries(3)
    assert RELEARNED not in daemon.log and not pictures(subscriber)

    subscriber.publish(BASE + "cmd/relearn")
    daemon.wait_log(RELEARNED)
    subscriber.publish(BASE + "cmd/snapshot")
    picture = Image.open(io.BytesIO(daemon.wait_for(lambda: pictures(subscriber), "a picture")[0]))
    assert (picture.format, picture.size) == ("JPEG", (32, 32))
    assert BASE + "snapshot" not in retained(broker.port)


def test_no_picture_leaves_without_snapshots(tmp_path, broker, subscriber, start_daemon):
    config = configure(tmp_path, "commands = true;", f"rules = ({LAMP});")
    daemon = start_daemon(*config, port=broker.port)
    subscriber.wait_objects(SUMMARY)
    subscriber.publish(BASE + "cmd/snapshot")
    daemon.wait_log("mqtt.snapshots is off")
    subscriber.wait_objects(EVENT, 3)
    assert not pictures(subscriber)


@pytest.mark.parametrize(
    "mqtt, more, count", [("", f"rules = ({ALWAYS});", 1), ("snapshot_interval = 1;", "", 2)]
)
def test_snapshots_unasked(tmp_path, broker, subscriber, start_daemon, mqtt, more, count):
    daemon = start_daemon(*configure(tmp_path, f"snapshots = true; {mqtt}", more), port=broker.port)
    daemon.wait_for(lambda: len(pictures(subscriber)) >= count, "pictures")
    assert all(picture.startswith(b"\xff\xd8") for picture in pictures(subscriber))


@pytest.mark.parametrize(
    "mqtt, words",
    [
        ('prefix = "a/#";', "topic levels"),
        ('prefix = "a/";', "topic levels"),
        ('discovery_prefix = "";', "topic levels"),
        ('host = "broker:1883";', "bare host name"),
        ('host = "mqtt://me:hunter2@broker";', "bare host name"),
        ('password_file = "p";', "needs a username"),
        ('password = "hunter2";', "password_file"),
        ('tls = { enabled = true; cert_file = "c"; };', "needs key_file"),
        ("snapshot_interval = 5;", "needs snapshots"),
    ],
)
def test_bad_settings_name_their_line(tmp_path, mqtt, words):
    result = camstat("check", *configure(tmp_path, mqtt), expect=78)
    assert "camstat.conf:3" in result.stderr and words in result.stderr
    assert "hunter2" not in result.stderr + result.stdout


def test_check_and_run_agree_that_a_summary_is_too_long(tmp_path, start_daemon):
    zones = ", ".join(f'{{ name = "bay_{number}"; }}' for number in range(256))
    config = configure(tmp_path, more=f"zones = ({zones}); blobs = {{ enabled = true; }};")
    refusal = camstat("check", *config, expect=78).stderr
    daemon = start_daemon(*config, port=free_port())
    assert daemon.wait() == 78 and refusal.splitlines()[-1] in daemon.log
