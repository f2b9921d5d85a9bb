"""What taught zones report over time, and the zones and rules that go with them."""

import pytest
from harness import ROOT, analyze, camstat, sets
from PIL import Image, ImageDraw
from yard import DOORS, FPS, HEIGHT, WIDTH, configure, outline, teach_doors, write_clip, yard


@pytest.fixture(scope="module")
def doors(tmp_path_factory):
    return teach_doors(tmp_path_factory.mktemp("doors"))


def story(reports, zone="left"):
    return "".join((report["classes"][zone] or "-")[0] for report in reports)


def test_a_class_changes_after_its_delay_and_is_counted(doors, tmp_path):
    shown = ["shut"] * 2 + ["open"] * 3 + ["shut"] + ["open"] * 7
    pictures = (yard(door, seed=seed) for seed, door in enumerate(shown))
    reports = analyze(*doors, write_clip(tmp_path / "clip.ppm", pictures))
    assert story(reports) == "s" * (6 + FPS) + "oo"
    assert reports[0]["classifiers"] == {"doors": {"open": 0, "shut": 2, "unknown": 0}}
    assert reports[-1]["classifiers"] == {"doors": {"open": 1, "shut": 1, "unknown": 0}}
    assert reports[0]["zones"]["left"]["confidence"] > 0.5
    assert reports[2]["zones"]["left"] == {"confidence": 0}


def test_a_rule_can_ask_for_blinking(doors, tmp_path):
    settings = sets(
        'classifiers[0].classes=["open", "shut", "blinking_open"]',
        'rules=({name="flaps"; zone="left"; is="blinking_open"})',
    )
    clip = write_clip(tmp_path / "clip.ppm", [*[yard()] * 2, *[yard("open")] * 2] * 4)
    reports = analyze(*doors, clip, *settings)
    assert story(reports) == "s" * 13 + "bbb" and reports[-1]["states"]["flaps"] == 1
    assert story(analyze(*doors, clip)) == "s" * 13 + "---"
    said = camstat("teach", *doors, *settings, "left", "blinking_open", clip, expect=64).stderr
    assert "teach the two classes" in said


def test_it_is_unknown_and_not_a_guess(doors, tmp_path):
    blind = {
        "night": yard(light=0.04),
        "dusk": yard(light=0.06),
        "cover": Image.blend(Image.new("RGB", (WIDTH, HEIGHT), (130, 120, 110)), yard(), 0.02),
        "infrared": yard().convert("L").convert("RGB"),
    }
    paths = [write_clip(tmp_path / f"{name}.ppm", [picture]) for name, picture in blind.items()]
    reports = analyze(*doors, *paths, *sets("health.enabled=false"))
    assert story(reports, "left") == story(reports, "right") == "----"
    assert reports[0]["classifiers"]["doors"]["unknown"] == 2
    assert reports[0]["zones"]["left"] == {"confidence": None}


def test_strict_refuses_what_is_like_no_example(doors, tmp_path):
    ImageDraw.Draw(van := yard()).ellipse((20, 56, 80, 100), (230, 30, 30))
    clip = write_clip(tmp_path / "van.ppm", [van])
    assert None not in analyze(*doors, clip)[0]["classes"].values()
    strict = analyze(*doors, clip, *sets("classifiers[0].strict=true"))
    assert strict[0]["classes"] == {"left": None, "right": "shut"}


def test_a_lamp_that_fills_its_zone_is_read_in_the_dark(tmp_path):
    config = configure(
        tmp_path,
        'examples = "examples"; delay = 0; needs_light = false;',
        "health = { on_delay = 0; };",
    )
    levels = {"open": (250, 40, 30), "shut": (6, 2, 2)}
    for name, colour in levels.items():
        picture = Image.new("RGB", (WIDTH, HEIGHT))
        picture.paste(colour, DOORS["left"])
        camstat("teach", *config, "left", name, write_clip(tmp_path / f"{name}.ppm", [picture]))
    reports = analyze(*config, tmp_path / "open.ppm", tmp_path / "shut.ppm")
    assert story(reports) == "os" and reports[1]["states"]["dark"] == 1
    lit = analyze(*config, tmp_path / "shut.ppm", *sets("classifiers[0].needs_light=true"))
    assert story(lit) == "-"


