"""SIGHUP: a good configuration takes over unnoticed, and a bad one changes nothing."""

import os
import socket

import pytest
from harness import SMALL_AND_QUICK, sets, y4m_header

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
