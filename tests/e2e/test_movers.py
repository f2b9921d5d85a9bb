"""What is and is not a mover, and each one's speed, stay and kind, on drawn scenes."""

from functools import partial

import numpy as np
import pytest
from harness import camstat, sets
from motion_stage import DOOR, HEIGHT, MOTION_ONLY, WIDTH, clip, counts, events, states, watch
from painter import figure, put, walk

ROWS, COLUMNS = np.indices((HEIGHT, WIDTH), np.float32)
RIGHTWARDS = figure((0, -10, 60), (3, 170, 60))
TILL = 'zones=({name="till"; polygon=((0.25, 0.2), (0.75, 0.2), (0.75, 0.8), (0.25, 0.8))})'


def glow(x, y, radius):
    return np.exp(-((COLUMNS - x) ** 2 + (ROWS - y) ** 2) / (2 * radius**2))


def night(picture, _):
    picture *= 0.35


def floodlight(picture, now):
    picture *= 1 + 2 * glow(20, 40, 60) * (now > 0.5)


def headlights(picture, now):
    picture *= 1 + 2 * glow(80 * now - 80, 60, 20)


def insect(picture, now):
    picture += 60 * (glow(400 * (now - 1), 60 + 30 * np.sin(9 * now), 5) > 0.5)


def snow(picture, now):
    for start, x in np.random.default_rng(1).uniform((-1, 0), (4, WIDTH), (30, 2)):
        picture += 60 * (glow(x + 40 * (now - start), 150 * (now - start), 3) > 0.5)


def thread(picture, now):
    belly = 14 * np.sin(2.1 * now) * np.sin(np.pi * ROWS / HEIGHT)
    picture += 90 * np.exp(-((COLUMNS - 80 - belly) ** 2) / 8)


@pytest.mark.parametrize("nuisance", [floodlight, headlights, insect, snow, thread])
def test_what_is_only_lit_at_night_is_no_mover(nuisance):
    reports = watch(4, night, nuisance, fps=25)
    assert (set(states(reports)), counts(reports)) == ({0}, (0, 0))


def test_someone_who_trips_a_floodlight_is_counted():
    assert counts(watch(3, RIGHTWARDS, night, floodlight)) == (0, 1)


def test_someone_is_counted_in_a_dim_night_after_a_bright_day():
    def dusk(picture, now):
        picture *= np.interp(now, (0, 8), (1, 0.3))

    late = figure((12, -10, 60), (15, 170, 60))
    reports = watch(15, late, dusk, fps=5, more=("health={enabled=true; learn=2}",))
    assert (reports[-1]["states"]["dark"], counts(reports)) == (0, (0, 1))


def test_cars_whose_glare_joins_them_are_counted_by_their_lamps():
    def car(x, start):
        def act(picture, now):
            y = 40 * (now - start) - 10
            picture += 110 * (glow(x, y + 22, 19) > 0.5)
            for side in (-7, 7):
                put(picture, x + side, y, 255, 5)

        return act

    road = 'lines=({name="door"; from=(0, 0.5); to=(1, 0.5)})'
    assert counts(watch(5, night, car(60, 1), car(98, 1.2), more=(road,))) == (2, 0)


def test_something_white_and_fast_is_not_taken_for_an_insect():
    assert counts(watch(1, night, walk((0, -10, 60), (0.6, 170, 60), size=12), fps=30)) == (0, 1)


def test_a_creeping_mover_is_not_learned_as_it_comes():
    reports = watch(30, figure((0, -10, 60), (30, 50, 60)), fps=5)
    assert set(states(reports[50:])) == {1}


def test_a_branch_that_swings_wide_is_soon_no_mover_and_someone_who_passes_it_is_counted():
    swings = [(1.5 * n, 80 + 14 * (-1) ** n, 30) for n in range(30)]
    passer = figure((30, -10, 52), (33, 170, 52))
    reports = watch(33, figure(*swings, size=(12, 10)), passer)
    assert set(states(reports[150:300])) == {0}
    assert [event["direction"] for event in events(reports[150:])] == ["out"]