def test_256_zones_take_turns_but_all_go_dark_together(doors, tmp_path):
    zones = [outline(f"z{number}", DOORS["left"]) for number in range(256)]
    pictures = [yard(), *[yard("open")] * 15, yard("open", light=0.03)]
    settings = sets(
        f"zones=({','.join(zones)})",
        "classifiers[0].delay=0",
        "source.fps=30",
        "health.enabled=false",
    )
    reports = analyze(*doors, write_clip(tmp_path / "clip.ppm", pictures), *settings)
    counts = [report["classifiers"]["doors"] for report in reports]
    assert counts[0]["shut"] == counts[-1]["unknown"] == 256
    assert 0 < counts[2]["open"] < 64 and counts[-2]["open"] == 256


def test_each_of_many_zones_has_the_metrics_that_it_names(tmp_path):
    picture = Image.new("L", (WIDTH, HEIGHT))
    zones = []
    for number in range(64):
        picture.paste(number, box := (3 * number, 0, 3 * number + 3, HEIGHT))
        zones.append(outline(f"z{number}", box, 'metrics = ["stats"];' if number else ""))
    picture.save(path := tmp_path / "steps.pgm")
    off = (f"{name}.enabled=false" for name in ("edges", "blobs", "health"))
    [report] = analyze(path, *sets(f"zones=({','.join(zones)})", *off))
    assert [list(zone) for zone in report["zones"].values()] == [["stats", "entropy"]] + [
        ["stats"]
    ] * 63
    assert [round(255 * zone["stats"]["mean"]) for zone in report["zones"].values()] == [*range(64)]


def test_a_class_holds_while_something_moves_through(doors, tmp_path):
    """A cart that looks like an open door passes in front of the shut one."""
    cart = yard("open").crop(DOORS["left"])
    pictures = [yard(seed=seed) for seed in range(100)]
    for step, picture in enumerate(pictures[40:]):
        picture.paste(cart, (2 * step - 48, DOORS["left"][1]))
    clip = write_clip(tmp_path / "clip.ppm", pictures)
    assert "o" in story(analyze(*doors, clip))
    reports = analyze(*doors, clip, *sets("motion.enabled=true", 'zones[1].metrics=["motion"]'))
    assert set(story(reports)) == {"s"}
    zones = reports[0]["zones"]
    assert "motion" in zones["right"] and "motion" not in zones["left"]


def test_what_stops_in_a_zone_changes_its_class_soon(doors, tmp_path):
    cart = yard("open").crop(DOORS["left"])
    pictures = [yard(seed=seed) for seed in range(58 + 5 * FPS)]
    for step, picture in enumerate(pictures[40:]):
        picture.paste(cart, (min(4 * step - 48, DOORS["left"][0]), DOORS["left"][1]))
    clip = write_clip(tmp_path / "clip.ppm", pictures)
    last = analyze(*doors, clip, *sets("motion.enabled=true"))[-1]
    assert (last["states"]["motion"], last["classes"]["left"]) == (1, "open")


def test_zones_follow_a_nudge_until_they_leave_the_picture(doors, tmp_path):
    def film(right):
        pictures = [yard(seed=seed) for seed in range(40)]
        pictures[20:] = (each.rotate(0, translate=(right, 4)) for each in pictures[20:])
        return write_clip(tmp_path / "clip.ppm", pictures)

    strict = sets("classifiers[0].strict=true", "health.learn=1")
    assert story(analyze(*doors, film(12), *strict, *sets("health.enabled=false")))[-1] == "-"
    assert set(story(analyze(*doors, film(12), *strict))) == {"s"}
    last = analyze(*doors, film(32), *strict)[-1]
    assert last["classes"] == {"left": "shut", "right": None}


def test_a_night_that_was_taught_is_judged(tmp_path):
    config = teach_doors(tmp_path)
    night = write_clip(tmp_path / "night.ppm", [yard("open", light=0.2, seed=n) for n in range(40)])
    camstat("teach", *config, "left", "open", night)
    camstat("teach", *config, "right", "shut", night)
    reports = analyze(*config, night)
    assert set(story(reports, "left")) == {"o"} and set(story(reports, "right")) == {"s"}


