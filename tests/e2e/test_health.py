"""Health and rules through the binary, and the examples in config/. tests/health has many more."""

import subprocess

import numpy as np
import pytest
from harness import HEALTH_ONLY, ROOT, analyze, camstat, sets, write_y4m, y4m_header
from painter import photograph, record
from PIL import Image, ImageDraw
from scipy import ndimage

WIDTH, HEIGHT = 320, 240
SIZE = (WIDTH, HEIGHT)
RANDOM = np.random.default_rng(1)
SCENE = photograph("camera.png", SIZE)
GREY = np.full_like(SCENE, 120)


@pytest.fixture(autouse=True)
def same_noise():
    """A test's noise must not depend on which tests its worker has run before it."""
    RANDOM.bit_generator.state = np.random.default_rng(1).bit_generator.state


def film(*shots, fps=2):
    """Each shot is (seconds, picture). Adds sensor noise."""
    pictures = (picture for seconds, picture in shots for _ in range(round(seconds * fps)))
    return record(pictures, noise=1.4, seed=RANDOM.integers(2**32))


def clip(folder, *shots, fps=2):
    return write_y4m(folder / "clip.y4m", WIDTH, HEIGHT, film(*shots, fps=fps), fps)


def changes(reports, state):
    """[(time, value)] at the start and at each change."""
    story = [(report["time"], report["states"][state]) for report in reports]
    return [now for now, last in zip(story, [(0, ""), *story], strict=False) if now[1] != last[1]]


def raised(reports):
    return {name for report in reports for name, on in report["states"].items() if on}


@pytest.mark.parametrize(
    ("state", "picture"),
    [
        ("covered", GREY),
        ("dark", SCENE * 0.04),
        ("overexposed", SCENE * 6 + 150),
        ("blurred", ndimage.gaussian_filter(SCENE, 2)),
        ("moved", ndimage.rotate(SCENE, 6, reshape=False, mode="nearest")),
        (None, SCENE * 0.3),
    ],
    ids=lambda value: str(value) if np.ndim(value) == 0 else "",
)
def test_a_fault_raises_its_state_alone(tmp_path, state, picture):
    reports = analyze(*HEALTH_ONLY, clip(tmp_path, (12, SCENE), (10, picture), (10, SCENE)))
    assert raised(reports) == {state} - {None}
    assert set(reports[-1]["states"].values()) == {0}


@pytest.mark.parametrize(("ground", "level"), [(0, 255), (255, 0)])
def test_small_objects_are_light_enough_and_faulty_pixels_are_not(tmp_path, ground, level):
    picture = np.full_like(SCENE, ground)
    picture[::17, ::13] = level
    assert raised(analyze(*HEALTH_ONLY, clip(tmp_path, (6, picture)))) == {
        "overexposed" if ground else "dark"
    }
    picture[100:108, 50:58] = level
    assert raised(analyze(*HEALTH_ONLY, clip(tmp_path, (20, picture)))) == set()


Y, X = np.mgrid[:HEIGHT, :WIDTH]
KNOCKED = ndimage.shift(SCENE, (6, -9), mode="reflect")
LAMP = np.exp(-(np.hypot(X - 160, Y - 150) ** 2) / 2500)


def lettered(picture, text, top):
    image = Image.fromarray(picture.astype(np.uint8))
    ImageDraw.Draw(image).text((20, top), text, fill=255)
    return np.asarray(image)


def frames(*shots):
    return [np.frombuffer(frame, np.uint8).reshape(HEIGHT, WIDTH) for frame in film(*shots)]


def watch(folder, pictures, *settings):
    data = (picture.astype(np.uint8).tobytes() for picture in pictures)
    return analyze(
        *(settings or HEALTH_ONLY), write_y4m(folder / "clip.y4m", WIDTH, HEIGHT, data, 2)
    )