def test_leaves_that_flit_about_in_one_place_are_soon_no_movers():
    def leaves(picture, now):
        places = np.random.default_rng(2).uniform((50, 20), (70, 40), (60, 2))
        for n, (x, y) in enumerate(places):
            if 0 <= now - n / 3 < 0.7:
                put(picture, x + 15 * (now - n / 3), y, 10, 10)

    reports = watch(20, leaves)
    assert 1 in states(reports[:30]) and set(states(reports[120:])) == {0}


def test_a_long_shadow_is_not_counted_beside_the_one_who_casts_it():
    def shadow(picture, now):
        picture[np.hypot((COLUMNS - (60 * now - 10)) / 9, (ROWS - 76) / 24) < 1] *= 0.4

    assert counts(watch(3, shadow, figure((0, -10, 32), (3, 170, 32)))) == (0, 1)


def rail(picture, _):
    picture[57:63] = 170


def post(picture, _):
    picture[:, 75:85] = 170


@pytest.mark.parametrize("obstacle", [rail, post])
def test_someone_behind_an_obstacle_counts_once(obstacle):
    assert counts(watch(4, figure((0, -10, 60), (4, 170, 60), size=(18, 60)), obstacle)) == (0, 1)


def test_someone_who_comes_out_of_a_door_at_the_line_is_counted():
    def wall(picture, _):
        picture[:, :82] = 170

    assert counts(watch(4, RIGHTWARDS, wall)) == (0, 1)


def test_what_waits_at_the_line_beyond_absorb_is_counted_as_the_same_track():
    waits = figure((0, -15, 60), (2, 76, 60), (12, 76, 60), (14, 180, 60), size=(30, 20))
    early = '{name="early"; from=(0.3, 0.2); to=(0.3, 0.8)}'
    reports = watch(14, waits, more=("motion.absorb=3", DOOR[:-1] + f", {early})"))
    assert (set(states(reports[70:115])), counts(reports)) == ({0}, (0, 1))
    first, second = events(reports)
    assert first["track"] == second["track"]


@pytest.mark.parametrize(("x", "crossings"), [(55, 1), (94, 0)], ids=["before", "beyond"])
def test_what_stood_there_from_the_start_counts_only_if_it_leaves_over_the_line(x, crossings):
    parked = figure((-9, x, 60), (1, x, 60), (4, 190, 60), size=(30, 20))
    assert counts(watch(4, parked)) == (0, crossings)


@pytest.mark.parametrize(("gap", "head_start"), [(4, 0), (12, 7)], ids=["close", "busy"])
def test_parts_on_a_belt_are_counted_singly(gap, head_start):
    def belt(picture, now):
        picture[:] = 60
        for part in range(20):
            x = 60 * (now + head_start) - 12 - (24 + gap) * part
            picture[np.hypot(COLUMNS - x, ROWS - 60) < 12] = 150 + 4 * part

    reports = watch(12, belt)
    passed = sum(60 * head_start - 12 - (24 + gap) * part > 86 for part in range(20))
    assert len(events(reports)) == 20 - passed


def test_nothing_moves_in_a_zone_that_is_left_out():
    screen = (
        'zones=({name="top"; polygon=((0, 0), (1, 0), (1, 0.5), (0, 0.5)); ignore_motion=true})'
    )
    above, below = figure((0, -10, 35), (3, 170, 35)), figure((3, 170, 85), (6, -10, 85))
    reports = watch(6, above, below, more=(screen,))
    assert (set(states(reports[:30])), counts(reports)) == ({0}, (1, 0))


