"""Motion and lines, on drawn scenes."""

import time

import numpy as np
import pytest
from harness import ROOT, camstat, sets, y4m_header
from motion_stage import (
    DOOR,
    HEIGHT,
    LEARNING_FRAMES,
    MOTION_ONLY,
    SCENERY,
    WIDE,
    WIDTH,
    clip,
    counts,
    frames,
    states,
    watch,
)
from painter import put, texture, walk
from PIL import Image

RIGHTWARDS = walk((0, -10, 60), (3, 170, 60))
WITH_HEALTH = ("health={enabled=true; learn=2; on_delay=1; off_delay=1}",)


@pytest.mark.parametrize("fps", [5, 15, 60])
def test_crossings_have_a_direction_at_any_frame_rate(fps):
    back = walk((3, 170, 40), (5, -10, 80), level=15)
    reports = watch(6, RIGHTWARDS, back, fps=fps)
    assert counts(reports[: 3 * fps]) == (0, 1)
    assert counts(reports) == (1, 1)
    assert [states(reports)[n] for n in (0, fps, -1)] == [0, 1, 0]


def test_a_line_turns_motion_on_and_a_recording_is_counted_from_its_first_frame():
    settings = [*MOTION_ONLY, *sets("motion.enabled=false", DOOR)]
    at_once = walk((-5, 50, 60), (-3, 170, 60))
    reports = camstat("analyze", "-", *settings, stdin=clip(1, at_once)).reports
    assert len(reports) == LEARNING_FRAMES + 10
    assert counts(reports[:10]) == counts(reports) == (0, 1)
    assert reports[-1]["motion"] == {"share": 0, "tracks": 0, "overflow": 0}


def test_nothing_is_known_of_a_recording_too_short_to_learn_from():
    video = y4m_header(WIDTH, HEIGHT) + 5 * (b"FRAME\n" + next(frames(0)))
    reports = camstat("analyze", "-", *MOTION_ONLY, *sets(DOOR), stdin=video).reports
    assert reports[4]["motion"] == {"share": None, "tracks": None, "overflow": None}
    assert (states(reports)[4], counts(reports)) == (None, (0, 0))


@pytest.mark.parametrize("reach", [2, 7])
def test_dithering_on_a_line_counts_once(reach):
    dither = [(2 + n / 2, 80 + reach * (-1) ** n, 60) for n in range(10)]
    assert counts(watch(9, walk((0, -10, 60), *dither, (9, 170, 60)))) == (0, 1)
    assert counts(watch(9, walk((0, -10, 60), *dither, (9, -10, 60)))) in [(0, 0), (1, 1)]


def test_a_line_ends_at_its_ends():
    round_the_end = walk((0, -10, 60), (1, 60, 60), (2, 60, 10), (3, 100, 10), (4, 100, 60))
    assert counts(watch(5, round_the_end)) == (0, 0)
    and_back_through = walk((0, -10, 10), (2, 110, 10), (3, 110, 60), (5, -10, 60))
    assert counts(watch(5, and_back_through)) == (1, 0)


def test_two_who_pass_on_the_line_are_both_counted():
    assert counts(watch(4, RIGHTWARDS, walk((0, 170, 66), (3, -10, 66), level=15))) == (1, 1)


def test_what_stops_is_there_until_it_is_absorbed_and_leaves_no_ghost():
    parks = walk((0, -10, 60), (1, 50, 60), (10, 50, 60), (12, 170, 60))
    reports = watch(15, parks, more=("motion.absorb=5",))
    assert set(states(reports[10:55])) == {1}
    assert set(states(reports[65:100])) == set(states(reports[125:])) == {0}
    assert counts(reports) == (0, 1)


