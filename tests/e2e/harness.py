"""Real parts for end-to-end tests: the binary, a private broker, subscribers and daemons.

part_fixtures.py wraps each in a fixture that also stops it.
"""

import contextlib
import getpass
import json
import os
import shutil
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import paho.mqtt.client as paho

ROOT = Path(__file__).resolve().parents[2]
CAMSTAT = os.environ.get("CAMSTAT", str(ROOT / "build/camstat"))
DATA = Path(os.environ.get("CAMSTAT_DATA", ""))  # for the tests that are marked outside_data
PATIENCE = 120.0  # seconds: enough for a cold kernel compile on a loaded machine
# For the tests of a stop, which is promised within a second. The rest is for a loaded machine, a
# leak check or an emulator.
STOP_SECONDS = 30.0 if {"CAMSTAT_SANITIZER", "CAMSTAT_EMULATED"} & set(os.environ) else 2.0

T = TypeVar("T")
Json = dict[str, Any]
Argument = str | Path
Environment = Mapping[str, str | None]  # None removes a variable


def wait_for(condition: Callable[[], T | None], what: str, timeout: float = PATIENCE) -> T:
    """Returns the condition's first true result."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout} s for {what}")
        time.sleep(0.02)
    return result


def parse_json(text: str | bytes) -> Json:
    """Unlike json.loads, refuses NaN and Infinity."""

    def refuse(word: str) -> None:
        raise ValueError(f"{word} is not JSON")

    parsed: Json = json.loads(text, parse_constant=refuse)
    return parsed


def own_ports() -> Iterator[int]:
    """Free ports that nobody else is given: the kernel's start at 32768, and each test process
    claims blocks of its own."""
    with contextlib.ExitStack() as claims:
        for first in range(20000, 32700, 100):
            claim = claims.enter_context(socket.socket(socket.AF_UNIX))
            if can_bind(claim, f"\0camstat-test-ports-{first}"):
                yield from filter(is_free, range(first, first + 100))


def can_bind(endpoint: socket.socket, address: str | tuple[str, int]) -> bool:
    try:
        endpoint.bind(address)
    except OSError:
        return False
    return True


def is_free(port: int) -> bool:
    with socket.socket() as probe:
        return can_bind(probe, ("127.0.0.1", port))


PORTS = own_ports()


def free_port() -> int:
    return next(PORTS)


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def environment(changes: Environment | None = None) -> dict[str, str]:
    merged: Environment = {**os.environ, "NOTIFY_SOCKET": None, **(changes or {})}
    return {name: value for name, value in merged.items() if value is not None}


def sets(*settings: str) -> list[str]:
    """sets("a=1", "b=2") is ["--set", "a=1", "--set", "b=2"]."""
    return [word for setting in settings for word in ("--set", setting)]


def strace(log: Path, *options: Argument) -> list[Argument]:
    """A wrapper that logs a daemon's system calls, or makes some of them fail."""
    return ["strace", "-D", "-f", "--seccomp-bpf", "-qq", "-y", "-o", log, *options]


# The least to compile and to measure, for tests that are about something else.
STATS_ONLY = sets(*(f"{name}.enabled=false" for name in ("entropy", "edges", "blobs", "health")))
HEALTH_ONLY = sets(*(f"{name}.enabled=false" for name in ("stats", "entropy", "edges", "blobs")))
SMALL_AND_QUICK = [*STATS_ONLY, *sets("source.width=64", "source.height=48", "mqtt.interval=0.05")]


def write_pgm(path: Path, width: int, height: int, pixels: bytes) -> Path:
    assert len(pixels) == width * height
    path.write_bytes(b"P5\n%d %d\n255\n" % (width, height) + pixels)
    return path


def y4m_header(width: int, height: int, fps: int = 30) -> bytes:
    return b"YUV4MPEG2 W%d H%d F%d:1 Cmono XCOLORRANGE=FULL\n" % (width, height, fps)


