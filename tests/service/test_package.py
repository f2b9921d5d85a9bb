"""One life of the package, from install to purge. The tests run in order, inside the guest."""

import os
import re
import shutil
import signal
import time
from pathlib import Path

import pytest
from alert_support import Ntfy
from harness import Subscriber, wait_for
from machine import Unit, forget_installed_files, plug, run, set_control, unplug
from website import Client

CONFIG = Path("/etc/camstat/camstat.conf")
WATCHDOG = 30
COMPILING = 1800
service = Unit("camstat")
broker = Unit("broker")


@pytest.fixture(scope="module", autouse=True)
def only_in_a_guest():
    if not Path("/rig/job").exists():
        pytest.skip("these change the machine: run `make test-service`")
    yield
    Path("/out/journal").write_text(run("journalctl", "-o", "short-monotonic"))


@pytest.fixture(scope="module")
def heard():
    """A broker where the packaged configuration looks for one, and all that it is told."""
    run("systemd-run", "--unit=broker", "/usr/sbin/mosquitto")
    wait_for(lambda: "running" in broker.journal(), "the broker")
    subscriber = Subscriber(1883)
    yield subscriber
    subscriber.stop()


def configure(more="", path=CONFIG, camera="/dev/video0", interval=0.5):
    """A chequerboard in small, slow frames, for the emulator's sake."""
    path.write_text(
        f'source = {{ path = "{camera}"; width = 320; height = 180; fps = 2; '
        "controls = { test_pattern = 10; }; };\n"
        f"mqtt = {{ interval = {interval}; }};\n{more}\n"
    )


def fresh_summary(heard, name="+"):
    topic = f"camstat/{name}/summary"
    heard.wait_text(f"camstat/{name}/camera", "online")
    return heard.wait_objects(topic, len(heard.texts(topic)) + 1)[-1]


def replug(heard):
    unplug()
    heard.wait_text("camstat/+/camera", "offline")
    plug()
    fresh_summary(heard)


def test_installs_and_runs_with_neither_camera_nor_broker():
    # Any kernels compiled for us. systemd hands a cache of root's over to the service's user.
    shutil.copytree("/out/camstat", "/var/cache/camstat/kernels")
    forget_installed_files()
    CONFIG.parent.mkdir(exist_ok=True)
    configure("# mine")
    run("dpkg", "--force-confold", "--install", os.environ["CAMSTAT_DEB"])
    assert "# mine" in CONFIG.read_text()
    assert service["UnitFileState"] == "enabled"
    time.sleep(WATCHDOG + 5)
    assert (service["SubState"], service["NRestarts"]) == ("running", "0"), service.journal()
    assert run("stat", "-c%U", f"/proc/{service['MainPID']}") == "camstat\n"


def test_the_sandbox_scores_well():
    run("systemd-analyze", "security", "--threshold=25", service.name)


def test_finds_them_when_they_come(heard):
    heard.wait_text("camstat/+/camera", "offline")
    run("modprobe", "vivid", "n_devs=2", "multiplanar=1,2", "node_types=1,1")
    wait_for(lambda: heard.texts("camstat/+/summary"), "a summary", COMPILING)
    chequerboard = fresh_summary(heard)["mean"]
    assert 0.3 < chequerboard["stats"]["mean"] < 0.7
    assert chequerboard["edges"]["count"] > 100
    assert service["NRestarts"] == "0", service.journal()


def reload(heard, interval):
    configure(interval=interval)
    service.do("reload")
    wait_for(lambda: abs(fresh_summary(heard)["window"] - interval) < 0.2, "the new interval")


def usage(when):
    memory, descriptors = service.usage()
    with open("/out/usage", "a") as log:
        print(f"{memory} KiB, {descriptors} descriptors {when}", file=log)
    return memory, descriptors


def test_stays_flat_through_faults_and_a_reload(heard):
    # The first of each kind touches pages that are then used again.
    usage("at the start")
    wait_for(lambda: "learned the scene" in service.journal(), "the scene to be learned")
    reload(heard, 1)
    reload(heard, 0.5)
    replug(heard)
    memory, descriptors = usage("after learning, two reloads and a replug")

    def assert_flat(when):
        memory_now, descriptors_now = usage(when)
        assert memory_now - memory < 1024 and descriptors_now == descriptors

    for _ in range(int(os.environ["CAMSTAT_REPLUGS"])):
        replug(heard)
    assert_flat("after the replugs")

    set_control("percentage_of_dropped_buffers=100")
    heard.wait_text("camstat/+/camera", "offline")
    set_control("percentage_of_dropped_buffers=0")
    fresh_summary(heard)

    changes = len(heard.texts("camstat/+/camera"))
    set_control("inject_fatal_streaming_error=1")
    wait_for(lambda: "offline" in heard.texts("camstat/+/camera")[changes:], "the stream to fail")
    fresh_summary(heard)

    broker.do("restart")
    heard.messages.clear()
    heard.wait_text("camstat/+/status", "online")
    fresh_summary(heard)
    assert_flat("after a stall, a stream error and a broker restart")

    reload(heard, 2)
    assert_flat("after another reload")
    assert service["NRestarts"] == "0"


def test_a_bad_reload_fails_says_why_and_changes_nothing(heard):
    before = fresh_summary(heard)
    configure("edges = { sigmma = 2; };")
    service.do("reload", expect=1)
    assert re.search(r"camstat\.conf:3.*sigmma", service.journal())
    assert fresh_summary(heard)["run"] == before["run"]