def test_zones_have_their_own_share_and_tracks():
    zones = """zones=({name="left"; polygon=((0, 0), (0.5, 0), (0.5, 1), (0, 1))},
                      {name="rest"; exclude=(((0, 0), (0.5, 0), (0.5, 1), (0, 1)))})"""
    last = watch(2, walk((0, -10, 60), (1, 40, 60)), more=(zones,))[-1]
    share = last["motion"]["share"]
    assert share == pytest.approx(16 * 16 / (WIDTH * HEIGHT), rel=0.1)
    assert last["zones"]["left"]["motion"] == {
        "share": pytest.approx(2 * share, 1e-3),
        "tracks": 1,
        "dwell": pytest.approx(1.5, abs=0.4),
    }
    assert last["zones"]["rest"]["motion"] == {"share": 0, "tracks": 0, "dwell": 0}


def test_a_faint_plain_mover_is_whole():
    def plain(picture, _):
        picture[:] = 100

    last = watch(3, plain, walk((0, -15, 60), (3, 120, 60), level=135, size=30))[-1]
    assert last["motion"]["share"] == pytest.approx(30 * 30 / (WIDTH * HEIGHT), rel=0.1)
    assert counts([last]) == (0, 1)


def test_min_size_leaves_out_what_is_smaller():
    reports = watch(3, RIGHTWARDS, more=("motion.min_size=0.02",))
    assert (set(states(reports)), counts(reports)) == ({0}, (0, 0))


def exposure(picture, now):
    picture *= 1 + 0.5 * np.sin(3 * max(now, 0))


def lights(picture, now):
    picture *= 0.45 if 1 < now < 4 else 1


def lamp(picture, now):
    put(picture, 80, 10 if now > 1 else -99, 255)


def shake(picture, now):
    left = 3 + round(3 * np.sin(17 * now))
    picture[:] = SCENERY[:, left : left + WIDTH]


def sunlight(picture, now):
    left = round(10 * max(now, 0))
    patches = texture(WIDE, 3, 30, -1, 2).clip(0, 1)[:, left : left + WIDTH]
    picture *= 1 + 0.35 * patches * np.clip(now, 0, 1)


def leaves(picture, now):
    left = 8 + round(6 * np.sin(4 * now) * np.sin(0.7 * now))
    picture[:36][texture(WIDE, 4, 4, 0, 1)[:36, left : left + WIDTH] > 0.6] = 25


def rain(picture, now):
    for x, y in np.random.default_rng(round(1000 + 10 * now)).integers(0, (WIDTH, HEIGHT), (30, 2)):
        picture[y : y + 10, x] += 60


@pytest.mark.parametrize("nuisance", [exposure, lights, lamp, shake, sunlight, leaves, rain])
def test_only_the_mover_counts_among_nuisances(nuisance):
    mover = walk((6, -10, 70), (9, 170, 70))
    reports = watch(9, *((nuisance, mover) if nuisance is shake else (mover, nuisance)))
    assert set(states(reports[:60])) == {0}
    assert counts(reports) == (0, 1)


def test_what_crumbles_before_it_has_come_far_is_not_held():
    def glint(picture, now):
        if now > 0:
            put(picture, 40 + 12 * min(now, 0.8), 60, size=16 if now < 1.2 else 8)

    seen = states(watch(6, glint))
    assert (seen[10], set(seen[35:])) == (1, {0})  # it has two seconds in which to go on


def test_a_gust_that_runs_through_a_tree_is_no_mover():
    def tree(picture, now):
        flutter = np.random.default_rng(round(1000 + 10 * now)).integers(0, 60, (60, WIDTH))
        picture[:60] = np.where(np.arange(WIDTH) % 16 < 4, flutter, 170)

    def gust(picture, now):
        put(picture, 50 + 30 * (now - 3), 30 if 3 < now < 4 else -99, 40, 24)

    reports = watch(9, tree, gust, walk((6, -10, 40), (9, 170, 40), level=250))
    assert set(states(reports[:60])) == {0}
    assert counts(reports) == (0, 1)


def cover(picture, now):
    picture[:, : round(WIDTH * np.interp(now, (1, 2, 8, 9), (0, 1, 1, 0)))] = 200


def darkness(picture, now):
    picture *= 0.08 if 1 < now < 9 else 1


def turn(picture, now):
    left = round(np.interp(now, (1, 2, 8, 9), (0, 40, 40, 0)))
    picture[:] = SCENERY[:, left : left + WIDTH]


