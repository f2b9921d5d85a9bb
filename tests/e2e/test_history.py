"""The history of a real daemon, on the command line and over HTTP."""

import signal
from datetime import datetime

import pytest
from harness import SMALL_AND_QUICK, camstat, sets
from history_support import ALWAYS_ON, history, run, sum_of, table
from motion_stage import MOTION_ONLY, clip
from mqtt_support import query
from painter import walk
from staged_history import midnight, stage
from website import Website

SHOP = ["pattern", *SMALL_AND_QUICK, *sets("name=shop", ALWAYS_ON)]
SECONDS = "totals.open.seconds"


def test_sums_equal_the_totals_through_a_kill_and_a_reset(start_daemon):
    daemon = start_daemon(*SHOP)

    def total():
        return daemon.wait_summaries()[-1]["totals"]["open"]["seconds"]

    daemon.wait_for(lambda: total() > 0.4, "seconds that only the clock's file has")
    daemon.stop(signal.SIGKILL)
    published = daemon.summaries[-1]["totals"]["open"]["seconds"]
    assert published - 1e-3 <= sum_of(daemon, SECONDS) < published + 1.5

    daemon.start()
    daemon.wait_for(lambda: total() > published + 0.1, "more seconds")
    assert sum_of(daemon, "states.open") > 0  # the daemon has been asked for its present minute
    daemon.stop()
    last = daemon.summaries[-1]["totals"]["open"]
    # A stop that comes just after a summary sends no other, and that one has whole steps.
    (stored,) = query(daemon, "SELECT value FROM totals WHERE path = ?", SECONDS)
    assert last["seconds"] - 1e-3 <= stored <= last["seconds"] + 0.6
    for by in ("minute", "hour", "day"):
        assert sum_of(daemon, SECONDS, by) == pytest.approx(stored, abs=1e-3)

    daemon.start()
    daemon.wait_summaries()
    run(daemon, "reset")
    assert sum_of(daemon, SECONDS) >= stored - 1e-3
    assert sum_of(daemon, "totals.open.count") == last["count"] == 1
    (event,) = history(daemon, "--events", "--from", "yesterday")
    assert (event["id"], event["state"], event["value"]) == (1, "open", 1)


def test_a_kind_counts_apart_in_the_history_the_metrics_and_actions(tmp_path):
    walker = walk((0, 170, 60), (1.2, -10, 60))
    (video := tmp_path / "walker.y4m").write_bytes(clip(1.4, walker, fps=40))
    (config := tmp_path / "camstat.conf").write_text(
        f"""name = "shop";
        lines = ({{ name = "door"; from = (0.5, 0.2); to = (0.5, 0.8); in_name = "to_till";
                    inside = true; }});
        actions = ({{ name = "note"; on = ["door.cat.in"];
                      command = ["sh", "-c", "echo $CAMSTAT_CAPTION >> {tmp_path}/notes"]; }});"""
    )
    more = (*MOTION_ONLY, *sets('motion.kinds=["cat", "dog"]', "source.loop=true"))
    with Website(tmp_path, "-c", config, video, *more) as site:
        daemon = site.daemon

        def crossings():
            return site.get("/events.json?from=yesterday&path=lines").json["events"]

        site.wait_healthy()
        first = daemon.wait_for(crossings, "a crossing")[-1]
        camstat("teach", "-c", config, *more, "--event", str(first["id"]), "cat", env=daemon.env)
        daemon.wait_for((tmp_path / "notes").exists, "the action")
        labels = 'camera="shop",line="door"'
        cats_in = f'camstat_line_kind_crossings_total{{{labels},direction="in",kind="cat"}}'
        daemon.wait_for(lambda: site.metrics()[cats_in] >= 1, "the cat in the metrics")
        assert site.metrics()[f"camstat_line_inside{{{labels}}}"] >= 2
        daemon.stop()

    cats = history(daemon, "--events", "lines.door.kinds.cat.in", "--from", "yesterday")
    assert sum_of(daemon, "lines.door.kinds.cat.in") == len(cats) < sum_of(daemon, "lines.door.in")
    assert sum_of(daemon, "lines.door.kinds.dog.in") == 0 < sum_of(daemon, "lines.door.inside")
    assert (tmp_path / "notes").read_text() == "door to till cat\n" * len(cats)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with Website(tmp_path_factory.mktemp("shop"), *SHOP) as site:
        site.wait_healthy()
        site.daemon.stop()
        staged = stage(site.daemon.state / "shop", days=4, jpeg=b"\xff\xd8picture")
        site.daemon.start()
        site.__enter__()
        yield site, staged


