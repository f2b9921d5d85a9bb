"""State folders as 0.2.0 left them, and the check that one has opened whole.

0.2.0 wrote state-0.2.0.tar.gz as the camera below, named porch. On its page a zone, a
classifier and a rule were made, and two examples taught. Then its broker went away, and it was
killed. `summaries` is what it printed from then on.
"""

import json
import shutil
import struct
import tarfile
from dataclasses import dataclass
from pathlib import Path

from harness import Argument, Daemon, Json, Subscriber, camstat, sets, wait_for, write_y4m
from mqtt_support import LAMP
from painter import blocks, record

RULE = LAMP.replace("}", "totals = true; }")
LAYOUTS = ("named", "renamed", "unnamed")
GENERATED_NAME = "shed-0badcafe"


def write_scene(path: Path) -> Path:
    """Other blocks than 0.2.0 saw, under a lamp that blinks twice a second."""
    scene = blocks((64, 48), 1, 4, 40, 200)
    return write_y4m(path, 64, 48, record(scene + lamp for lamp in [-8] * 5 + [24] * 5), fps=20)


def configure_camera(folder: Path, name: str, source: str) -> list[Argument]:
    write_scene(folder / "scene.y4m")
    (folder / "cam.conf").write_text(
        (f'name = "{name}";\n' if name else "")
        + f'source = {{ path = "{source}"; loop = true; }};\n'
        + f"rules = ({RULE});\n"
        + "mqtt = { interval = 0.1; }; health = { learn = 0.3; };\n"
    )
    unused = (f"{metric}.enabled=false" for metric in ("entropy", "edges", "blobs"))
    return ["-c", folder / "cam.conf", *sets(*unused)]


def fnv(data: bytes) -> int:
    result = 0xCBF29CE484222325
    for byte in data:
        result = (result ^ byte) * 0x100000001B3 & 0xFFFFFFFFFFFFFFFF
    return result


def write_identity(camera: Path, config: Path, operand: str, source: str, generated: bool) -> None:
    """Version 1. It holds hashes of paths, so the archive's own would fit no other place."""
    serial = Path("/sys/firmware/devicetree/base/serial-number")
    board = serial.read_bytes() if serial.exists() else b""
    origin, seen = (
        fnv(board + text.encode()) for text in (f"{config}\0{operand}\0", f"{source}\0")
    )
    sealed = b"camstatI" + struct.pack("<IQQQ", 1, origin, seen, generated)
    camera.mkdir(exist_ok=True)
    (camera / "identity").write_bytes(sealed + struct.pack("<Q", fnv(sealed)))


@dataclass
class ReleasedState:
    root: Path
    name: str  # that the camera must have
    arguments: list[Argument]
    printed: list[Json]

    @property
    def env(self) -> dict[str, str]:
        return {"STATE_DIRECTORY": str(self.root)}


def unpack(folder: Path, layout: str) -> ReleasedState:
    """Lays the archive out for a camera that now sees another scene."""
    root, config, clip = folder / "released", folder / "cam.conf", str(folder / "scene.y4m")
    shutil.rmtree(root, ignore_errors=True)
    with tarfile.open(Path(__file__).with_name("state-0.2.0.tar.gz")) as archive:
        archive.extractall(root)
    printed = [json.loads(line) for line in (root / "summaries").read_text().splitlines()]
    (root / "summaries").unlink()

    if layout == "unnamed":
        # With a SOURCE, the edits and examples were in the folder of the configuration alone.
        camera, shared = (root / "porch").rename(root / GENERATED_NAME), root / "shed-12345678"
        write_identity(camera, config, clip, clip, generated=True)
        write_identity(shared, config, "", "pattern", generated=True)
        for part in "edits.conf", "examples":
            (camera / part).rename(shared / part)
        arguments = [clip, *configure_camera(folder, "", "pattern")]
        return ReleasedState(root, GENERATED_NAME, arguments, printed)

    write_identity(root / "porch", config, "", clip, generated=False)
    name = "yard" if layout == "renamed" else "porch"
    return ReleasedState(root, name, configure_camera(folder, name, clip), printed)


def assert_opened_whole(state: ReleasedState, daemon: Daemon, subscriber: Subscriber) -> None:
    """For a daemon on that state, whose broker the subscriber hears."""
    last, base = state.printed[-1], f"camstat/{state.name}/"

    def heard(topic: str) -> list[Json]:
        return [each for each in subscriber.objects(base + topic) if each["run"] == last["run"]]

    wait_for(lambda: all(each in heard("summary") for each in state.printed), "the backlog")
    before = state.printed[0]["totals"]["lamp"]["count"]
    activations: int = last["totals"]["lamp"]["count"] - before
    assert activations > 2

    def alarms() -> set[int]:
        return {e["seq"] for e in heard("event") if (e["state"], e["value"]) == ("lamp", 1)}

    wait_for(lambda: len(alarms()) >= activations, "the events")

    def sees_another_scene() -> bool:
        similarities = (each["min"]["health"]["similarity"] for each in daemon.summaries)
        return any(similarity is not None and similarity < 0.5 for similarity in similarities)

    daemon.wait_for(lambda: sees_another_scene() or "learned" in daemon.log, "a judgement")
    assert "learned the scene" not in daemon.log
    for rule in "lamp", "drawn-rule":
        for key in "count", "seconds":
            assert daemon.summaries[0]["totals"][rule][key] >= last["totals"][rule][key] > 0
    assert "drawn" in daemon.summaries[0]["classes"]
    examples = (state.root / state.name / "examples").rglob("*.png")
    assert sorted(path.parent.name for path in examples) == ["open", "shut"]
    assert "damaged" not in daemon.log + camstat("check", *state.arguments, env=state.env).stderr
