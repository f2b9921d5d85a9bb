"""SIGHUP: a good configuration takes over unnoticed, and a bad one changes nothing."""

import http.client
import json
import os
import signal
import socket

import pytest
from harness import SMALL_AND_QUICK, STATS_ONLY, STOP_SECONDS, free_port, sets, y4m_header

LIT = 'rules = ({ name = "lit"; value = "stats.mean"; above = 0.001; on_delay = 0; });\n'
PATTERN = 'name = "a"; source = { path = "pattern"; };\n'


def assert_unbroken(summaries):
    assert [summary["seq"] for summary in summaries] == list(range(len(summaries)))
    assert len({summary["run"] for summary in summaries}) == 1


def test_a_reload_breaks_no_sequence_and_no_state(tmp_path, broker, subscriber, start_daemon):
    config = tmp_path / "a.conf"
    config.write_text(PATTERN + LIT)
    health = sets("health={learn=0.1; on_delay=600}")
    daemon = start_daemon("-c", config, *SMALL_AND_QUICK, *health, port=broker.port)
    for state in ("dark", "overexposed", "covered", "frozen", "moved", "blurred"):
        subscriber.wait_text(f"camstat/a/state/{state}", "OFF")
    subscriber.wait_text("camstat/a/state/lit", "ON")
    subscriber.wait_objects("camstat/a/summary", len(daemon.wait_summaries()))
    before = {m.topic: m.payload for m in subscriber.messages if m.payload.isalpha()}
    heard = len(subscriber.messages)

    config.write_text(PATTERN + LIT + 'zones = ({ name = "all"; });')
    for _ in range(2):
        assert daemon.reload()
        subscriber.wait_objects("camstat/a/summary", len(daemon.wait_summaries(2)))
    summaries = subscriber.objects("camstat/a/summary")
    assert "all" in summaries[-1]["mean"]["zones"]
    assert_unbroken(summaries)
    for message in subscriber.messages[heard:]:
        assert message.topic != "camstat/a/event"
        assert message.payload == before.get(message.topic, message.payload)

    config.write_text(PATTERN.replace('"a"', '"b"'))
    assert daemon.reload()
    subscriber.wait_text("camstat/a/status", "offline")
    subscriber.wait_text("camstat/b/camera", "online")


def test_a_bad_configuration_leaves_the_old_one_running(tmp_path, start_daemon):
    config = tmp_path / "a.conf"
    config.write_text(PATTERN)
    daemon = start_daemon("-c", config, *SMALL_AND_QUICK)
    daemon.wait_summaries()
    descriptors = daemon.descriptors()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        for text, cause in [
            (f'{PATTERN}@include "{tmp_path}"', "a.conf:2: @include"),
            (PATTERN + "stats = { evry = 2; };", "did you mean every"),
            (PATTERN + "stats = { work_group = [4096, 4096]; };", "stats.work_group"),
            (PATTERN.replace("pattern", "absent.y4m"), "absent.y4m"),
            (PATTERN + f"http = {{ enabled = true; port = {port}; }};", str(port)),
        ]:
            config.write_text(text)
            assert not daemon.reload()
            assert cause in daemon.log.split("keeping the old configuration")[-1]
            daemon.wait_summaries()
    config.unlink()
    assert not daemon.reload()
    os.mkfifo(config)
    assert not daemon.reload()
    assert_unbroken(daemon.wait_summaries())
    assert daemon.descriptors() == descriptors


def test_a_reload_keeps_its_place_in_a_pipe(start_daemon):
    daemon = start_daemon("-", *SMALL_AND_QUICK, *sets("source.timeout=600"))
    daemon.feed(y4m_header(32, 16) + b"FRAME\n" + bytes([51]) * 300)
    daemon.wait_log("is measuring")
    assert daemon.reload()
    daemon.feed(bytes([51]) * 212)
    assert daemon.wait() == 0
    assert [summary["mean"]["stats"]["mean"] for summary in daemon.summaries] == [
        pytest.approx(0.2)
    ]


def command(script, *arguments):
    words = ", ".join(json.dumps(str(word)) for word in ("sh", "-c", script, "sh", *arguments))
    return f'name = "a"; source = {{ command = [{words}]; timeout = 0.5; }};\n'


def emitting(letter):
    """A script for frames of that letter's level."""
    return f"while printf 'P5 16 16 255 {letter * 256}'; do sleep 0.02; done"


def level(summary):
    return round(255 * summary["mean"]["stats"]["mean"])


def test_a_source_that_gives_no_frame_is_refused(tmp_path, broker, subscriber, start_daemon):
    config = tmp_path / "a.conf"
    config.write_text(command(f"echo >> {tmp_path}/starts; {emitting('A')}"))
    daemon = start_daemon("-c", config, *SMALL_AND_QUICK, port=broker.port)
    subscriber.wait_text("camstat/a/camera", "online")
    heard = len(subscriber.texts("camstat/a/camera"))
    (tmp_path / "clip.mp4").write_bytes(b"\0\0\0\x18ftypmp42" + bytes(500))
    os.mkfifo(tmp_path / "unwritten")
    for source in (
        'name = "a"; source = { path = "clip.mp4"; };',
        'name = "a"; source = { path = "unwritten"; timeout = 0.1; };',
        'name = "a"; source = { command = ["no-such-program"]; };',
        'name = "a"; source = { command = ["false"]; };',
        command("sleep 600"),
    ):
        config.write_text(source)
        assert not daemon.reload()
    assert {level(summary) for summary in daemon.wait_summaries(2)} == {ord("A")}
    assert (tmp_path / "starts").read_text() == "\n"
    assert len(subscriber.texts("camstat/a/camera")) == heard


