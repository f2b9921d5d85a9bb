"""A drawn yard with two doors, for the tests of classifiers."""

from collections.abc import Iterable
from pathlib import Path

from harness import Argument, camstat
from painter import colour_texture, encode
from PIL import Image, ImageDraw

WIDTH, HEIGHT, FPS = 192, 128, 5
DOORS = {"left": (24, 32, 72, 96), "right": (120, 32, 168, 96)}
WALL = colour_texture((WIDTH, HEIGHT), 1, 8)


def yard(left: str = "shut", right: str = "shut", light: float = 1, seed: int = 0) -> Image.Image:
    """A shut door has slats, and an open one shows crates. The seed moves the noise."""
    picture = WALL.copy()
    draw = ImageDraw.Draw(picture)
    for (x0, y0, x1, y1), shows in zip(DOORS.values(), (left, right), strict=True):
        draw.rectangle((x0, y0, x1, y1), (170, 180, 200) if shows == "shut" else (70, 60, 50))
        for step in range(0, 60, 10):
            if shows == "shut":
                draw.rectangle((x0, y0 + step, x1, y0 + step + 2), (110, 115, 130))
            elif step < 40:
                draw.rectangle((x0 + step + 4, y1 - 12 - step, x0 + step + 9, y1), (160, 110, 60))
    noise = colour_texture(picture.size, 3 * seed, 1)
    return Image.blend(picture, noise, 0.03).point(lambda level: level * light)


def ppm(picture: Image.Image) -> bytes:
    return encode(picture, "PPM")


def write_clip(path: Path, pictures: Iterable[Image.Image]) -> Path:
    path.write_bytes(b"".join(map(ppm, pictures)))
    return path


def outline(name: str, box: tuple[int, int, int, int], more: str = "metrics = [];") -> str:
    x0, y0, x1, y1 = box[0] / WIDTH, box[1] / HEIGHT, box[2] / WIDTH, box[3] / HEIGHT
    return f'{{ name = "{name}"; polygon = {((x0, y0), (x1, y0), (x1, y1), (x0, y1))}; {more} }}'


def configure(
    folder: Path, keys: str = 'examples = "examples"; delay = 1;', more: str = ""
) -> list[Argument]:
    """Writes a configuration with the classifier `doors`, and returns its arguments."""
    (path := folder / "yard.conf").write_text(
        f'name = "yard"; source = {{ fps = {FPS}; timeout = 600; }};\n'
        + "".join(f"{name} = {{ enabled = false; }};\n" for name in ("entropy", "edges", "blobs"))
        + f"zones = ({', '.join(outline(name, box) for name, box in DOORS.items())});\n"
        f'classifiers = ({{ name = "doors"; zones = ["*"]; classes = ["open", "shut"]; '
        f"{keys} }});\n{more}\n"
    )
    return ["-c", path]


def write_labels(folder: Path) -> Path:
    """Five pictures, each with one door open and one shut."""
    rows = []
    for seed in range(5):
        shows = ("open", "shut") if seed % 2 else ("shut", "open")
        yard(*shows, light=1 - seed / 10, seed=seed).save(folder / f"{seed}.png")
        rows += [f"{seed}.png,{zone},{shown}\n" for zone, shown in zip(DOORS, shows, strict=True)]
    (path := folder / "labels.csv").write_text("".join(rows))
    return path


def teach_doors(folder: Path) -> list[Argument]:
    config = configure(folder)
    camstat("teach", *config, "--labels", write_labels(folder))
    return config