@pytest.mark.parametrize(("fps", "seconds"), [(5, 4), (10, 12), (10, 1.5), (30, 7), (30, 0.8)])
def test_a_crossing_has_its_size_and_speed(fps, seconds):
    road = DOOR.replace("}", "; metres=20}")
    reports = watch(seconds, figure((0, -16, 60), (seconds, 176, 60)), fps=fps, more=(road,))
    (event,) = events(reports)
    assert event["size"] == pytest.approx(16 * 24 / (WIDTH * HEIGHT), rel=0.15)
    assert event["speed"] == pytest.approx(1.2 / seconds, rel=0.05)
    assert event["kmh"] == pytest.approx(3.6 * 24 / seconds, rel=0.05)
    assert event["kind"] is None


def test_a_stay_has_its_whole_length_although_the_background_takes_it_in():
    # Its centre is in the zone from 1 s to 31 s.
    waits = figure((0, -10, 60), (1, 40, 60), (2, 80, 60), (30, 80, 60), (32, 160, 60))
    reports = watch(35, waits, fps=5, more=(TILL, "motion.absorb=5"))
    dwells = [report["zones"]["till"]["motion"]["dwell"] for report in reports]
    assert (dwells[0], dwells[5 * 25], dwells[-1]) == (0, pytest.approx(24, abs=1), 0)
    (crossing,), (stay,) = events(reports), events(reports, "stayed")
    assert stay == {"zone": "till", "track": crossing["track"], "stayed": pytest.approx(30, abs=1)}


def test_those_inside_are_never_fewer_than_none():
    trips = figure((0, -10, 60), (2, 170, 60), (4, -10, 60), (6, 170, 60))
    reports = watch(6, trips, more=(DOOR.replace("}", "; inside=true}"),))
    assert [reports[n]["lines"]["door"]["inside"] for n in (19, 39, 59)] == [0, 1, 0]


def traffic(start, scale):
    """A walker, a car and a flat scrap, one after another."""
    return [
        figure(
            (start, -10, 60), (start + 1.6, 170, 60), size=(round(10 * scale), round(30 * scale))
        ),
        figure((start + 1.6, -25, 60), (start + 2.6, 185, 60), size=(round(44 * scale), 22)),
        figure((start + 2.6, -10, 40), (start + 3.6, 170, 40), size=(9, 9)),
    ]


def test_kinds_are_taught_from_the_daemons_events_and_counted_apart(tmp_path, start_daemon):
    video = tmp_path / "street.y4m"
    video.write_bytes(clip(3.6, *traffic(0, 1), fps=40))
    door = DOOR.replace("}", "; inside=true}")
    settings = [*MOTION_ONLY, *sets("name=street", door, 'motion.kinds=["person", "car"]')]
    # A busy machine drops frames, and may miss a crossing. So the video repeats until each is seen.
    daemon = start_daemon(video, *settings, *sets("source.loop=true", "mqtt.interval=0.1"))
    daemon.wait_summaries()
    daemon.wait_for(lambda: sum(counts(daemon.summaries)) >= 3, "three crossings")

    def crossing_of(area):
        size = pytest.approx(area / (WIDTH * HEIGHT), rel=0.35)
        history = camstat("history", "--events", "--json", *settings, env=daemon.env).reports
        return next((event["id"] for event in history if event.get("size") == size), None)

    walker, car, scrap = (
        daemon.wait_for(partial(crossing_of, area), f"a crossing of {area} pixels")
        for area in (10 * 30, 44 * 22, 9 * 9)
    )
    assert daemon.stop() == 0

    def teach(event, kind, expect=0):
        return camstat(
            "teach", "--event", str(event), kind, *settings, env=daemon.env, expect=expect
        )

    def counted():
        others = clip(3.6, *traffic(0, 1.15), fps=40)
        reports = camstat("analyze", "-", *settings, stdin=others, env=daemon.env).reports
        return [event["kind"] for event in events(reports)], reports[-1]["lines"]["door"]["kinds"]

    teach(walker, "car")
    teach(walker, "person")
    teach(car, "car")
    teach(scrap, "none")
    one = {"in": 0, "out": 1}
    assert counted() == (["person", "car"], {"person": one, "car": one})
    teach(scrap, "unknown")
    assert len(counted()[0]) == 3
    assert "letters" in teach(car, "a/b", expect=64).stderr
