"""The pictures of events, actions, and pausing."""

import json
import signal
import subprocess
from pathlib import Path

import pytest
from alert_support import DIM, MINT, PINK, SKY, Ntfy, colour_of, show, story
from harness import ROOT, camstat, environment, sets, wait_for
from mqtt_support import ALWAYS, BASE, CAMERA, EVENT, LAMP, STATUS, configure, query
from website import EditableWebsite

pytest_plugins = ["mqtt_fixtures"]

QUICK = "interval = 0.01;"
PICTURES = f"{QUICK} snapshots = true;"
PIPED = ["-", *sets("source.timeout=600")]
NTFY = ROOT / "packaging/camstat-ntfy.sh"
DIRECT = {"no_proxy": "*"}


def alarms(subscriber, topic=EVENT):
    return [event for event in subscriber.objects(topic) if event.get("value") == 1]


def test_each_alarm_follows_its_own_picture(tmp_path, relay, subscriber, start_daemon):
    more = f"rules = ({LAMP}); history = {{ pictures = true; }};"
    daemon = start_daemon(*configure(tmp_path, PICTURES, more), *PIPED, port=relay.port)
    subscriber.wait_text(STATUS, "online")
    show(daemon, DIM, PINK)
    subscriber.wait_text(BASE + "state/lamp", "ON")
    assert story(subscriber) == [PINK, "alarm", "event", "ON"]
    wait_for(
        lambda: query(daemon, "SELECT value FROM records WHERE value > 2 AND name LIKE 'd%'"),
        "the delivery to be stored",
    )

    # Two more come during an outage, and then a kill.
    relay.fail("cut")
    subscriber.wait_text(STATUS, "offline")
    subscriber.messages.clear()
    show(daemon, DIM, MINT, DIM, SKY)
    wait_for(lambda: query(daemon, "SELECT count(*) FROM alarm_pictures") == [2], "their pictures")
    wait_for(lambda: query(daemon, "SELECT count(*) FROM pictures") == [5], "the history's")
    daemon.stop(signal.SIGKILL)
    daemon.start()
    show(daemon, PINK)
    relay.mend()
    subscriber.wait_text(BASE + "state/lamp", "ON")
    assert story(subscriber) == [MINT, "alarm", "event", SKY, "alarm", "event", "ON"]
    wait_for(lambda: query(daemon, "SELECT count(*) FROM alarm_pictures") == [0], "them to go")

    kept = query(daemon, "SELECT jpeg FROM pictures ORDER BY event")
    assert [colour_of(jpeg) for jpeg in kept] == [PINK, DIM, MINT, DIM, SKY]
    for alarm, colour in zip(alarms(subscriber), (MINT, SKY), strict=True):
        (jpeg,) = query(daemon, "SELECT jpeg FROM pictures WHERE event = ?", alarm["id"])
        assert alarm["picture"] and colour_of(jpeg) == colour


def test_home_assistant_alone_gets_an_alarm_again(tmp_path, broker, subscriber, start_daemon):
    config = configure(tmp_path, QUICK, f"rules = ({LAMP});")
    daemon = start_daemon(*config, *PIPED, port=broker.port)
    subscriber.wait_text(STATUS, "online")
    show(daemon, DIM, PINK)
    subscriber.wait_text(BASE + "state/lamp", "ON")
    subscriber.publish("homeassistant/status", "online")
    first, second = subscriber.wait_objects(BASE + "alarm", 2)
    assert second == first | {"repeat": True}
    show(daemon, DIM)
    wait_for(lambda: len(subscriber.objects(EVENT)) == 3, "the next event")
    assert alarms(subscriber) == [first]


def test_refused_topics_hold_up_no_alarm(tmp_path, start_broker, start_daemon):
    denied = f"topic deny {BASE}snapshot\ntopic deny {BASE}alarm\n"
    (acl := tmp_path / "acl").write_text(denied + "topic readwrite #\n")
    broker, subscriber = start_broker(f"allow_anonymous true\nacl_file {acl}")
    config = configure(tmp_path, PICTURES, f"rules = ({LAMP});")
    daemon = start_daemon(*config, *PIPED, port=broker.port)
    show(daemon, PINK, DIM, MINT)
    wait_for(lambda: len(alarms(subscriber)) == 2, "both alarms")
    subscriber.wait_text(BASE + "state/lamp", "ON")
    assert not any("picture" in alarm for alarm in alarms(subscriber))
    assert query(daemon, "SELECT count(*) FROM pictures") == [0]


