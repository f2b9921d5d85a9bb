"""Passwords and TLS, against a real broker."""

import os
import subprocess
from pathlib import Path

import pytest
from harness import STOP_SECONDS, camstat, free_port, sets
from mqtt_support import SUMMARY, configure

pytest_plugins = ["mqtt_fixtures"]

PASSWORD = "c0rrect hörse"


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    """An authority, what it has signed, and a stranger that signed itself."""
    folder = tmp_path_factory.mktemp("keys")
    signed = ["-CA", "ca.pem", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"]
    for name, more in [
        ("ca", []),
        ("stranger", []),
        ("porch", signed),
        ("broker", [*signed, "-addext", "subjectAltName=DNS:broker.invalid"]),
    ]:
        command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
        files = f"-subj /CN={name} -keyout {name}.key -out {name}.pem"
        subprocess.run(
            [*command.split(), *files.split(), *more], cwd=folder, check=True, capture_output=True
        )
    return folder


@pytest.fixture
def tls_broker(start_broker, keys):
    """Its TLS port, which demands a client's certificate, and a subscriber on its plain one."""
    port = free_port()
    _, subscriber = start_broker(
        f"allow_anonymous true\nlistener {port} 127.0.0.1\ncafile {keys}/ca.pem\n"
        f"certfile {keys}/broker.pem\nkeyfile {keys}/broker.key\nrequire_certificate true"
    )
    return port, subscriber


def tls(keys, authority="ca", client="porch"):
    ca_file = f'ca_file = "{keys}/{authority}.pem";' if authority else ""
    files = f'cert_file = "{keys}/{client}.pem"; key_file = "{keys}/{client}.key";'
    return f"tls = {{ enabled = true; {ca_file} {files} }};"


def test_tls_connects_once_the_clock_is_right(tmp_path, tls_broker, keys, world, start_daemon):
    port, subscriber = tls_broker
    world.set("early")
    config = configure(tmp_path, tls(keys))
    daemon = start_daemon(*config, "--set", "mqtt.host=broker.invalid", port=port, env=world.env)
    daemon.wait_log("this machine's clock")
    daemon.wait_summaries(2)
    assert not subscriber.messages
    world.set("")
    assert subscriber.wait_objects(SUMMARY, 20)[0]["seq"] == 0


def test_tls_trusts_the_system_without_a_ca_file(tmp_path, tls_broker, keys, world, start_daemon):
    port, subscriber = tls_broker
    config = configure(tmp_path, tls(keys, authority=""))
    env = {**world.env, "SSL_CERT_FILE": str(keys / "ca.pem")}
    start_daemon(*config, "--set", "mqtt.host=broker.invalid", port=port, env=env)
    assert subscriber.wait_objects(SUMMARY)


@pytest.mark.parametrize(
    "host, authority, client, words",
    [
        ("impostor.invalid", "ca", "porch", "host name verification failed"),
        ("broker.invalid", "stranger", "porch", "certificate verify failed"),
        ("broker.invalid", "", "porch", "certificate verify failed"),
        ("broker.invalid", "ca", "stranger", "check mqtt.tls"),
    ],
)
def test_tls_refusals(
    tmp_path, tls_broker, keys, world, start_daemon, host, authority, client, words
):
    port, subscriber = tls_broker
    config = configure(tmp_path, tls(keys, authority, client))
    daemon = start_daemon(*config, "--set", f"mqtt.host={host}", port=port, env=world.env)
    daemon.wait_log("cannot connect")
    assert words in daemon.log and not subscriber.messages


def test_a_stop_in_the_middle_of_a_tls_attempt(tmp_path, tls_broker, keys, world, start_daemon):
    """The attempt is left inside OpenSSL, reading authorities that never end."""
    authorities = tmp_path / "authorities"
    os.mkfifo(authorities)
    config = configure(tmp_path, tls(keys, authority=""))
    env = {**world.env, "SSL_CERT_FILE": str(authorities)}
    daemon = start_daemon(*config, port=tls_broker[0], env=env)
    feeder = subprocess.Popen(
        ["sh", "-c", 'exec yes "$(cat "$0")" > "$1"', keys / "ca.pem", authorities]
    )
    try:
        daemon.wait_summaries(3)
        assert daemon.stop(within=STOP_SECONDS) == 0
    finally:
        feeder.kill()
        feeder.wait()


def test_check_looks_into_the_tls_files(tmp_path, keys):
    locked = tmp_path / "locked.key"
    lock = ["openssl", "pkey", "-in", keys / "porch.key", "-aes128", "-passout", "pass:word"]
    subprocess.run([*lock, "-out", locked], check=True)
    config = configure(tmp_path, tls(keys))
    for key, words in [
        (locked, "passphrase"),
        (keys / "ca.pem", "not the PEM file"),
        (tmp_path / "absent", "No such file"),
    ]:
        result = camstat("check", *config, "--set", f'mqtt.tls.key_file="{key}"', expect=78)
        assert "mqtt.tls.key_file" in result.stderr and words in result.stderr


def test_a_password_is_used_and_never_shown(tmp_path, start_broker, start_daemon):
    users = tmp_path / "users"
    subprocess.run(["mosquitto_passwd", "-c", "-b", users, "porch", PASSWORD], check=True)
    broker, subscriber = start_broker(f"allow_anonymous true\npassword_file {users}")
    (tmp_path / "pass").write_text(f"not {PASSWORD}")
    config = configure(tmp_path, 'username = "porch"; password_file = "pass";')
    daemon = start_daemon(*config, port=broker.port)
    daemon.wait_log("check mqtt.username and mqtt.password_file")
    daemon.wait_summaries()
    assert not subscriber.messages

    (tmp_path / "pass").write_bytes(f"\ufeff{PASSWORD}\r\n".encode())
    assert daemon.reload()
    assert subscriber.wait_objects(SUMMARY)[0]["seq"] == 0
    checked = camstat("check", *config)
    command = Path(f"/proc/{daemon.process.pid}/cmdline").read_text()
    shown = [daemon.log, checked.stdout, checked.stderr, command, *subscriber.texts("#")]
    assert not any(PASSWORD in text for text in shown)


def test_tls_is_never_half_on(tmp_path):
    login = ["mqtt.username=porch", "mqtt.password_file=mqtt.pass"]
    for setting in ("mqtt.tls.ca_file=ca.pem", "mqtt.port=8883"):
        refusal = camstat("check", *configure(tmp_path), *sets(*login, setting), expect=78)
        assert "in clear" in refusal.stderr
