"""What was measured during an outage: whose it is, when it goes, and what time it bears."""

import json
import re
import sys
import time

import pytest
from harness import Subscriber, camstat, strace
from mqtt_support import SUMMARY, configure, outbox_files, wait_delivered

pytest_plugins = ["mqtt_fixtures"]

CAMERA = "import os, time\nwhile os.write(1, b'P5 32 32 255 ' + bytes(1024)): time.sleep(0.02)"


def unnamed(folder, password, file="unnamed.conf"):
    command = json.dumps([sys.executable, "-c", CAMERA, password])
    text = configure(folder)[1].read_text().split("\n", 2)[2]
    (path := folder / file).write_text(f"source = {{ command = {command}; }};\n{text}")
    return ["-c", path]


def name_of(daemon):
    daemon.wait_summaries()
    return re.findall(r"(\S+) is measuring", daemon.log)[-1]


def test_a_generated_name_is_kept(tmp_path, subscriber, relay, start_daemon):
    relay.fail("cut")
    daemon = start_daemon(*unnamed(tmp_path, "old"), port=relay.port)
    name = name_of(daemon)
    unnamed(tmp_path, "newer")
    assert daemon.reload() and name_of(daemon) == name
    daemon.stop()

    config = unnamed(tmp_path, "newest")
    assert name in camstat("check", *config, env=daemon.env).stdout
    relay.mend()
    daemon.start()
    wait_delivered(daemon.wait_summaries(), subscriber, f"camstat/{name}/summary")

    # The first source is now another file's, and so another camera's.
    assert name_of(start_daemon(*unnamed(tmp_path, "old", "b.conf"), env=daemon.env)) != name
    # A second daemon from the same file is another camera too.
    assert name_of(start_daemon(*unnamed(tmp_path, "other"), env=daemon.env)) != name


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("same_source", [False, True])
def test_a_backlog_follows_only_its_own_camera(
    tmp_path, subscriber, relay, start_daemon, restart, same_source
):
    relay.fail("cut")
    daemon = start_daemon(*(config := configure(tmp_path)), port=relay.port)
    stored = daemon.wait_summaries(8)
    configure(tmp_path, name="yard")
    if not same_source:
        (tmp_path / "other.y4m").write_bytes((tmp_path / "lamp.y4m").read_bytes())
        config[1].write_text(config[1].read_text().replace("lamp.y4m", "other.y4m"))
    if restart:
        daemon.stop()
        daemon.start()
    else:
        assert daemon.reload()
    relay.mend()
    topic = "camstat/yard/summary"
    wait_delivered(daemon.wait_summaries(3)[-1:], subscriber, topic)
    assert [each in subscriber.objects(topic) for each in stored] == [same_source] * len(stored)
    assert bool(list(daemon.state.glob("porch/outbox-*"))) != same_source


def test_a_backlog_waits_for_a_subscriber(tmp_path, broker, relay, start_daemon):
    relay.fail("cut")
    daemon = start_daemon(*configure(tmp_path), port=relay.port)
    daemon.wait_summaries(8)
    relay.mend()
    daemon.wait_log("connected to the broker")
    stored = daemon.wait_summaries(10)
    subscriber = Subscriber(broker.port)
    wait_delivered(stored, subscriber)
    subscriber.stop()


@pytest.mark.parametrize("restart", [False, True])
def test_times_are_put_right(tmp_path, subscriber, relay, start_daemon, world, restart):
    world.set("unset")
    start = time.time()
    daemon = start_daemon(*configure(tmp_path), port=relay.port, env=world.env)
    early = daemon.wait_summaries(8)
    if restart:
        daemon.stop()
        daemon.start()
    assert early[0]["time"] < 1e9 and not subscriber.texts(SUMMARY)
    world.set("")
    wait_delivered(daemon.wait_summaries(), subscriber)
    heard = subscriber.objects(SUMMARY)
    assert all(start < summary["time"] <= time.time() for summary in heard)
    first = {each["seq"]: each["time"] for each in heard if each["run"] == early[0]["run"]}
    assert first[7] - first[0] == pytest.approx(early[7]["time"] - early[0]["time"], abs=0.003)


@pytest.mark.no_sanitizer("both trace the process")
def test_every_file_is_synced_by_the_stop(tmp_path, relay, start_daemon):
    relay.fail("cut")
    wrapper = strace(tmp_path / "calls", "-e", "trace=pwritev,pwrite64,writev,fsync,fdatasync")
    config = configure(tmp_path, "outbox_mib = 0.05; interval = 0.05;")
    daemon = start_daemon(*config, port=relay.port, wrapper=wrapper)
    daemon.wait_for(lambda: len(outbox_files(daemon)) >= 3, "two roll-overs")
    daemon.stop()
    calls = re.findall(r"(\w+)\(\d+<([^>]*)>", (tmp_path / "calls").read_text())
    last_call = {path: call for call, path in calls}
    for path in [*outbox_files(daemon), daemon.state / "porch"]:
        assert "sync" in last_call[str(path)]