def write_y4m(path: Path, width: int, height: int, frames: Iterable[bytes], fps: int = 30) -> Path:
    """A full-range grey clip."""
    with path.open("wb") as clip:
        clip.write(y4m_header(width, height, fps))
        for pixels in frames:
            assert len(pixels) == width * height
            clip.write(b"FRAME\n" + pixels)
    return path


@dataclass
class Result:
    code: int
    stdout: str
    stderr: str

    @property
    def reports(self) -> list[Json]:
        return [parse_json(line) for line in self.stdout.splitlines()]


def camstat(
    *arguments: Argument,
    expect: int | None = 0,
    stdin: bytes = b"",
    env: Environment | None = None,
    cwd: Path | None = None,
) -> Result:
    """Runs one command to its end and checks the exit code, unless `expect` is None."""
    done = subprocess.run(
        [CAMSTAT, *arguments],
        input=stdin,
        capture_output=True,
        env=environment(env),
        cwd=cwd,
        timeout=5 * PATIENCE,
    )
    result = Result(done.returncode, done.stdout.decode(), done.stderr.decode(errors="replace"))
    assert expect in (None, result.code), f"exit code {result.code}: {result.stderr}"
    return result


def analyze(*arguments: Argument) -> list[Json]:
    return camstat("analyze", *arguments).reports


class Broker:
    """A mosquitto on a free loopback port. It keeps nothing over a restart."""

    def __init__(self, folder: Path, settings: str = "allow_anonymous true") -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.log = folder / "mosquitto.log"
        self.config = folder / "mosquitto.conf"
        self.config.write_text(
            f"user {getpass.getuser()}\nlistener {self.port} 127.0.0.1\n{settings}\n"
        )
        self.process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        program = shutil.which("mosquitto") or "/usr/sbin/mosquitto"
        with self.log.open("ab") as log:
            self.process = subprocess.Popen([program, "-c", self.config], stdout=log, stderr=log)
        wait_for(lambda: is_listening(self.port), f"mosquitto; see {self.log}")

    def stop(self, gently: bool = False) -> None:
        if self.process:
            self.process.send_signal(signal.SIGTERM if gently else signal.SIGKILL)
            self.process.wait()
            self.process = None

    def restart(self) -> None:
        self.stop()
        self.start()


@dataclass
class Message:
    topic: str
    payload: bytes
    retained: bool


class Subscriber:
    """Records every message on a topic filter, and reconnects by itself."""

    def __init__(self, port: int, topics: str = "#", session: str = "") -> None:
        """With a `session` name, the broker keeps its messages while it is away."""
        self.messages: list[Message] = []
        subscribed = threading.Event()
        self.client = paho.Client(client_id=session, clean_session=not session)
        self.client.on_connect = lambda *_: self.client.subscribe(topics, qos=1)
        self.client.on_subscribe = lambda *_: subscribed.set()
        self.client.on_message = lambda _client, _data, message: self.messages.append(
            Message(message.topic, message.payload, bool(message.retain))
        )
        self.client.reconnect_delay_set(1, 1)
        self.client.connect("127.0.0.1", port)
        self.client.loop_start()
        assert subscribed.wait(PATIENCE)

    def texts(self, pattern: str) -> list[str]:
        """The payloads so far on the topics that match, as with "camstat/+/status"."""
        matching = (m for m in list(self.messages) if paho.topic_matches_sub(pattern, m.topic))
        return [message.payload.decode() for message in matching]

    def objects(self, pattern: str) -> list[Json]:
        return [parse_json(text) for text in self.texts(pattern)]

    def wait_objects(self, pattern: str, count: int = 1) -> list[Json]:
        wait_for(lambda: len(self.texts(pattern)) >= count, f"{count} messages on {pattern}")
        return self.objects(pattern)

    def wait_text(self, pattern: str, text: str) -> None:
        """Waits until the latest payload is `text`."""
        wait_for(lambda: self.texts(pattern)[-1:] == [text], f"{text} on {pattern}")

    def publish(self, topic: str, payload: str = "", retain: bool = False) -> None:
        self.client.publish(topic, payload, qos=1, retain=retain).wait_for_publish()

    def stop(self) -> None:
        self.client.disconnect()
        self.client.loop_stop()