def action(name, command, more=""):
    return f'{{ name = "{name}"; on = ["lamp"]; command = {json.dumps(command)}; {more} }}'


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] == "Z"
    except OSError:
        return True


def test_actions_run_and_their_failures_are_shown(tmp_path):
    (script := tmp_path / "note.sh").write_text(
        '#!/bin/sh\ncd "${0%/*}"\ncat >> events\n'
        'echo "$1|$CAMSTAT_NAME|$CAMSTAT_ACTION|$CAMSTAT_CAPTION|${CAMSTAT_PICTURE-none}"'
        " >> words\n"
    )
    script.chmod(0o755)
    (token := tmp_path / "token").write_text("tk_sesame\n")
    with Ntfy() as ntfy:
        actions = [
            action("phone", [str(NTFY), ntfy.url + "porch", str(token)], "picture = true;"),
            action("note", ["./note.sh", "$HOME; *"]),
            action("fails", ["sh", "-c", "echo a secret >&2; exit 3"]),
            action("absent", ["no-such-program"]),
            action(
                "hangs",
                ["sh", "-c", f"sleep 99 & echo $! > {tmp_path}/pid; wait"],
                "timeout = 0.2;",
            ),
        ]
        config = configure(tmp_path, QUICK, f"rules = ({LAMP}); actions = ({', '.join(actions)});")
        env = DIRECT | {"CAMSTAT_PICTURE": "inherited"}
        with EditableWebsite(tmp_path / "site", *config, *PIPED, env=env) as site:
            show(site.daemon, DIM, PINK, DIM)
            assert site.daemon.reload()
            show(site.daemon, MINT)

            def all_run():
                counts = site.get("/update.json").json["actions"]
                return all(each["runs"] == 2 for each in counts) and counts

            counts = {each["name"]: each for each in site.daemon.wait_for(all_run, "the runs")}
            metrics = site.metrics()
            status = camstat("status", *config, env=site.daemon.env).stdout
            ids = query(site.daemon, """SELECT id FROM events WHERE members LIKE '%"value":1%'""")

            # The page can neither see nor make an action.
            assert "actions" not in site.setup and "no-such-program" not in str(site.setup)
            item = {"name": "mine", "on": ["lamp"], "command": ["true"]}
            assert site.edit("add", "actions", item=item).status == 400
            assert site.save(f"actions = ({action('mine', ['true'])});").status == 400

    assert [colour_of(each.body) for each in ntfy.publications] == [PINK, MINT]
    headers = ntfy.publications[0].headers
    assert (headers["Title"], headers["Message"]) == ("porch", "lamp")
    assert (headers["Filename"], headers["Authorization"]) == ("porch.jpg", "Bearer tk_sesame")
    events = [json.loads(line) for line in (tmp_path / "events").read_text().splitlines()]
    assert [(e["state"], e["value"], e["id"]) for e in events] == [("lamp", 1, id) for id in ids]
    assert (tmp_path / "words").read_text() == "$HOME; *|porch|note|lamp|none\n" * 2

    assert [each["failures"] for each in counts.values()] == [0, 0, 2, 2, 2]
    assert counts["fails"]["last_failure"]["cause"] == "it ended with status 3"
    assert "No such file" in counts["absent"]["last_failure"]["cause"]
    assert "timeout" in counts["hangs"]["last_failure"]["cause"]
    assert has_ended(int((tmp_path / "pid").read_text()))
    assert metrics['camstat_action_failures_total{camera="porch",action="fails"}'] == 2
    assert "fails: 2 runs, 2 failed" in status and "a secret" in site.daemon.log

    # Nor can a file of edits that has come from elsewhere.
    edits = site.daemon.state / "porch/edits.conf"
    edits.write_text(f"actions = ({action('mine', ['true'])});\n")
    refusal = camstat("check", *config, env=site.daemon.env, expect=78).stderr
    assert "`actions` cannot be set here" in refusal