def test_a_device_that_only_one_can_hold_changes_hands_or_comes_back(tmp_path, start_daemon):
    def holding(script):
        return command(f"exec 9> {tmp_path}/device; flock -n 9 || exit 1; {script}")

    config = tmp_path / "a.conf"
    config.write_text(holding(emitting("A")))
    daemon = start_daemon("-c", config, *SMALL_AND_QUICK)
    daemon.wait_summaries()
    config.write_text(holding(emitting("B")))
    assert daemon.reload() and level(daemon.wait_summaries(2)[-1]) == ord("B")
    config.write_text(holding("exit 3"))
    assert not daemon.reload() and level(daemon.wait_summaries(2)[-1]) == ord("B")


def test_a_pipe_goes_on_within_a_frame_and_gains_colour(tmp_path, start_daemon):
    config, pipe = tmp_path / "a.conf", tmp_path / "frames"
    os.mkfifo(pipe)
    source = 'name = "a"; source = { path = "frames"; timeout = %d; width = %d; };\n'
    config.write_text(source % (5, 16))
    daemon = start_daemon("-c", config, *STATS_ONLY, *sets("mqtt.interval=0.05"))
    red = b"FRAME\n" + bytes([76] * 256 + [85] * 256 + [255] * 256)
    with pipe.open("wb", buffering=0) as frames:
        frames.write(b"YUV4MPEG2 W16 H16 C444 XCOLORRANGE=FULL\n" + red + red[:100])
        daemon.wait_for(lambda: daemon.summaries, "a summary")
        config.write_text(source % (7, 16) + 'channel = "red";')
        assert daemon.reload()
        frames.write(red[100:] + red + red[:400])
        daemon.wait_for(lambda: len(daemon.summaries) > 1, "the next")
        config.write_text(source % (7, 32) + 'channel = "red";')
        assert not daemon.reload()
        frames.write(red[400:])
    assert daemon.wait() == 0
    assert [level(summary) for summary in daemon.summaries] == [76, 254, 254]


def test_the_old_configuration_measures_while_the_new_is_prepared(tmp_path, start_daemon):
    config, go = tmp_path / "a.conf", tmp_path / "go"
    config.write_text(PATTERN)
    daemon = start_daemon("-c", config, *SMALL_AND_QUICK)
    daemon.wait_summaries()
    late = command(f"touch {go}.asked; until test -e {go}; do sleep 0.02; done; {emitting('B')}")
    config.write_text(late.replace("0.5", "60"))
    daemon.process.send_signal(signal.SIGHUP)
    daemon.wait_for(tmp_path.joinpath("go.asked").exists, "the new command")
    daemon.wait_summaries(5)
    go.touch()
    daemon.wait_log("reloaded")
    assert level(daemon.wait_summaries(2)[-1]) == ord("B")

    config.write_text(command("sleep 600").replace("0.5", "60"))
    daemon.process.send_signal(signal.SIGHUP)
    assert_unbroken(daemon.wait_summaries(3))
    assert daemon.stop(within=STOP_SECONDS) == 0


def test_what_did_not_change_is_not_touched(tmp_path, broker, subscriber, start_daemon):
    config, port, password = tmp_path / "a.conf", free_port(), tmp_path / "password"
    password.write_text("the first password")
    rest = PATTERN + 'mqtt = { username = "a"; password_file = "password"; };'
    config.write_text(f"{rest} http = {{ enabled = true; port = {port}; }};")
    daemon = start_daemon("-c", config, *SMALL_AND_QUICK, port=broker.port)
    subscriber.wait_objects("camstat/a/summary")
    page = http.client.HTTPConnection("127.0.0.1", port)

    def update():
        page.request("GET", "/update.json")
        return json.load(page.getresponse())

    def connections():
        subscriber.wait_objects("camstat/a/summary", len(daemon.wait_summaries()))
        return broker.log.read_text().count(" as camstat")

    before, held = update(), page.sock
    assert daemon.reload() and update()["id"] == before["id"]
    config.write_text(config.read_text() + 'zones = ({ name = "all"; });')
    assert daemon.reload()
    after = update()
    assert after["id"] != before["id"] and after["history"][0] == before["history"][0]
    assert page.sock is held and connections() == 1

    password.write_text("the second password")
    config.write_text(f'{rest} http = {{ enabled = true; port = {port}; bind = "localhost"; }};')
    assert daemon.reload() and connections() == 2
    page.close()
    assert update()["history"][0] == before["history"][0]
    assert "offline" not in subscriber.texts("camstat/a/status")