class Daemon:
    """`camstat run --print`, with its state, log and output in `folder`.

    MQTT is off unless a `port` on loopback is given. `wrapper` goes before the program.
    """

    def __init__(
        self,
        folder: Path,
        *arguments: Argument,
        port: int | None = None,
        env: Environment | None = None,
        wrapper: Sequence[Argument] = (),
    ) -> None:
        self.folder = folder
        self.state = folder / "state"
        self.state.mkdir(parents=True, exist_ok=True)
        self.env: Environment = {"STATE_DIRECTORY": str(self.state), **(env or {})}
        mqtt = ["mqtt.host=127.0.0.1", f"mqtt.port={port}"] if port else ["mqtt.enabled=false"]
        self.command = [*wrapper, CAMSTAT, "run", "--print", *sets(*mqtt), *arguments]
        self.start()

    def start(self) -> None:
        """Also starts a stopped daemon again, on the same state."""
        with (self.folder / "out").open("ab") as out, (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                self.command,
                stdin=subprocess.PIPE,
                stdout=out,
                stderr=log,
                env=environment(self.env),
            )

    @property
    def log(self) -> str:
        return (self.folder / "log").read_text(errors="replace")

    @property
    def summaries(self) -> list[Json]:
        whole_lines = (self.folder / "out").read_text().split("\n")[:-1]
        return [parse_json(line) for line in whole_lines]

    def wait_for(self, condition: Callable[[], T | None], what: str) -> T:
        """Gives up at once if the daemon has ended."""

        def while_running() -> T | None:
            code = self.process.poll()
            result = condition()
            assert result or code is None, f"exit code {code} before {what}: {self.log}"
            return result

        return wait_for(while_running, what)

    def wait_log(self, text: str, count: int = 1) -> None:
        self.wait_for(lambda: self.log.count(text) >= count, f"{text!r} in the log")

    def wait_summaries(self, more: int = 1) -> list[Json]:
        """Waits for `more` new summaries, and returns all so far."""
        count = len(self.summaries) + more
        self.wait_for(lambda: len(self.summaries) >= count, f"{count} summaries")
        return self.summaries

    def reload(self) -> bool:
        """Sends SIGHUP, and returns whether the new configuration was taken."""
        start = len(self.log)
        self.process.send_signal(signal.SIGHUP)
        answers = ("reloaded the configuration", "keeping the old configuration")
        self.wait_for(lambda: any(text in self.log[start:] for text in answers), "a reload")
        return answers[0] in self.log[start:]

    def feed(self, data: bytes) -> None:
        """Writes to its stdin."""
        assert self.process.stdin
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def resident_kib(self) -> int:
        """Without the pages of files, whose eviction would hide growth."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("RssAnon:")[1].split()[0])

    def descriptors(self) -> int:
        return len(os.listdir(f"/proc/{self.process.pid}/fd"))

    def end_tracer(self) -> None:
        """A tracer that is delaying a system call keeps that thread, and with it the process."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        tracer = int(status.split("TracerPid:")[1].split()[0])
        assert tracer, "it is not traced"
        os.kill(tracer, signal.SIGKILL)

    def wait(self) -> int:
        """Closes its stdin, and returns its exit code."""
        if self.process.stdin:
            self.process.stdin.close()
        return self.process.wait(PATIENCE)

    def stop(self, how: signal.Signals = signal.SIGTERM, within: float = PATIENCE) -> int:
        self.process.send_signal(how)
        try:
            self.process.wait(within)
        finally:
            self.process.kill()
        return self.wait()