def test_rules_follow_classes_counts_values_and_states(doors, tmp_path):
    half = yard()
    half.paste(0, DOORS["right"])
    pictures = [yard(), yard("open"), yard("open", "open"), half, yard(light=0.02)]
    rules = {
        "left_open": ('zone="left"; is="open"', "0110-"),
        "right_open": ('zone="right"; is="open"', "001--"),
        "none_shut": ('value="classifiers.doors.shut"; below=1', "0010-"),
        "none_open": ('value="classifiers.doors.open"; below=1', "100--"),
        "darker": ('value="zones.left.stats.mean"; below="stats.mean"; needs_light=false', "01100"),
        "both": ('all=["left_open", "right_open"]', "0010-"),
        "either": ('any=["left_open", "right_open"]', "011--"),
        "only_left": ('all=["left_open"]; none=["right_open"]', "0100-"),
        "lit": ('any=["either", "both"]; none=["dark"]', "011-0"),
    }
    groups = ", ".join(f'{{name="{name}"; {keys}}}' for name, (keys, _) in rules.items())
    settings = sets(f"rules=({groups})", 'zones[0].metrics=["stats"]', "health.on_delay=0")
    paths = [write_clip(tmp_path / f"{n}.ppm", [picture]) for n, picture in enumerate(pictures)]
    states = [report["states"] for report in analyze(*doors, *paths, *settings)]
    told = {
        name: "".join(str(each[name]).replace("None", "-") for each in states) for name in rules
    }
    assert told == {name: expected for name, (_, expected) in rules.items()}
    assert 'below = "stats.mean";' in camstat("check", *doors, *settings, paths[0]).stdout


@pytest.mark.parametrize(
    "keys, words",
    [
        ('zone="left"; is="ajar"', "its classes are open, shut"),
        ('zone="roof"; is="open"', 'no zone "roof"'),
        ('zone="left"', "both `zone` and `is`"),
        ('zone="left"; is="open"; above=1', "just one of"),
        ('all=["rule"]', 'no state "rule" before'),
        ('value="stats.mean"; above="stats.means"', 'the nearest is "stats.mean"'),
        ('value="classes.left"; above=0', "use `zone` and `is`"),
    ],
)
def test_a_bad_rule_is_refused(doors, keys, words):
    assert (
        words
        in camstat("check", *doors, *sets(f'rules=({{name="rule"; {keys}}})'), expect=78).stderr
    )


def test_a_picture_shows_each_zone_in_the_colour_of_its_class(doors, tmp_path):
    clip = write_clip(tmp_path / "clip.ppm", [yard("open").resize((4 * WIDTH, 4 * HEIGHT))])
    analyze(*doors, clip, "--annotate", tmp_path / "seen.jpg")
    seen = Image.open(tmp_path / "seen.jpg")
    left, right = (seen.getpixel((4 * box[0], 2 * HEIGHT)) for box in DOORS.values())
    assert left[1] > left[0] + 50 and right[0] > right[1] + 25


@pytest.mark.parametrize(
    "recipe, zone, quiet, raised, rule",
    [
        ("bays", "b*", "empty", "full", "lot_full"),
        ("door", "door", "closed", "open", "left_open"),
        ("signal", "lamp", "off", "red", "fault"),
    ],
)
def test_the_recipes_work_once_taught(tmp_path, recipe, zone, quiet, raised, rule):
    config = ["-c", ROOT / f"config/{recipe}.conf"]
    config += sets(f"classifiers[0].examples={tmp_path}", "rules[0].on_delay=0")
    for name, door in ((quiet, "shut"), (raised, "open")):
        picture = yard(door).crop(DOORS["left"]).resize((WIDTH // 8, HEIGHT // 4))
        tiled = Image.new("RGB", (WIDTH, HEIGHT))
        for n in range(32):
            tiled.paste(picture, (n % 8 * picture.width, n // 8 * picture.height))
        camstat("teach", *config, zone, name, write_clip(tmp_path / f"{name}.ppm", [tiled]))
    reports = analyze(*config, tmp_path / f"{quiet}.ppm", tmp_path / f"{raised}.ppm")
    assert [report["states"][rule] for report in reports] == [0, 1]