@pytest.mark.parametrize("fault", [cover, darkness, turn])
def test_nothing_is_counted_during_a_fault_or_at_its_ends(fault):
    during, after = walk((6, -10, 60), (8, 170, 60)), walk((15, 170, 60), (17, -10, 60))
    acts = (during, fault, after) if fault is darkness else (fault, during, after)
    near_the_edge = DOOR.replace("0.5", "0.3")
    reports = watch(17, *acts, more=(*WITH_HEALTH, near_the_edge))
    assert set(states(reports[60:80])) == {None}
    assert counts(reports) == (1, 0)


@pytest.mark.parametrize(("pixels", "counted"), [(4, (0, 1)), (6, (0, 0))])
def test_counting_outlasts_only_a_slight_move(pixels, counted):
    def sag(picture, now):
        left = round(np.interp(now, (1, 4), (0, pixels)))
        picture[:] = SCENERY[:, left : left + WIDTH]

    reports = watch(12, sag, walk((9, -10, 60), (12, 170, 60)), more=WITH_HEALTH)
    assert reports[-1]["states"]["moved"] == 1
    assert counts(reports) == counted


def test_more_movers_than_the_table_holds_set_the_overflow():
    def swarm(picture, now):
        for n in range(80 if 0 < now < 1.5 else 0):
            put(picture, 4 + n % 10 * 15 + 10 * now, 7 + n // 10 * 15, 255, 6)

    def plain(picture, _):
        picture[:] = 90

    motions = [report["motion"] for report in watch(3, plain, swarm)]
    assert (motions[13]["overflow"], motions[13]["tracks"]) == (1, 64)
    assert motions[-1] == {"share": 0, "tracks": 0, "overflow": 0}


def test_rules_read_motion_and_lines():
    rules = """rules=({name="busy"; value="motion.tracks"; above=0; totals=true},
                      {name="visited"; value="lines.door.out"; above=0})"""
    reports = watch(4, RIGHTWARDS, more=(rules,))
    seconds = pytest.approx(sum(states(reports)) / 10)
    assert reports[-1]["totals"] == {"busy": {"count": 1, "seconds": seconds}}
    assert [reports[n]["states"]["visited"] for n in (0, -1)] == [0, 1]


def test_each_input_starts_afresh(tmp_path):
    path = tmp_path / "clip.y4m"
    path.write_bytes(clip(2, RIGHTWARDS))
    reports = camstat("analyze", path, path, *MOTION_ONLY, *sets(DOOR)).reports
    assert counts(reports) == (0, 1)
    assert reports[: len(reports) // 2] == reports[len(reports) // 2 :]


def test_the_mask_and_the_annotated_picture(tmp_path):
    masks, drawn = tmp_path / "masks.y4m", tmp_path / "drawn.jpg"
    flags = ["--motion-mask", masks, "--annotate", drawn]
    video = clip(2, walk((0, -10, 30), (1, 30, 30)))
    reports = camstat("analyze", "-", *flags, *MOTION_ONLY, *sets(DOOR), stdin=video).reports
    header, body = masks.read_bytes().split(b"\n", 1)
    assert header == b"YUV4MPEG2 W160 H120 F10000:1000 Ip A1:1 Cmono"
    each = np.frombuffer(body, np.uint8).reshape(len(reports), -1)[:, len("FRAME\n") :]
    assert not each[:LEARNING_FRAMES].any()
    rows, columns = each[-1].reshape(HEIGHT, WIDTH).nonzero()
    assert (rows.min(), rows.max(), columns.min(), columns.max()) == (22, 37, 22, 37)

    red, _, blue = np.array(Image.open(drawn), int).transpose(2, 0, 1)
    tinted = red - blue > 40
    # The mover, the line, and the arrow: leftwards over a line drawn downwards.
    assert [tinted[30, 30], tinted[40, 80], tinted[60, 68], tinted[60, 92]] == [1, 1, 1, 0]
    assert "motion.enabled" in camstat("analyze", "pattern", *flags, expect=64).stderr


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ('lines=({name="a"; from=(0.5, 0.5); to=(0.5, 0.5)})', "no length"),
        ('lines=({name="a"; from=(0.5, 0.5); to=(0.5, 1.2)})', "lines[0].to"),
        ('lines=({name="a"; from=(0.5, 0.5)})', "missing"),
        ('lines=({name="a"; from=(0, 0); to=(1, 1)}, {name="a"; from=(1, 0); to=(0, 1)})', "two"),
        ('rules=({name="motion"; value="motion.share"; above=0})', "another name"),
    ],
)
def test_bad_settings_are_refused(setting, words):
    assert words in camstat("check", "pattern", *MOTION_ONLY, *sets(setting), expect=78).stderr


