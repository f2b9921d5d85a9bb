"""What an administrator can do in the guest: units, the camera's plug and its faults."""

import subprocess
from pathlib import Path

VIVID = Path("/sys/bus/platform/drivers/vivid")


def run(*command: str | Path, expect: int = 0) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == expect, f"{command} gave {done.returncode}: {done.stdout[-2000:]}"
    return done.stdout


def forget_installed_files() -> None:
    """dpkg keeps the host's packages, but not their file lists and triggers, which take minutes."""
    database = Path("/var/lib/dpkg")
    status = (database / "status").read_bytes()
    run("mount", "-t", "tmpfs", "dpkg", database)
    (database / "status").write_bytes(status)
    (database / "info").mkdir()
    (database / "info/format").write_text("1\n")


def unplug() -> None:
    (VIVID / "unbind").write_text("vivid.0")


def plug() -> None:
    (VIVID / "bind").write_text("vivid.0")


def set_control(setting: str) -> None:
    run("v4l2-ctl", "-d", "/dev/video0", "-c", setting)


class Unit:
    def __init__(self, name: str) -> None:
        self.name = name

    def do(self, verb: str, expect: int = 0) -> None:
        run("systemctl", verb, self.name, expect=expect)

    def __getitem__(self, property_name: str) -> str:
        return run("systemctl", "show", "--value", "-p", property_name, self.name).strip()

    def journal(self) -> str:
        run("journalctl", "--sync")
        return run("journalctl", "-o", "cat", "-u", self.name)

    def usage(self) -> tuple[int, int]:
        """KiB of resident memory that no file backs, and open descriptors."""
        process = Path("/proc") / self["MainPID"]
        status = dict(line.split(":", 1) for line in (process / "status").read_text().splitlines())
        return int(status["RssAnon"].split()[0]), len(list((process / "fd").iterdir()))
