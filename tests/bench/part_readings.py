"""What it takes to read an instrument once."""

from footage import Clip, Footage
from instruments import DISPLAY, GAUGE, METER, display, gauge, meter
from painter import as_image, texture
from PIL import Image
from program import NOTHING, Camstat
from tables import row, table
from timing import Bench, processor_seconds

SIZE, FRAMES = (640, 480), 100


def write_clip(footage: Footage, pictures: list[Image.Image]) -> Clip:
    """With a frame a minute, so that each one is read."""
    path = footage.folder / "instrument.y4m"
    with path.open("wb") as clip:
        clip.write(b"YUV4MPEG2 W%d H%d F1:60 C420jpeg XCOLORRANGE=FULL\n" % SIZE)
        for picture in pictures:
            luma, blue, red = picture.resize(SIZE).convert("YCbCr").split()
            clip.write(b"FRAME\n" + luma.tobytes() + blue.reduce(2).tobytes())
            clip.write(red.reduce(2).tobytes())
    return Clip(path, len(pictures), ())


def run(bench: Bench, camstat: Camstat, footage: Footage) -> None:
    steps = range(FRAMES)
    clutter = [as_image(texture(SIZE, step, 16)).convert("RGB") for step in steps]
    cases = {
        "a gauge": (GAUGE, [gauge(4 * step / FRAMES) for step in steps]),
        "a display of five digits": (DISPLAY, [display(str(12345 + step)) for step in steps]),
        "a counter of five wheels and two dials": (
            METER,
            [meter(995 + step / 30) for step in steps],
        ),
        "the same while it is hidden": (METER, clutter),
    }
    table("Readings in 640 x 480, on one core", "", "processor ms a reading")
    for title, (flags, pictures) in cases.items():
        settings = [flag.removeprefix("--set=") for flag in flags if flag != "--set"]
        clip = write_clip(footage, pictures)
        timer = camstat.analyze_ms(
            clip, *NOTHING, *settings, clock=processor_seconds, frames=5 * FRAMES
        )
        row(title, *bench.in_turns(timer))
