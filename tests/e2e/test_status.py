"""`camstat status`, and the control socket behind it."""

import os
import signal
import socket
import stat
import subprocess

import pytest
from harness import CAMSTAT, SMALL_AND_QUICK, camstat, environment, free_port, sets, wait_for

NAMED = sets("name=a")
LIT = 'rules=({name="lit"; value="stats.mean"; above=0.001; needs_light=false;})'


def status(daemon, *arguments):
    return camstat("status", "--json", *arguments, env=daemon.env).reports[0]


def rows(daemon, count, *arguments):
    command = [CAMSTAT, "status", "0.05", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment(daemon.env)) as watch:
        lines = [watch.stdout.readline().decode().rstrip("\n") for _ in range(count)]
        watch.terminate()
    return lines


def test_it_tells_of_the_camera_the_broker_and_the_values(broker, subscriber, start_daemon):
    daemon = start_daemon("pattern", *SMALL_AND_QUICK, *NAMED, *sets(LIT), port=broker.port)
    subscriber.wait_objects("camstat/a/summary")
    before = daemon.wait_summaries()[-1]["seq"]
    answer = status(daemon, *NAMED)
    assert answer["summary"]["seq"] >= before
    assert answer["summary"] in daemon.wait_summaries()
    assert (answer["camera"]["online"], answer["camera"]["width"]) == (True, 64)
    assert (answer["broker"]["connected"], answer["broker"]["port"]) == (True, broker.port)
    assert answer["states"] == {"lit": 1}
    assert answer["values"]["stats.mean"] == pytest.approx(0.36, abs=0.1)

    overview = camstat("status", *NAMED, env=daemon.env).stdout
    for words in ("online", "64 x 48", f"connected (127.0.0.1:{broker.port})", "lit ON"):
        assert words in overview
    broker.stop()
    wait_for(lambda: status(daemon, *NAMED)["outbox"]["waiting"] > 2, "a backlog")
    assert "not connected" in camstat("status", *NAMED, env=daemon.env).stdout


def test_rows_line_up_under_their_header_within_100_columns(start_daemon):
    names = [f"{letter * 63}" for letter in "xyz"]
    zones = ", ".join(f'{{name="{name}"}}' for name in names)
    rules = ", ".join(f'{{name="{name}"; value="stats.mean"; above=0}}' for name in names)
    settings = sets("entropy.enabled=true", f"zones=({zones})", f"rules=({rules})")
    daemon = start_daemon("pattern", *SMALL_AND_QUICK, *NAMED, *settings)
    daemon.wait_summaries()
    lines = rows(daemon, 24, *NAMED)
    assert lines[:2] == lines[22:] and lines[0].split() == ["stats", "entropy", "states"]
    end = lines[1].index("mean") + len("mean")
    assert all(0 < float(line[:end].split()[-1]) < 1 for line in lines[2:22])
    assert lines[2].split()[1] == "up" and lines[2].endswith("xxx...")
    overview = camstat("status", *NAMED, env=daemon.env).stdout.splitlines()
    assert max(map(len, lines + overview)) <= 100


def test_it_answers_before_any_frame(start_daemon):
    daemon = start_daemon("/dev/v4l/by-id/absent", *SMALL_AND_QUICK, *NAMED, port=free_port())
    daemon.wait_log("the camera is offline")
    answer = status(daemon, *NAMED)
    assert (answer["camera"]["online"], answer["camera"]["width"]) == (False, None)
    assert (answer["summary"], answer["values"]["stats.mean"]) == (None, None)
    assert rows(daemon, 3, *NAMED)[2].split()[1:] == ["down", "-", "0", "down", "0", "-", "-"]


def test_with_no_daemon_it_exits_69(tmp_path, start_daemon):
    assert (
        "no daemon" in camstat("status", env={"STATE_DIRECTORY": str(tmp_path)}, expect=69).stderr
    )
    assert "SECONDS" in camstat("status", "soon", expect=64).stderr
    daemon = start_daemon("pattern", *SMALL_AND_QUICK, *NAMED)
    daemon.wait_summaries()
    daemon.stop(signal.SIGKILL)
    camstat("status", *NAMED, env=daemon.env, expect=69)


def test_the_socket_is_private_and_outlasts_bad_clients(tmp_path, start_daemon):
    deep = tmp_path / ("long" * 40)
    daemon = start_daemon("pattern", *SMALL_AND_QUICK, *NAMED, env={"STATE_DIRECTORY": str(deep)})
    daemon.wait_summaries()
    assert stat.S_IMODE((deep / "a/control").stat().st_mode) == 0o600
    folder = os.open(deep / "a", os.O_PATH)
    with socket.socket(socket.AF_UNIX) as silent, socket.socket(socket.AF_UNIX) as garbled:
        for client in (silent, garbled):
            client.connect(f"/proc/self/fd/{folder}/control")
        garbled.sendall(b'{"command": 7')
        garbled.shutdown(socket.SHUT_WR)
        assert b'"error"' in garbled.recv(4096)
        assert status(daemon, *NAMED)["pid"] == daemon.process.pid
    os.close(folder)


@pytest.mark.skipif(os.geteuid() != 0, reason="it needs a second user")
def test_another_user_gets_no_answer_even_from_an_open_socket(start_daemon):
    daemon = start_daemon("pattern", *SMALL_AND_QUICK, *NAMED)
    daemon.wait_summaries()
    for path in (daemon.state / "a", daemon.state / "a/control"):
        path.chmod(0o777)
    client = (
        "import os, socket; os.setuid(65534); s = socket.socket(socket.AF_UNIX);"
        "s.connect('control'); print(s.recv(99))"
    )
    heard = subprocess.check_output(["/usr/bin/python3", "-c", client], cwd=daemon.state / "a")
    assert heard == b"b''\n"


def test_all_shows_each_camera_of_the_broker_and_disturbs_none(broker, subscriber, start_daemon):
    login = sets("mqtt.client_id=fixed", "mqtt.host=127.0.0.1", f"mqtt.port={broker.port}")
    daemon = start_daemon("pattern", *SMALL_AND_QUICK, *NAMED, *sets(LIT), *login, port=broker.port)
    left_behind = {
        "cam10/status": "offline",
        "cam10/state/covered": "ON",
        "cam9/status": "online",
        "cam9/camera": "offline",
        "cam9/class/gate": "\x1b[2Jopen",
    }
    for topic, payload in left_behind.items():
        subscriber.publish(f"camstat/{topic}", payload, retain=True)
    subscriber.wait_text("camstat/cam9/class/gate", left_behind["cam9/class/gate"])
    subscriber.wait_text("camstat/a/state/lit", "ON")

    table = camstat("status", "--all", *NAMED, *login).stdout.splitlines()
    version = camstat("--version").stdout.split()[1]
    assert [line.split() for line in table] == [
        ["name", "daemon", "camera", "version", "on", "answers"],
        ["a", "online", "online", version, "lit", "-"],
        ["cam9", "online", "offline", "-", "-", "gate", "[2Jopen"],
        ["cam10", "offline", "-", "-", "-", "-"],
    ]
    first = camstat("status", "--all", "--json", *login).reports[0]
    assert (first["name"], first["state/lit"], first["info"]["version"]) == ("a", "ON", version)
    assert set(subscriber.texts("camstat/a/status")) == {"online"}
    assert "lost the broker" not in daemon.log


def test_all_says_why_the_broker_cannot_be_asked():
    absent = sets("mqtt.host=127.0.0.1", f"mqtt.port={free_port()}")
    result = camstat("status", "--all", *absent, expect=69)
    assert "refused" in result.stderr and "retrying" not in result.stderr