@pytest.mark.parametrize(
    ("state", "picture"),
    [("moved", KNOCKED), ("covered", GREY), ("dark", SCENE / 50), ("overexposed", GREY + 133)],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_borders_masks_and_clocks_are_not_the_scene(tmp_path, state, picture):
    def dressed(frame, number):
        frame = np.where(np.hypot(X - 160, Y - 120) < 115, frame, 0)
        frame[60:110, 60:120] = 128
        return lettered(frame, f"2026-03-14 21:00:{number // 2:02}", 4)

    shown = frames((12, SCENE), (7, picture))
    assert raised(watch(tmp_path, map(dressed, shown, range(len(shown))))) == {state}


@pytest.mark.parametrize(
    ("states", "picture"),
    [
        (set(), (230 - 0.7 * SCENE) * (0.5 + 0.5 * LAMP)),
        (set(), np.where((abs(X - 160) < 130) & (Y > 50), photograph("coffee.png", SIZE), SCENE)),
        (set(), ndimage.gaussian_filter(SCENE, 1.2) * 0.4),
        ({"dark"}, 3 + SCENE * LAMP),
        ({"dark"}, GREY - 92),
    ],
    ids=["infrared", "door", "soft-night", "lamplight", "grey-grain"],
)
def test_another_light_or_a_large_door_is_not_tampering(tmp_path, states, picture):
    assert raised(watch(tmp_path, frames((12, SCENE), (10, picture)))) == states


def test_a_card_is_not_learned(tmp_path):
    card = GREY
    for top in range(90, 150, 30):
        card = lettered(card, "NO SIGNAL  " * 4, top)
    reports = watch(tmp_path, frames((14, card), (20, SCENE)))
    assert raised(reports) == set() and reports[-1]["states"]["moved"] == 0


def test_a_loop_under_a_running_clock_is_frozen(tmp_path):
    shown = frames((4, SCENE))
    shown += shown[-5:] * 4
    assert raised(watch(tmp_path, (lettered(f, str(n), 100) for n, f in enumerate(shown)))) == {
        "frozen"
    }


@pytest.mark.parametrize(
    ("live", "options"), [(False, "-crf 23 -g 10"), (True, "-qp 32 -g 40")], ids=["dead", "still"]
)
def test_frozen_through_h264(tmp_path, live, options):
    shown = list(film((40 if live else 10, SCENE), fps=5))
    shown += shown[-1:] * (200 - len(shown))
    plain = write_y4m(tmp_path / "plain.y4m", WIDTH, HEIGHT, shown, 5)
    encode = (
        f"-c:v libx264 -threads 1 -preset veryfast -tune zerolatency -pix_fmt yuv420p {options}"
    )
    ffmpeg = ["ffmpeg", "-v", "error", "-i"]
    subprocess.run([*ffmpeg, plain, *encode.split(), tmp_path / "coded.mp4"], check=True)
    subprocess.run([*ffmpeg, tmp_path / "coded.mp4", tmp_path / "decoded.y4m"], check=True)
    reports = analyze(*HEALTH_ONLY, tmp_path / "decoded.y4m")
    assert {report["states"]["frozen"] for report in reports[-50:]} == {int(not live)}


def test_a_thermal_picture_within_two_grey_levels_is_watched(tmp_path):
    shots = [SCENE] * 24 + [KNOCKED] * 14 + [SCENE] * 14 + [GREY] * 14
    counts = 29300 + 2 * np.array(shots) + RANDOM.integers(-5, 6, (len(shots), HEIGHT, WIDTH))
    counts.astype("<u2").tofile(tmp_path / "thermal.raw")
    raw = sets(
        "source.format=Y16", f"source.width={WIDTH}", f"source.height={HEIGHT}", "source.fps=2"
    )
    reports = analyze(*HEALTH_ONLY, *raw, tmp_path / "thermal.raw")
    assert [raised(reports[n : n + 1]) for n in (23, 37, 51, 65)] == [
        set(),
        {"moved"},
        set(),
        {"covered"},
    ]


@pytest.mark.parametrize("cause", ["settling", "dim", "half-lost"])
def test_a_rule_does_not_read_empty_from_a_poor_picture(tmp_path, cause):
    shown = {
        "settling": frames((1, SCENE * 0.4), (12, SCENE)),
        "dim": frames((12, SCENE), (8, SCENE * 0.3)),
        "half-lost": frames((12, SCENE)) + [np.where(Y < 130, f, 0) for f in frames((8, SCENE))],
    }[cause]
    rule = 'rules=({name="full"; value="stats.mean"; above=0.4;})'
    reports = watch(tmp_path, shown, *sets(rule, "stats.enabled=true"))
    assert {report["states"]["full"] for report in reports} == {1, None}
    assert raised(reports) - {"full"} == ({"covered"} if cause == "half-lost" else set())


def test_the_daemon_keeps_its_reference_until_told_to_relearn(start_daemon, broker, subscriber):
    quick = sets("name=porch", "health.learn=0.5", "health.on_delay=0.2", "health.off_delay=0.2")
    daemon = start_daemon("-", *HEALTH_ONLY, *quick, port=broker.port)

    def show(picture, state, text):
        def has_answered():
            daemon.process.stdin.write(b"FRAME\n" + next(film((1, picture))))
            daemon.process.stdin.flush()
            return subscriber.texts(f"camstat/porch/state/{state}")[-1:] == [text]

        daemon.wait_for(has_answered, f"{state} {text}")

    daemon.process.stdin.write(y4m_header(WIDTH, HEIGHT))
    show(SCENE, "covered", "OFF")
    daemon.stop()
    daemon.start()
    daemon.process.stdin.write(y4m_header(WIDTH, HEIGHT))
    show(GREY, "covered", "ON")

    shifted = np.roll(SCENE, 30, axis=1)
    show(shifted, "moved", "ON")
    assert "camstat relearn" in daemon.log
    camstat("relearn", *quick, env=daemon.env)
    show(shifted, "moved", "OFF")


def test_a_rule_on_a_mistyped_value_is_refused_with_its_line(tmp_path):
    config = tmp_path / "typo.conf"
    config.write_text('rules = ( { name = "busy"; above = 1;\n value = "edges.densty"; } );\n')
    message = camstat("check", "-c", config, expect=78).stderr
    assert "typo.conf:2" in message and '"edges.density"' in message


def test_the_health_example_warns_of_a_soft_lens_and_ignores_a_short_cover(tmp_path):
    soft = ndimage.gaussian_filter(SCENE, 0.62)
    shots = (12, SCENE), (20, GREY), (8, SCENE), (610, soft), (35, GREY)
    reports = analyze("-c", ROOT / "config/health.conf", clip(tmp_path, *shots, fps=1))
    assert raised(reports[:630]) == set()
    assert raised(reports[630:650]) == {"lens_dirty"}
    assert changes(reports, "covered")[-1] == (680, 1)


def test_the_bay_example_tells_full_from_empty_and_from_night(tmp_path):
    empty = photograph("coffee.png", SIZE)
    empty[110:, :205] = 100
    full = empty.copy()
    full[130:230, 10:180] = photograph("astronaut.png", SIZE)[20:120, 70:240]
    shots = (12, empty), (2, full), (2, empty), (6, full), (8, full * 0.03), (10, full), (12, empty)
    reports = analyze("-c", ROOT / "config/bay.conf", clip(tmp_path, *shots))
    assert changes(reports, "bay_full") == [(0, 0), (19, 1), (27, None), (35, 1), (50, 0)]
    assert raised(reports) == {"bay_full", "dark"}


def test_the_lamp_example_sees_red_even_in_the_dark(tmp_path):
    def panel(colour):
        picture = np.full((HEIGHT, WIDTH, 3), 8)
        picture[20:52, 250:294] = colour
        return picture

    off, red, green = panel(8), panel((240, 30, 20)), panel((30, 240, 20))
    shots = (7, off), (1, red), (1, off), (1, red), (3, off), (2, green)
    path = tmp_path / "panel.rgb"
    path.write_bytes(b"".join(film(*shots, fps=5)))
    raw = sets("source.format=RGB24", f"source.width={WIDTH}", f"source.height={HEIGHT}")
    reports = analyze("-c", ROOT / "config/lamp.conf", *raw, path)
    assert changes(reports, "lamp_on") == [(0, 0), (7, 1), (12, 0)]
    assert reports[30]["states"]["dark"] == 1
