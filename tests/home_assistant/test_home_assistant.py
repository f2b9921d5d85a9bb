"""A real Home Assistant learns a camera from discovery alone."""

import json
import os
import signal
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from harness import PATIENCE, Broker, Daemon, Subscriber, free_port, wait_for
from mqtt_support import BAY, LAMP, configure

BRIGHTNESS = "sensor.porch_brightness"
EXTRAS = "interval = 0.2; commands = true; snapshots = true;"
METRICS = "entropy = {}; edges = {}; blobs = {}; health = {};"
# A zone named after a method of the templates' dictionaries.
ITEMS = BAY.replace("bay", "items")


class HomeAssistant:
    def __init__(self, folder, broker_port):
        folder.mkdir()
        (folder / "configuration.yaml").touch()
        self.log = folder / "log"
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

    def wait_state(self, entity, state):
        wait_for(lambda: self.state(entity) == state, f"{entity} to be {state}")

    def wait_live(self, entity=BRIGHTNESS):
        """Waits to see the lamp both dim and bright."""
        for level in (64, 192):
            wait_for(
                lambda level=level: (self.state(entity) or "").startswith(str(level / 255)[:6]),
                f"{entity} to follow the lamp",
            )


@pytest.fixture
def parts(tmp_path):
    with ExitStack() as running:
        broker = Broker(tmp_path / "broker")
        running.callback(broker.stop)
        broker.start()
        config = configure(tmp_path, EXTRAS, f"{METRICS} rules = ({LAMP}); zones = ({BAY});")
        running.callback((daemon := Daemon(tmp_path / "daemon", *config, port=broker.port)).stop)
        running.callback((home := HomeAssistant(tmp_path / "home", broker.port)).stop)
        yield broker, daemon, home


def test_home_assistant(tmp_path, parts):
    broker, daemon, home = parts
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