def test_the_page_and_the_command_give_the_same_rows(shop):
    site, staged = shop
    span = ("--from", "3d", "--to", "yesterday")
    rows = history(site.daemon, "lines.door", *span)
    assert site.get("/history.json?from=3d&to=yesterday&path=lines.door").json["rows"] == rows
    for row in rows:
        start = datetime.fromisoformat(row["time"]).timestamp()
        expected = staged.count("lines.door.in", start, start + 3600)
        assert row["lines.door.in"] == (None if int(start) in staged.gap else expected)

    for name, flags in (("history", ()), ("events", ("--events",))):
        answer = site.get(f"/{name}.csv?from=3d&to=yesterday")
        assert answer.headers["Content-Disposition"] == f'attachment; filename="shop-{name}.csv"'
        assert answer.body.decode() == run(site.daemon, "history", "--csv", *span, *flags)
        assert table(answer.body.decode())[0]["time"].startswith(rows[0]["time"][:10])

    lines = run(site.daemon, "history", "lines.door.in", "--by", "day", *span).splitlines()
    count = staged.count("lines.door.in", midnight(3), midnight(0))
    assert len(lines) == 5 and lines[-1].split() == ["all", str(count)]


def test_events_come_in_pages_with_their_pictures(shop):
    site, staged = shop
    path = "/events.json?from=yesterday&to=yesterday&path=lines.door.in&limit=25"
    events = []
    while page := site.get(f"{path}&before={events[-1]['id'] if events else ''}").json["events"]:
        events += page
    assert len(events) == staged.count("lines.door.in", midnight(1), midnight(0)) > 25
    assert events[::-1] == history(site.daemon, "--events", "lines.door.in", "--to", "yesterday")
    picture = site.get(f"/event.jpg?id={events[0]['id']}")
    assert events[0]["picture"] and picture.body == b"\xff\xd8picture"
    assert picture.headers["Content-Type"] == "image/jpeg"


def test_bad_questions_are_refused_with_the_cause(shop, tmp_path):
    site, _ = shop
    for path, status, cause in (
        ("/history.json?from=2027-02-30", 400, "is not a date"),
        ("/history.json?from=today&to=3d", 400, "must be earlier"),
        ("/history.csv?by=week", 400, "minute, hour or day"),
        ("/history.json?path=x';DROP%20TABLE%20series;--", 400, "has no value"),
        ("/history.json?by=minute&from=2000-01-01", 400, "shorter time"),
        ("/events.json?limit=1001", 400, "from 1 to 1000"),
        ("/spread.json", 400, "`of`"),
        ("/event.jpg", 400, "`id`"),
        ("/event.jpg?id=99999", 404, "no picture"),
        ("/backup", 403, "http.edit"),
    ):
        answer = site.get(path)
        assert answer.status == status and cause in answer.body.decode(), path
    assert site.get("/restore", "POST", b"x").status == 405
    assert run(site.daemon, "history", "--to", "soon", expect=64) == ""
    mistyped = camstat("history", *sets("name=shop"), "--events", "lines.dor", env=site.daemon.env)
    assert 'has no value "lines.dor"' in mistyped.stderr
    absent = camstat("history", env={"STATE_DIRECTORY": str(tmp_path)}, expect=66)
    assert "nothing has been recorded" in absent.stderr and not list(tmp_path.iterdir())
