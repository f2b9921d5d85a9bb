"""Health and rules through the binary, and the examples in config/. tests/health has many more."""

import numpy as np
import pytest
from harness import HEALTH_ONLY, ROOT, analyze, camstat, sets, write_y4m, y4m_header
from PIL import Image
from scipy import ndimage

WIDTH, HEIGHT = 320, 240
RANDOM = np.random.default_rng(1)


def photograph(name):
    picture = Image.open(f"/usr/lib/python3/dist-packages/skimage/data/{name}")
    return np.asarray(picture.convert("L").resize((WIDTH, HEIGHT)), dtype=float)


SCENE = photograph("camera.png")
GREY = np.full_like(SCENE, 120)


def film(*shots, fps=2):
    """Each shot is (seconds, picture). Adds sensor noise."""
    for seconds, picture in shots:
        for _ in range(round(seconds * fps)):
            noise = RANDOM.integers(-2, 3, picture.shape)
            yield np.clip(picture + noise, 0, 255).astype(np.uint8).tobytes()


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
    empty = photograph("coffee.png")
    empty[110:, :205] = 100
    full = empty.copy()
    full[130:230, 10:180] = photograph("astronaut.png")[20:120, 70:240]
    shots = (12, empty), (2, full), (2, empty), (6, full), (8, full * 0.03), (10, full), (12, empty)
    reports = analyze("-c", ROOT / "config/bay.conf", clip(tmp_path, *shots))
    assert changes(reports, "bay_full") == [(0, 0), (19, 1), (27, None), (38, 1), (50, 0)]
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
