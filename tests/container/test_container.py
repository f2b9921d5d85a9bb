"""The packaged unit in a fresh root. The cameras, the broker and the browser are beside it."""

import os
import re
import socket
import subprocess
from pathlib import Path

import pytest
from browser import Page, start_chromium
from cameras import KINDS, PASSWORD, USER, assert_flat_through_restarts, children, running
from harness import ROOT, wait_for
from yard import DOORS, HEIGHT, WIDTH, yard

pytest_plugins = ["part_fixtures"]

SETTINGS = Path(os.environ["CONTAINER"], "etc/camstat")


@pytest.fixture(scope="module")
def shell():
    """Runs a script as the container's root, and returns its output."""
    hosts = f"127.0.0.1 localhost homeassistant.local {socket.gethostname()}\n"
    SETTINGS.with_name("hosts").write_text(hosts)
    (SETTINGS / "camera.pass").write_text(PASSWORD)
    boot = ["systemd-nspawn", "--quiet", "--boot", "--register=no", "--keep-unit"]
    with subprocess.Popen([*boot, "-D", SETTINGS.parents[1]], stdout=subprocess.DEVNULL) as nspawn:

        def run(script):
            init = wait_for(lambda: children(nspawn.pid), "its first process")[-1]
            enter = ["nsenter", f"--target={init}", "--all", "env", "-i", "PATH=/usr/sbin:/usr/bin"]
            return subprocess.check_output([*enter, "bash", "-ec", script], text=True)

        try:
            wait_for(lambda: has_booted(run), "systemd")
            yield run
        finally:
            nspawn.terminate()


def has_booted(run):
    try:
        return run("test $(cat /proc/1/comm) = systemd; systemctl is-active basic.target")
    except subprocess.CalledProcessError:
        return False


def source_keys(camera):
    return f'path = "{camera.url}"; username = "{USER}"; password_file = "camera.pass";'


def test_the_guide_leads_to_a_sensor(tmp_path, shell, broker, subscriber):
    guide = (ROOT / "docs/guide/getting-started.md").read_text()
    _, configure, start = re.findall(r"(?ms)^```sh\n(.*?)^```", guide)
    with running(tmp_path, "snapshot") as camera, start_chromium() as browser:

        def show(door):
            yard(door).save(tmp_path / "next.jpg")
            (tmp_path / "next.jpg").rename(camera.still)
            fetches = camera.fetches
            wait_for(lambda: camera.fetches > fetches + 2, "a snapshot")

        configure = configure.replace('path = "/dev/video0";', source_keys(camera))
        shell(configure.replace('username = "porch"', f'port = {broker.port}; username = "porch"'))
        status = shell(start.replace("sudoedit", "echo open-sesame | tee"))
        assert re.search(r"camera +online", status) and re.search(r"broker +connected", status)

        show("shut")
        page = Page(browser, "http://me:open-sesame@127.0.0.1:9464/")
        x0, y0, x1, y1 = DOORS["left"]
        page.tap("#draw-zone")
        page.drag((x0 / WIDTH, y0 / HEIGHT), (x1 / WIDTH, y1 / HEIGHT))
        page.type("#name", "garage\n")
        page.type("#first", "open")
        page.type("#second", "closed\n")
        page.wait_saved()
        for door, name in ("shut", "closed"), ("open", "open"):
            show(door)
            page.tap(f"button[data-class={name}]")
            page.wait_count(f".examples[data-class={name}] canvas", 1)
        subscriber.wait_text("camstat/porch/class/garage", "open")

        shell("systemctl restart camstat")
        show("shut")
        subscriber.wait_text("camstat/porch/class/garage", "closed")
        assert "garage" in subscriber.texts("homeassistant/device/camstat_porch/config")[-1]
        shell("systemctl stop camstat")


@pytest.mark.parametrize("kind", KINDS)
def test_memory_and_descriptors_stay_flat(tmp_path, shell, broker, subscriber, kind):
    def usage():
        process = "/proc/$(systemctl show --value -p MainPID camstat)"
        words = shell(f"grep RssAnon {process}/status; ls {process}/fd | wc -l").split()
        return int(words[1]), int(words[3])

    with running(tmp_path, kind) as camera:
        (SETTINGS / "camstat.conf").write_text(
            f'name = "{kind}"; source = {{ {source_keys(camera)} }};\n'
            f'mqtt = {{ host = "127.0.0.1"; port = {broker.port}; interval = 0.2; }};\n'
        )
        shell("systemctl restart camstat")
        assert_flat_through_restarts(camera, subscriber, usage, int(os.environ["RESTARTS"]))
        assert shell("systemctl show --value -p NRestarts camstat; systemctl stop camstat") == "0\n"