def test_a_bad_configuration_is_not_restarted():
    service.do("restart", expect=1)
    assert (service["ActiveState"], service["ExecMainStatus"]) == ("failed", "78")
    configure('name = "first";')
    service.do("start")


def test_the_watchdog_replaces_a_hung_daemon(heard):
    before = fresh_summary(heard, "first")
    _, descriptors = service.usage()
    os.kill(int(service["MainPID"]), signal.SIGSTOP)
    wait_for(lambda: fresh_summary(heard, "first")["run"] != before["run"], "a new run")
    assert "Watchdog timeout" in service.journal()
    assert service.usage()[1] == descriptors


def test_relearn_reaches_the_service():
    run("camstat", "relearn", "-c", CONFIG)
    wait_for(lambda: "learning the scene again" in service.journal(), "the daemon to hear")


def test_an_instance_serves_a_second_camera(heard):
    configure('name = "yard";', CONFIG.with_stem("yard"), "/dev/video1")
    Unit("camstat@yard").do("start")
    assert fresh_summary(heard, "yard")["run"] != fresh_summary(heard, "first")["run"]


def test_the_page_sets_a_camera_up_inside_the_sandbox(heard):
    shutil.copy("tests/service/edited.conf", CONFIG.parent)
    CONFIG.with_name("http.pass").write_text("sesame")
    unit, client = Unit("camstat@edited"), Client(9464, "sesame")
    unit.do("start")
    fresh_summary(heard, "edited")
    assert client.save(Path("tests/service/edits.conf").read_text()).status == 200
    heard.wait_text("camstat/edited/state/lit", "ON")
    for zone, name in ("left", "dim"), ("right", "bright"):
        assert client.ask("teach", zone=zone, **{"class": name}).status == 200
    heard.wait_text("camstat/edited/class/left", "dim")

    unit.do("restart")
    summary = fresh_summary(heard, "edited")
    assert summary["classes"] == {"left": "dim", "right": "bright"} and "door" in summary["lines"]
    assert "sides has 2 examples" in run("camstat", "teach", "-c", CONFIG.with_stem("edited"))
    unit.do("stop")


def test_an_action_sends_its_picture_from_inside_the_sandbox(heard):
    with Ntfy() as ntfy:
        configure(
            'name = "yard"; rules = ({ name = "lit"; value = "stats.mean"; above = 0.1; });\n'
            'actions = ({ name = "phone"; on = ["lit"]; picture = true;\n'
            f'             command = ["camstat-ntfy", "{ntfy.url}yard"]; }});',
            CONFIG.with_stem("yard"),
            "/dev/video1",
        )
        Unit("camstat@yard").do("restart")
        (sent,) = wait_for(lambda: ntfy.publications, "the picture", COMPILING)
    assert sent.body.startswith(b"\xff\xd8") and sent.headers["Message"] == "lit"

    def camera_is_open():
        descriptors = Path(f"/proc/{Unit('camstat@yard')['MainPID']}/fd")
        return any(os.path.realpath(fd) == "/dev/video1" for fd in descriptors.iterdir())

    assert camera_is_open()
    run("camstat", "pause", "-c", CONFIG.with_stem("yard"))
    assert not camera_is_open()
    run("camstat", "resume", "-c", CONFIG.with_stem("yard"))
    fresh_summary(heard, "yard")


def test_the_sandbox_lets_gpus_in_and_other_devices_not():
    # vgem gives real DRM nodes. Mali's and Adreno's are other drivers' nodes under their names.
    run("modprobe", "-a", "vgem", "fuse", "tun", "uinput", "uhid", "vhost-net")
    run("udevadm", "settle")
    for node, other in {"mali0": "fuse", "kgsl-3d0": "net/tun", "forbidden": "uinput"}.items():
        os.mknod(f"/dev/{node}", 0o20660, os.stat(f"/dev/{other}").st_rdev)
        run("sh", "-c", f"chgrp video /dev/{node} && chmod 660 /dev/{node}")
    # udev gives both of these to the group kvm. Not every kernel has them.
    for node, other in {"udmabuf": "uhid", "kvm": "vhost-net"}.items():
        Path(f"/dev/{node}").unlink(missing_ok=True)
        os.mknod(f"/dev/{node}", 0o20660, os.stat(f"/dev/{other}").st_rdev)
        run("sh", "-c", f"chgrp kvm /dev/{node} && chmod 660 /dev/{node}")
    override = Path("/run/systemd/system/camstat@nodes.service.d/open.conf")
    override.parent.mkdir(parents=True)
    override.write_text(
        "[Service]\nType=oneshot\nRestart=no\nExecStart=\nExecStart=sh -c 'true <> /dev/mali0 "
        "<> /dev/kgsl-3d0 <> /dev/dri/renderD128 <> /dev/udmabuf "
        "&& ! (true <> /dev/forbidden) && ! (true <> /dev/kvm)'\n"
    )
    nodes = Unit("camstat@nodes")
    nodes.do("start")
    for node in ("forbidden", "kvm"):
        assert f"/dev/{node}: Operation not permitted" in nodes.journal()


def test_purge_stops_every_camera_and_leaves_no_state(heard):
    run("dpkg", "--purge", "camstat")
    heard.wait_text("camstat/first/status", "offline")
    heard.wait_text("camstat/yard/status", "offline")
    assert not any(map(os.path.exists, [CONFIG, "/var/lib/camstat", "/var/cache/camstat"]))