def test_check_names_a_line_that_nothing_can_cross():
    lines = """lines=({name="rim"; from=(0.995, 0); to=(0.995, 1)},
                      {name="corners"; from=(0, 0); to=(1, 1)})"""
    size = (f"source.width={WIDTH}", f"source.height={HEIGHT}")
    warnings = camstat("check", "pattern", *MOTION_ONLY, *sets(lines, *size)).stderr
    assert '"rim"' in warnings
    assert "corners" not in warnings


@pytest.mark.parametrize(("recipe", "line"), [("doorway", "door"), ("road", "road")])
def test_the_recipes_count(recipe, line):
    video = clip(3, walk((0, 80, -10), (3, 80, 130)))
    reports = camstat("analyze", "-", "-c", ROOT / f"config/{recipe}.conf", stdin=video).reports
    assert reports[-1]["lines"][line] == {"in": 1, "out": 0}


def test_a_reload_keeps_the_state_and_raises_and_counts_nothing(tmp_path, start_daemon):
    config = tmp_path / "camstat.conf"
    config.write_text(DOOR + ";\n")
    settings = sets("mqtt.interval=0.01", "source.timeout=600")
    daemon = start_daemon("-", "-c", config, *MOTION_ONLY, *settings)
    daemon.feed(y4m_header(WIDTH, HEIGHT))

    def show():
        for picture in frames(0):
            count = len(daemon.summaries)
            daemon.feed(b"FRAME\n" + picture)
            daemon.wait_for(lambda count=count: len(daemon.summaries) > count, "its summary")

    show()
    before = len(daemon.summaries)
    config.write_text(DOOR + "; motion = {absorb = 30.0;};\n")
    assert daemon.reload()
    show()
    assert set(states(daemon.summaries[before:])) == {0}
    assert counts(daemon.summaries) == (0, 0)


@pytest.mark.parametrize(
    ("after", "counted"),
    [
        (DOOR + "; motion = {absorb = 30.0;}", (1, 1)),
        ('lines=({name="door"; from=(0.5, 0.8); to=(0.5, 0.2)})', (0, 2)),  # turned round
    ],
)
def test_a_mover_is_followed_through_a_reload(tmp_path, start_daemon, after, counted):
    config = tmp_path / "camstat.conf"
    config.write_text(DOOR + ";\n")
    settings = sets("mqtt.interval=0.01", "source.timeout=600")
    daemon = start_daemon("-", "-c", config, *MOTION_ONLY, *settings)
    daemon.feed(y4m_header(WIDTH, HEIGHT))

    def show(pictures):
        for picture in pictures:
            count = len(daemon.summaries)
            daemon.feed(b"FRAME\n" + picture)
            daemon.wait_for(lambda count=count: len(daemon.summaries) > count, "its summary")

    pictures = list(frames(4, walk((0, -10, 60), (2, 110, 60), (2.5, 110, 60), (4, 50, 60))))
    show(pictures[:-16])
    # The daemon goes by the clock, and no frames come during the reload, so let the mover settle.
    settled = time.monotonic() + 2
    while time.monotonic() < settled:
        show(pictures[-17:-16])
    before = len(daemon.summaries)
    config.write_text(after + ";\n")
    assert daemon.reload()
    show(pictures[-16:])
    assert set(states(daemon.summaries[before:])) == {1}
    assert counts(daemon.summaries) == counted
