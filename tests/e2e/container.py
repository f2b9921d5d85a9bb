"""Boots the Debian that tests/rig/container.sh has made, in which the package is installed."""

import os
import socket
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from cameras import PASSWORD, USER, Camera, children
from harness import wait_for

CONTAINER = Path(os.environ["CONTAINER"])
SETTINGS = CONTAINER / "etc/camstat"

Shell = Callable[[str], str]


def has_booted(shell: Shell) -> str | None:
    try:
        return shell("test $(cat /proc/1/comm) = systemd; systemctl is-active basic.target")
    except subprocess.CalledProcessError:
        return None


@contextmanager
def booted() -> Iterator[Shell]:
    """Gives a function that runs a script as the container's root, and returns its output."""
    hosts = f"127.0.0.1 localhost homeassistant.local {socket.gethostname()}\n"
    SETTINGS.with_name("hosts").write_text(hosts)
    (SETTINGS / "camera.pass").write_text(PASSWORD)
    boot = ["systemd-nspawn", "--quiet", "--boot", "--register=no", "--keep-unit", "--timezone=off"]
    with subprocess.Popen([*boot, "-D", CONTAINER], stdout=subprocess.DEVNULL) as nspawn:

        def shell(script: str) -> str:
            init = wait_for(lambda: children(nspawn.pid), "its first process")[-1]
            enter = ["nsenter", f"--target={init}", "--all", "env", "-i", "PATH=/usr/sbin:/usr/bin"]
            bash = ["bash", "-ec", f"cd /root\n{script}"]
            return subprocess.check_output([*enter, *bash], stdin=subprocess.DEVNULL, text=True)

        try:
            wait_for(lambda: has_booted(shell), "systemd")
            yield shell
        finally:
            nspawn.terminate()


def source_keys(camera: Camera) -> str:
    return f'path = "{camera.url}"; username = "{USER}"; password_file = "camera.pass";'
