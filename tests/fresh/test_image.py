"""The images of Containerfile, run with the volumes of compose.yaml.

No container engine takes part. buildah builds and runs them in a chroot, on a base that mmdebstrap
makes, and a network that has only loopback stands in for the one between the containers.
"""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
import yaml
from footage import FOOTAGE, SUMMARIES, assert_summaries_of_the_footage
from harness import PATIENCE, ROOT, parse_json, wait_for

SERVICES = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
DEBIAN = os.environ["DEBIAN"]
USER_ID = 10001
# By default buildah raises these limits, which a machine that is itself confined may not allow.
LIMITS = ["--ulimit=nofile=1024:1024", "--ulimit=nproc=4096:4096"]


class Host:
    """Keeps images and volumes in one folder, and does with them what an engine would do."""

    def __init__(self, folder, network):
        self.folder = folder
        self.on_network = ["nsenter", f"--net={network}"]
        self.program = ["buildah", "--root", folder / "images", "--runroot", folder / "run"]

    def buildah(self, *arguments):
        return subprocess.check_output([*self.program, *arguments], cwd=ROOT, text=True).strip()

    def build(self):
        base = self.folder / "base"
        subprocess.run([ROOT / "cross/bootstrap.sh", DEBIAN, base], check=True)
        self.buildah("from", "--name=base", "scratch")
        self.buildah("add", "base", base, "/")
        self.buildah("commit", "--quiet", "--rm", "base", "localhost/base")
        for name, service in SERVICES.items():
            build = service["build"]
            options = ["--isolation=chroot", *LIMITS, "--layers", "--pull-never"]
            options += ["--build-arg=BASE=localhost/base"]
            options += [f"--file={build['dockerfile']}", f"--target={build['target']}"]
            self.buildah("build", *options, f"--tag=localhost/{name}", build["context"])

    def volume(self, name):
        return self.folder / "volumes" / name

    def mounts(self, name, container):
        """A named volume starts as a copy of the image's folder, with its owner."""
        image = self.buildah("mount", container)
        for volume in SERVICES[name]["volumes"]:
            source, target, *mode = volume.split(":")
            folder = self.volume(source)
            if not folder.exists():
                folder.parent.mkdir(parents=True, exist_ok=True)
                original = ROOT / source if source.startswith(".") else image + target
                subprocess.run(["cp", "-a", original, folder], check=True)
            yield "--volume=" + ":".join([str(folder), target, *mode])

    @contextlib.contextmanager
    def running(self, name, *arguments):
        """Runs the image's own command, and then `arguments`, in a new container."""
        container = self.buildah("from", *LIMITS, "--pull-never", f"localhost/{name}")
        image = json.loads(self.buildah("inspect", container))["OCIv1"]["config"]
        hosts = self.folder / "hosts"
        hosts.write_text("127.0.0.1 localhost broker\n")
        options = ["--isolation=chroot", "--cap-drop=ALL"]
        options += ["--no-hosts", f"--volume={hosts}:/etc/hosts:ro"]
        options += [f"--volume={FOOTAGE}:/footage.avi:ro", *self.mounts(name, container)]
        command = [*image["Entrypoint"], *image.get("Cmd", []), *arguments]
        run = [*self.on_network, *self.program, "run", *options, container, *command]
        with subprocess.Popen(run, stdin=subprocess.DEVNULL) as process:
            try:
                yield process
            finally:
                process.send_signal(signal.SIGTERM)

    def client(self, *command):
        return subprocess.run([*self.on_network, *command], capture_output=True, text=True)

    def password(self, name):
        return (self.volume("passwords") / f"{name}.pass").read_text().strip()

    def subscribe(self, topic, count=1, password=None):
        login = ["-u", "camstat", "-P", password] if password else []
        limits = ["-C", str(count), "-W", str(int(5 * PATIENCE))]
        return self.client("mosquitto_sub", "-h", "127.0.0.1", "-t", topic, *limits, *login)

    def page_status(self, *options):
        curl = ["curl", "--silent", "--output", "/dev/null", "--write-out", "%{http_code}"]
        return self.client(*curl, *options, "http://127.0.0.1:9464/").stdout


@contextlib.contextmanager
def private_network():
    """Yields the namespace's path. It lasts until `cat` is left with no input."""
    command = ["unshare", "--net", "sh", "-c", "ip link set lo up && echo && exec cat"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()
        yield f"/proc/{holder.pid}/ns/net"


@pytest.fixture(scope="module")
def host():
    folder = Path(tempfile.mkdtemp(dir="/var/tmp"))
    with private_network() as network:
        machine = Host(folder, network)
        try:
            machine.build()
            with machine.running("broker"):
                wait_for(lambda: "1883" in machine.client("ss", "-ltn").stdout, "the broker")
                yield machine
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def test_the_broker_wants_its_password(host):
    assert len(host.password("mqtt")) >= 20 and host.password("mqtt") != host.password("http")
    for password in (None, "camstat"):
        assert "not authorised" in host.subscribe("#", password=password).stderr


def test_the_default_pipeline_goes_from_footage_to_the_broker(host):
    with host.running("camstat", "--set=source.loop=true", "/footage.avi"):
        heard = host.subscribe("camstat/camera/summary", SUMMARIES, host.password("mqtt"))
        assert host.page_status() == "401"
        assert host.page_status("--user", f"me:{host.password('http')}") == "200"
    assert_summaries_of_the_footage([parse_json(line) for line in heard.stdout.splitlines()])

    for volume in ("state", "kernels", "passwords"):
        owners = {path.lstat().st_uid for path in host.volume(volume).rglob("*")}
        assert owners == {USER_ID}, f"{volume} is empty, or was written by root"
