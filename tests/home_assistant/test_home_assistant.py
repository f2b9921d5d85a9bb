"""A real Home Assistant learns a camera from discovery alone."""

import base64
import json
import os
import re
import signal
import sqlite3
import subprocess
import time
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
import yard
from alert_support import DIM, MINT, PINK, SKY, colour_of, show
from harness import (
    PATIENCE,
    ROOT,
    Broker,
    Daemon,
    Subscriber,
    camstat,
    free_port,
    sets,
    wait_for,
    y4m_header,
)
from instruments import HEIGHT, WIDTH, meter, meter_readings, row_zone
from motion_stage import DOOR, MOTION_ONLY, clip
from mqtt_support import BAY, LAMP, configure
from painter import encode, walk
from PIL import Image
from relay import Relay

BRIGHTNESS = "sensor.porch_brightness"
EXTRAS = "interval = 0.2; home_assistant_interval = 0.3; commands = true; snapshots = true;"
METRICS = "entropy = {}; edges = {}; blobs = {}; health = {};"
# A zone named after a method of the templates' dictionaries.
ITEMS = BAY.replace("bay", "items")


class HomeAssistant:
    def __init__(self, folder, broker_port):
        folder.mkdir()
        manual = (ROOT / "docs/guide/home-assistant.md").read_text()
        examples = re.findall(r"(?s)```yaml\nautomation:\n(.*?)```", manual)
        automations = re.sub("'moved'|'left_open'", "'lamp'", "".join(examples))
        (folder / "configuration.yaml").write_text("automation:\n" + automations)
        self.log = folder / "log"
        self.database = folder / "home-assistant_v2.db"
        python = Path(os.environ["HOME_ASSISTANT"]) / "bin/python"
        script = Path(__file__).with_name("serve.py")
        self.command = [python, "-I", script, folder, str(broker_port), str(free_port())]
        self.start()

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True
            )

    def stop(self):
        self.process.stdin.close()
        try:
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()

    def ask(self, **request):
        print(json.dumps(request), file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        assert line, self.log.read_text()
        return json.loads(line)

    def entities(self):
        return self.ask()["entities"]

    def state(self, entity):
        return self.entities().get(entity, {}).get("state")

    def attached(self, count):
        """Waits for that many messages to the phone, and gives the colours of their pictures."""
        wait_for(lambda: len(self.ask()["attachments"]) >= count, f"{count} messages")
        return [each and colour_of(base64.b64decode(each)) for each in self.ask()["attachments"]]

    def rows(self):
        """The times of the rows in the recorder's table of states."""
        self.ask(commit="")
        with closing(sqlite3.connect(self.database)) as database:
            return [row[0] for row in database.execute("SELECT last_updated_ts FROM states")]

    def wait_state(self, entity, state):
        wait_for(lambda: self.state(entity) == state, f"{entity} to be {state}")

    def wait_live(self, entity=BRIGHTNESS):
        """Waits to see the lamp both dim and bright."""
        for level in (64, 192):
            wait_for(
                lambda level=level: self.state(entity) == f"{level / 255:.3}",
                f"{entity} to follow the lamp",
            )


@pytest.fixture
def parts(tmp_path):
    with ExitStack() as running:
        broker = Broker(tmp_path / "broker")
        running.callback(broker.stop)
        broker.start()
        running.callback((relay := Relay(broker.port)).stop)
        running.callback((home := HomeAssistant(tmp_path / "home", broker.port)).stop)

        def start_daemon(*arguments):
            running.callback((daemon := Daemon(tmp_path / "run", *arguments, port=relay.port)).stop)
            return daemon

        yield broker, relay, home, start_daemon


def test_a_default_camera_adds_few_rows(parts):
    """On the moving test pattern, where every sensor may change at every update."""
    _, _, home, start_daemon = parts
    start_daemon("pattern", *sets("name=porch", "source.width=320", "source.height=240"))
    wait_for(lambda: home.state(BRIGHTNESS) not in (None, "unknown", "unavailable"), "a value")
    start, seconds = time.time() + 20, 90  # after the start's own changes; three intervals
    time.sleep(20 + seconds + 1)
    states = sum(start <= row < start + seconds for row in home.rows()) * 86400 / seconds
    # Each measurement also gets a row of statistics every five minutes, and one every hour.
    sensors = sum("state_class" in (e["attributes"] or {}) for e in home.entities().values())
    print(f"\n{sensors} sensors: {states:.0f} states and {sensors * 312} statistics a day")
    assert 0 < states + sensors * 312 <= 25_000


def test_an_alarm_during_an_outage_is_an_event(tmp_path, parts):
    _, relay, home, start_daemon = parts
    config = configure(tmp_path, more=f"rules = ({LAMP});")
    daemon = start_daemon(*config, "-")
    daemon.feed(y4m_header(32, 32))

    def show_grey(level):
        daemon.feed(b"FRAME\n" + bytes([level] * 1024))
        daemon.wait_for(
            lambda: (
                daemon.summaries
                and daemon.summaries[-1]["max"]["stats"]["max"] * 255 == pytest.approx(level)
            ),
            "the frame",
        )

    show_grey(64)
    home.wait_state("binary_sensor.porch_lamp", "off")
    assert home.state("event.porch_alarm") == "unknown"
    relay.fail("cut")
    home.wait_state("event.porch_alarm", "unavailable")
    show_grey(192)
    show_grey(64)
    relay.mend()
    wait_for(lambda: home.state("event.porch_alarm").startswith("20"), "the event")
    alarm = home.entities()["event.porch_alarm"]["attributes"]
    assert (alarm["event_type"], alarm["reading"]) == ("lamp", pytest.approx(192 / 255))

    # The manual's automation fires once, and not again at the next connection.
    relay.fail("cut")
    home.wait_state("event.porch_alarm", "unavailable")
    relay.mend()
    home.wait_state("binary_sensor.porch_lamp", "off")
    assert home.ask()["notices"] == ["The porch camera is lamp."]
    assert home.log.read_text() == ""


def test_each_alarm_reaches_the_phone_once_with_its_picture(tmp_path, parts):
    broker, relay, home, start_daemon = parts
    status = Subscriber(broker.port, "homeassistant/status")
    config = configure(tmp_path, EXTRAS, f"rules = ({LAMP});")
    daemon = start_daemon(*config, "-", *sets("source.timeout=600"))
    show(daemon, DIM)
    home.wait_state("binary_sensor.porch_lamp", "off")
    status.wait_text("homeassistant/status", "online")
    show(daemon, PINK)
    assert home.attached(1) == [PINK]

    # A backlog comes all at once.
    relay.fail("cut")
    home.wait_state("event.porch_alarm", "unavailable")
    show(daemon, DIM, MINT, DIM, SKY)
    relay.mend()
    assert home.attached(3) == [PINK, MINT, SKY]

    # Home Assistant is down. It has had the first three, which are sent again too.
    home.stop()
    status.wait_text("homeassistant/status", "offline")
    show(daemon, DIM, MINT, DIM, PINK)
    home.start()
    assert home.attached(2) == [MINT, PINK]

    # It is down, and camstat restarts too.
    home.stop()
    status.wait_text("homeassistant/status", "offline")
    show(daemon, DIM, SKY, DIM)
    wait_for(
        lambda: '"waiting":0' in camstat("status", "--json", *config, env=daemon.env).stdout,
        "the delivery",
    )
    daemon.stop()
    daemon.start()
    show(daemon, DIM)
    home.start()
    assert home.attached(1) == [None]
    show(daemon, MINT)
    assert home.attached(2) == [None, MINT]
    status.stop()

    home.ask(toggle="switch.porch_pause")
    home.wait_state("switch.porch_pause", "on")
    home.wait_state("binary_sensor.porch_lamp", "unavailable")
    home.ask(toggle="switch.porch_pause")
    home.wait_state("switch.porch_pause", "off")
    show(daemon, DIM)
    home.wait_state("binary_sensor.porch_lamp", "off")
    assert home.log.read_text() == ""


def test_one_door_gives_few_entities(tmp_path, parts):
    _, _, home, start_daemon = parts
    door = """zones = ({ name = "door"; });
        classifiers = ({ name = "doors"; zones = ["door"]; classes = ["open", "shut"]; });
        rules = ({ name = "left_open"; zone = "door"; is = "open"; });"""
    start_daemon(*configure(tmp_path, EXTRAS, f"{METRICS} {door}"))
    home.wait_state("switch.porch_pause", "off")
    home.wait_state("sensor.porch_door", "unknown")
    entities = {name: entry for name, entry in home.entities().items() if "porch" in name}
    enabled = {name: entry for name, entry in entities.items() if not entry["disabled"]}
    print(f"\none door: {len(entities)} entities, {len(enabled)} enabled")
    assert {name for name, entry in enabled.items() if not entry["category"]} == {
        "sensor.porch_door",
        "binary_sensor.porch_left_open",
        "event.porch_alarm",
        "image.porch_snapshot",
        "switch.porch_pause",
        "button.porch_take_snapshot",
    }
    assert [name for name in enabled if name.startswith("sensor.")] == ["sensor.porch_door"]
    assert entities["sensor.porch_brightness"]["category"] == "diagnostic"


def test_classes_motion_and_totals(tmp_path, parts):
    _, _, home, start_daemon = parts
    config = yard.teach_doors(tmp_path)
    video = yard.write_clip(tmp_path / "yard.ppm", (yard.yard("open", seed=n) for n in range(20)))
    start_daemon(*config, video, *sets("source.loop=true", DOOR, "mqtt.home_assistant_interval=1"))
    home.wait_state("sensor.yard_left", "open")
    home.wait_state("sensor.yard_doors_shut", "1")
    home.wait_state("sensor.yard_door_in", "0")
    entities = home.entities()
    assert entities["sensor.yard_left"]["class"] == "enum"
    assert entities["sensor.yard_door_in"]["attributes"]["state_class"] == "total_increasing"
    assert entities["binary_sensor.yard_motion"]["class"] == "motion"
    assert home.log.read_text() == ""


def test_kinds_stays_and_how_many_are_inside(tmp_path, parts):
    _, _, home, start_daemon = parts
    (video := tmp_path / "walker.y4m").write_bytes(clip(60, walk((0, 170, 60), (2, -10, 60))))
    shop = """
        lines = ({ name = "door"; from = (0.5, 0.2); to = (0.5, 0.8); inside = true;
                   in_name = "to_till"; });
        zones = ({ name = "till"; },
                 { name = "tree"; polygon = ((0, 0), (0.1, 0), (0, 0.1));
                   ignore_motion = true; });"""
    more = sets('motion.kinds=["person"]', "mqtt.home_assistant_interval=1")
    start_daemon(*configure(tmp_path, EXTRAS, shop), video, *MOTION_ONLY, *more)
    home.wait_state("sensor.porch_door_inside", "1")
    home.wait_state("sensor.porch_door_to_till", "1")
    home.wait_state("sensor.porch_door_person_to_till", "0")
    entities = home.entities()
    assert entities["sensor.porch_door_inside"]["attributes"]["state_class"] == "measurement"
    person = entities["sensor.porch_door_person_out"]
    assert person["attributes"]["state_class"] == "total_increasing"
    assert entities["sensor.porch_till_longest_stay"]["class"] == "duration"
    assert entities["sensor.porch_tree_longest_stay"]["disabled"]
    assert home.log.read_text() == ""


def test_meters_give_the_energy_dashboard_their_daily_sums(parts):
    """One drawn meter is read as three: of water, of gas and of electricity."""
    _, _, home, start_daemon = parts
    since = time.time()
    wheels = 'type = "wheels"; zone = "row"; digits = 5; dials = ["tenths", "hundredths"];'
    others = "".join(
        f', {{ name = "{name}"; {wheels} unit = "{unit}"; max_rate = 3600; }}'
        for name, unit in (("gas", "m³"), ("power", "kWh"))
    )
    readings = meter_readings("max_rate = 3600;").removesuffix(")") + others + ")"
    paces = "mqtt.interval=0.2", "mqtt.home_assistant_interval=0.3", "source.timeout=600"
    daemon = start_daemon("-", *sets("name=cellar", row_zone(), readings, *paces))
    water, gas, power = meters = [f"sensor.cellar_{n}_reading" for n in ("water", "gas", "power")]

    def show(picture, value):
        def is_shown():
            daemon.feed(encode(picture, "PPM"))
            states = [home.state(entity) for entity in meters]
            if value is None:
                return set(states) == {"unknown"}
            numbers = [float(state) for state in states if state and state[0].isdigit()]
            return numbers == [pytest.approx(value, abs=0.003)] * len(meters)

        daemon.wait_for(is_shown, f"meters at {value}")

    def run_to(value):
        show(meter(value), value)

    run_to(45678.23)
    run_to(45678.61)
    show(Image.new("RGB", (WIDTH, HEIGHT)), None)  # the lens is covered, and the water runs on
    run_to(45679.14)

    # The daemon dies. Its first pictures seem to show a much lower value, which Home Assistant
    # would take for a new meter, and add whole.
    daemon.stop(signal.SIGKILL)
    home.wait_state(water, "unavailable")
    daemon.start()
    show(meter(15679.14), None)
    run_to(45679.52)

    home.stop()
    home.start()
    run_to(45679.98)

    sources = [
        {"type": "water", "stat_energy_from": water},
        {"type": "gas", "stat_energy_from": gas},
        {"type": "grid", "stat_energy_from": power, "cost_adjustment_day": 0},
    ]
    dashboard = home.ask(sources=sources, since=since)
    print(f"\nthe energy dashboard: {dashboard}")
    assert dashboard["issues"] == [[], [], []]
    assert dashboard["sums"] == dict.fromkeys(meters, pytest.approx(1.75, abs=0.006))
    assert home.log.read_text() == ""


def test_entities_follow_the_camera(tmp_path, parts):
    broker, _, home, start_daemon = parts
    lamp = LAMP.replace("}", "needs_light = false; }")  # when it is off, the picture is dim
    more = f"{METRICS} rules = ({lamp}); zones = ({BAY});"
    daemon = start_daemon(*configure(tmp_path, EXTRAS, more))
    home.wait_live()
    home.wait_live("sensor.porch_bay_brightness")
    assert home.ask()["devices"] == ["porch"]
    for state in ("on", "off"):
        home.wait_state("binary_sensor.porch_lamp", state)
    entities = home.entities()
    assert entities["binary_sensor.porch_covered"]["class"] == "tamper"
    assert entities["binary_sensor.porch_covered"]["state"] == "unknown"  # a blank scene
    assert entities["sensor.porch_edges"]["state"] == "0"
    assert entities["sensor.porch_variance"]["disabled"]

    home.ask(press="button.porch_relearn_scene")
    daemon.wait_log("learning the scene again")
    home.ask(press="button.porch_take_snapshot")
    wait_for(lambda: home.state("image.porch_snapshot") != "unknown", "a snapshot")
    assert home.ask(image="image.porch_snapshot") == {"type": "image/jpeg", "start": "ffd8"}

    # The daemon dies, and comes back with another zone and no rule.
    daemon.stop(signal.SIGKILL)
    wait_for(
        lambda: {e["state"] for e in home.entities().values()} == {"unavailable", None}, "the will"
    )
    configure(tmp_path, EXTRAS, f"{METRICS} zones = ({ITEMS});")
    daemon.start()
    home.wait_live("sensor.porch_items_brightness")
    wait_for(lambda: not any("bay" in e or "lamp" in e for e in home.entities()), "the removal")

    # Home Assistant restarts, now with every minor sensor enabled.
    for entity, entry in home.entities().items():
        if entry["disabled"]:
            home.ask(enable=entity)
    home.stop()
    births = Subscriber(broker.port, "homeassistant/status")
    home.start()
    births.wait_text("homeassistant/status", "online")
    births.stop()
    home.wait_live()
    home.wait_state("sensor.porch_items_blobs_at_scale_5", "0")

    # A reload removes the zone, and shortens a list.
    configure(tmp_path, EXTRAS, METRICS.replace("blobs = {}", "blobs = { scales = 2; }"))
    assert daemon.reload()
    wait_for(
        lambda: not any("items" in e or "scale_3" in e for e in home.entities()), "the removal"
    )
    home.wait_live()
    assert home.log.read_text() == ""

    # The broker restarts with no memory. Home Assistant may complain of that, and of nothing else.
    broker.stop()
    home.wait_state(BRIGHTNESS, "unavailable")
    broker.start()
    home.wait_live()
    assert home.ask()["devices"] == ["porch"]
    assert all("MQTT server" in line for line in home.log.read_text().splitlines())

    configure(tmp_path, "home_assistant = false;", METRICS)
    assert daemon.reload()
    wait_for(lambda: not home.entities(), "the device to go")