def test_ntfy_gets_the_words_if_it_refuses_the_picture(tmp_path):
    (picture := tmp_path / "a.jpg").write_bytes(b"\xff\xd8")
    env = environment(DIRECT | {"CAMSTAT_PICTURE": str(picture), "CAMSTAT_CAPTION": "@gate open"})
    with Ntfy() as ntfy:
        done = subprocess.run([NTFY, ntfy.url + "plain"], env=env, capture_output=True, text=True)
    assert done.returncode != 0 and "refused the picture" in done.stderr
    assert [each.body for each in ntfy.publications] == [b"@gate open"]


@pytest.mark.parametrize(
    "keys, words",
    [
        ('on = ["lamb"]; command = ["true"];', "this camera has lamp"),
        ('on = ["lamp.on"]; command = ["true"];', "is no state, line or zone"),
        ('on = []; command = ["true"];', "actions[0].on"),
        ('on = ["lamp"]; command = "notify hunter2";', "actions[0].command"),
    ],
)
def test_a_bad_action_is_refused(tmp_path, keys, words):
    more = f'rules = ({LAMP}); actions = ({{ name = "phone"; {keys} }});'
    refusal = camstat("check", *configure(tmp_path, more=more), expect=78).stderr
    assert "camstat.conf:4" in refusal and words in refusal and "hunter2" not in refusal


def test_a_pause_closes_the_camera_and_outlasts_a_restart(
    tmp_path, broker, subscriber, start_daemon
):
    (script := tmp_path / "camera.sh").write_text(
        f"echo $$ >> {tmp_path}/openings\n"
        "while printf 'P5 32 32 255\\n%01024d' 0; do sleep 0.05; done\n"
    )
    config = configure(tmp_path, "commands = true;", f"rules = ({ALWAYS});")

    def set_source(*words):
        text = config[1].read_text().splitlines()
        text[1] = f"source = {{ command = {json.dumps(['sh', str(script), *words])}; }};"
        config[1].write_text("\n".join(text) + "\n")

    def openings():
        return [int(pid) for pid in (tmp_path / "openings").read_text().split()]

    set_source()
    daemon = start_daemon(*config, port=broker.port)
    subscriber.wait_text(BASE + "state/lit", "ON")
    camstat("pause", *config, env=daemon.env)
    assert has_ended(openings()[0])
    subscriber.wait_text(CAMERA, "paused")
    subscriber.wait_text(BASE + "state/lit", "None")

    set_source("another")
    assert daemon.reload()
    daemon.stop(signal.SIGKILL)
    subscriber.wait_text(STATUS, "offline")
    subscriber.messages.clear()
    daemon.start()
    subscriber.wait_text(CAMERA, "paused")
    subscriber.wait_objects(BASE + "info")
    assert "camera  paused" in camstat("status", *config, env=daemon.env).stdout
    subscriber.publish(BASE + "cmd/pause", "maybe")
    daemon.wait_log("must be ON to pause")
    assert len(openings()) == 1 and set(subscriber.texts(CAMERA)) == {"paused"}

    subscriber.publish(BASE + "cmd/pause", "OFF")
    subscriber.wait_text(BASE + "state/lit", "ON")
    subscriber.publish(BASE + "cmd/pause", "ON")
    subscriber.wait_text(CAMERA, "paused")
    assert has_ended(openings()[1])
    camstat("resume", *config, env=daemon.env)
    assert not (daemon.state / "porch/paused").exists()
    subscriber.wait_text(CAMERA, "online")


def test_a_paused_file_plays_on_unseen(tmp_path):
    with EditableWebsite(tmp_path / "site", *configure(tmp_path)) as site:
        site.wait_healthy()
        assert site.ask("pause").status == 200
        site.daemon.wait_for(lambda: site.get("/update.json").json["paused"], "the pause")
        frames = site.frames()
        assert site.daemon.reload()
        assert site.get("/picture.jpg").status == 503 and site.get("/healthz").status == 200
        assert site.metrics()['camstat_camera_paused{camera="porch"}'] == 1
        assert site.frames() == frames
        assert site.ask("resume").status == 200
        site.wait_frames(2)
