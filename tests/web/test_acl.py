"""The shipped ACL, on a real broker."""

import subprocess
from contextlib import ExitStack

import paho.mqtt.client as paho
from harness import ROOT, Broker, Daemon, sets, wait_for
from website import SMALL_PATTERN


def test_a_camera_has_its_own_topics_and_no_others(tmp_path):
    passwords = tmp_path / "passwords"
    passwords.write_text("porch:sesame\nyard:sesame\nhomeassistant:sesame\n")
    subprocess.run(["mosquitto_passwd", "-U", passwords], check=True)
    (tmp_path / "mqtt.pass").write_text("sesame")
    acl = ROOT / "config/fleet/mosquitto.acl"
    broker = Broker(tmp_path / "broker", f"password_file {passwords}\nacl_file {acl}")

    with ExitStack() as running:
        broker.start()
        running.callback(broker.stop)

        def log_in(user):
            """Returns the client, and the topics that it hears of all that it asks for."""
            heard = []
            client = paho.Client()
            client.username_pw_set(user, "sesame")
            client.on_message = lambda _client, _data, message: heard.append(message.topic)
            client.connect("127.0.0.1", broker.port)
            client.subscribe("#", qos=1)
            client.loop_start()
            running.callback(client.loop_stop)
            running.callback(client.disconnect)
            client.publish("elsewhere", qos=1).wait_for_publish()  # so it has subscribed
            return client, heard

        home, home_heard = log_in("homeassistant")
        yard, yard_heard = log_in("yard")
        yard.publish("camstat/porch/forged", qos=1).wait_for_publish()
        login = sets(
            "name=porch", "mqtt.username=porch", f'mqtt.password_file="{tmp_path}/mqtt.pass"'
        )
        pictures = sets("mqtt.commands=true", "mqtt.snapshots=true")
        daemon = Daemon(tmp_path / "porch", *SMALL_PATTERN, *login, *pictures, port=broker.port)
        running.callback(daemon.stop)

        daemon.wait_for(lambda: "camstat/porch/summary" in home_heard, "a summary")
        daemon.wait_for(
            lambda: "homeassistant/device/camstat_porch/config" in home_heard, "discovery"
        )
        home.publish("camstat/porch/cmd/snapshot", qos=1)
        daemon.wait_for(lambda: "camstat/porch/snapshot" in home_heard, "a snapshot")
        home.publish("camstat/yard/cmd/relearn", qos=1)
        assert wait_for(lambda: yard_heard, "a command") == ["camstat/yard/cmd/relearn"]
        assert "camstat/porch/forged" not in home_heard
