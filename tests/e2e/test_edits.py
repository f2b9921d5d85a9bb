"""What the page may change with http.edit, how that is saved, and the guards around it."""

import contextlib
import io
import json
import os
import re
import resource
import shutil
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import STATS_ONLY, camstat, sets, strace, wait_for
from PIL import Image
from website import SMALL_PATTERN, EditableWebsite, Website, credentials
from yard import ppm, yard

CAMERA = (*SMALL_PATTERN, *STATS_ONLY, *sets("source.fps=20", "mqtt.interval=0.1"))
JSON = {"Content-Type": "application/json"}
CLASSIFIER = 'classifiers = ({ name = "doors"; zones = ["*"]; classes = ["open", "shut"]; });'
LIT = 'rules = ({ name = "lit"; value = "zones.fixed.stats.mean"; above = 0; });'


def zones(*names):
    groups = (f'{{ name = "{name}"; polygon = ((0, 0), (0.5, 0), (0.5, 1)); }}' for name in names)
    return f"zones = ({', '.join(groups)});"


def configure(folder, text=""):
    (folder / "cam.conf").write_text(text if "name =" in text[:7] else f'name = "cam"; {text}')
    return "-c", folder / "cam.conf"


def saved(site):
    return (site.daemon.state / "cam/edits.conf").read_text()


def contents(path):
    """None at the moment when it has been set aside."""
    with contextlib.suppress(FileNotFoundError):
        return path.read_bytes()


def teach(site, zone, name, **more):
    return site.ask("teach", zone=zone, **{"class": name}, **more)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """For requests that must change nothing."""
    folder = tmp_path_factory.mktemp("site")
    (folder / "metrics.pass").write_text("numbers")
    config = configure(
        folder, zones("fixed") + 'http = { metrics_password_file = "metrics.pass"; };'
    )
    with EditableWebsite(folder, *CAMERA, *config) as site:
        assert site.save(zones("drawn") + CLASSIFIER).status == 200
        site.wait_frames(2)
        assert teach(site, "drawn", "open").status == 200
        yield site


@pytest.fixture
def unchanged(site):
    def everything():
        files = site.daemon.state.glob("cam/e[dx]*/**/*")
        return site.setup, saved(site), sorted(files), sorted(os.listdir(site.daemon.folder))

    before = everything()
    yield site
    assert everything() == before
    site.wait_frames(2)


def test_editing_is_off_by_default_and_needs_a_password(tmp_path):
    with Website(tmp_path, *CAMERA) as site:
        assert site.get("/schema.json").json["editable"] is False
        assert site.get("/edit", "POST", b'{"command": "relearn"}', **JSON).status == 405
    for others in [], sets(f"http.metrics_password_file={tmp_path}/other.pass"):
        refused = camstat("check", *sets("http.enabled=true", "http.edit=true"), *others, expect=78)
        assert "http.password_file" in refused.stderr


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Authorization": ""}, 401),
        (credentials("wrong"), 401),
        (credentials("numbers"), 401),
        ({"Host": "rebound.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Content-Type": "text/plain"}, 415),
        ({"Content-Type": "text/plain; application/json"}, 415),
        ({"Content-Type": "application/x-www-form-urlencoded"}, 415),
    ],
)
def test_only_its_own_page_with_the_password_may_edit(unchanged, headers, status):
    assert unchanged.save("", headers).status == status


def test_no_other_site_gets_leave_to_ask_or_to_frame_it(unchanged):
    site = unchanged
    own = {"Origin": f"http://127.0.0.1:{site.port}"}
    assert site.ask("examples", own, zone="drawn").status == 200
    assert site.get("/edit?command=save").status == 404
    asked = site.get("/edit", "OPTIONS", Origin="http://other.example")
    assert asked.status == 405 and "Access-Control-Allow-Origin" not in asked.headers
    headers = site.get("/").headers
    assert headers["X-Frame-Options"] == "DENY"
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("header", "status"),
    [
        (f"Content-Length: {512 * 1024 + 1}", b"413"),
        (f"Content-Length: {2**40}", b"413"),
        ("Transfer-Encoding: chunked", b"411"),
    ],
)
def test_a_body_of_no_bounded_size_is_refused_before_it_is_sent(unchanged, header, status):
    lines = [f"{key}: {value}" for key, value in (unchanged.headers | JSON).items()]
    request = "\r\n".join(["POST /edit HTTP/1.1", "Host: localhost", header, *lines, "", ""])
    with socket.create_connection(("127.0.0.1", unchanged.port), 60) as client:
        client.sendall(request.encode())
        assert client.recv(100).split()[1] == status


@pytest.mark.parametrize(
    "body",
    [b"", b"[]", b"{", b"[" * 100000, b'{"command": 1}', b'{"command": "save"}', b"\xff"]
    + [json.dumps({"command": name, "zone": "drawn"}).encode() for name in ("status", "observe")],
    ids=range(9),
)
def test_what_is_no_command_of_the_page_is_refused(unchanged, body):
    assert unchanged.get("/edit", "POST", body, **JSON).status == 400


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('source = { command = ["touch", "ran"]; };', "`source` cannot be set here"),
        ('source = { path = "other.y4m"; };', "`source` cannot be set here"),
        ('mqtt = { host = "127.0.0.1"; password = "x"; };', "`mqtt` cannot be set here"),
        ('http = { password_file = "other.pass"; };', "`http` cannot be set here"),
        ('name = "other";', "`name` cannot be set here"),
        (CLASSIFIER.replace("zones", 'examples = "there"; zones'), "`examples` cannot be set here"),
        ('@include "cam.conf"', "@include is not supported"),
        ("version = 2;", "duplicate key"),
        ("zones = 1;", "`zones` cannot be set here"),
        ("zones = (1);", "must be a group"),
        (zones("fixed"), 'the configuration file has "fixed"'),
        (zones("a", "a"), "duplicate zone name"),
        (zones(*(f"z{i}" for i in range(256))), "256"),
        *((zones(name), "a name in double quotes") for name in ("../up", "<b>", "a/#", "a b", "")),
        (CLASSIFIER.replace("open", "../open"), "a name in double quotes"),
        ('rules = ({ name = "r"; value = "zones.gone.stats.mean"; above = 1; });', "no value"),
        ('lines = ({ name = "l"; from = (0.5, 0.5); to = (0.5, 0.5); });', "has no length"),
    ],
    ids=range(21),
)
def test_a_refused_edit_says_why_and_changes_nothing(unchanged, text, cause):
    answer = unchanged.save(text)
    assert answer.status == 400 and cause in answer.body.decode()
    assert answer.headers["Content-Type"].startswith("text/plain")


def test_no_operation_sets_a_path(unchanged):
    seen = unchanged.setup["classifiers"][0]
    answer = unchanged.edit("change", "classifiers", name="doors", item=seen | {"examples": "x"})
    assert answer.status == 400 and "`examples` cannot be set here" in answer.body.decode()
    assert unchanged.edit("add", "source", item={"name": "a", "path": "x"}).status == 400
    forms = {form["key"]: form["item"]["fields"] for form in unchanged.setup["forms"]}
    assert {"delay", "examples"} & {field["key"] for field in forms["classifiers"]} == {"delay"}


def test_a_preview_changes_nothing_and_needs_no_editing(tmp_path):
    with Website(tmp_path, *CAMERA, *configure(tmp_path, zones("fixed") + LIT)) as site:

        def preview(**request):
            return site.get("/preview", "POST", json.dumps(request).encode(), **JSON).json

        before = site.setup
        delete = [{"op": "delete", "list": "zones", "name": "fixed"}]
        assert "configuration file" in preview(operations=delete)["problem"]
        reply = preview(operations=delete, lists=before)
        assert reply["removed"] == [{"list": "rules", "name": "lit"}]
        assert reply["setup"]["export"] == ""
        assert "problem" in preview(command="save", text="", revision=before["revision"])
        assert site.setup == before and not list(site.daemon.state.glob("cam/edits*"))


def test_a_request_about_examples_stays_in_their_folder(unchanged):
    site = unchanged
    (outside := site.daemon.state / "cam/examples/doors/outside.png").write_bytes(b"")
    name = site.ask("examples", zone="drawn").json["classes"][0]["items"][0]["name"]
    for details in (
        {"class": "open", "name": "../outside.png"},
        {"class": "open", "name": str(outside)},
        {"class": ".", "name": "outside.png"},
        {"class": "open", "name": name, "to": "../shut"},
    ):
        assert site.ask("relabel", zone="drawn", **details).status == 400
    assert teach(site, "drawn", "../open").status == teach(site, "../x", "open").status == 400
    outside.unlink()


def test_of_saves_on_one_revision_only_one_is_taken(tmp_path):
    with EditableWebsite(tmp_path, *CAMERA, *configure(tmp_path)) as site:
        revision = site.setup["revision"]
        with ThreadPoolExecutor() as pool:
            texts = map(zones, "abcd")
            answers = pool.map(lambda text: site.ask("save", text=text, revision=revision), texts)
            statuses = [answer.status for answer in answers]
        assert sorted(statuses) == [200, 409, 409, 409]
        assert site.names("zones") == ["abcd"[statuses.index(200)]]

        (site.daemon.state / "cam/edits.conf").write_text(zones("typed"))
        assert site.save(zones("drawn")).status == 409
        site.daemon.wait_for(lambda: site.names("zones") == ["typed"], "the file's zone")


def test_every_command_reads_the_edits_with_editing_off_too(tmp_path):
    config = configure(tmp_path, zones("fixed"))
    with EditableWebsite(tmp_path, *CAMERA, *config) as site:
        assert site.save(zones("drawn")).status == 200
        assert list(site.daemon.wait_summaries(2)[-1]["mean"]["zones"]) == ["fixed", "drawn"]
    env = site.daemon.env
    assert 'name = "drawn"' in camstat("check", *CAMERA, *config, env=env).stdout
    report = camstat("analyze", "--frames=1", *CAMERA, *config, env=env).reports[0]
    assert report["zones"]["drawn"] == report["zones"]["fixed"]

    # The main file owns a name that both have.
    configure(tmp_path, 'zones = ({ name = "drawn"; });')
    report = camstat("analyze", "--frames=1", *CAMERA, *config, env=env).reports[0]
    assert report["zones"] == {"drawn": {"stats": report["stats"]}}

    edits = site.daemon.state / "cam/edits.conf"
    for text, cause in (
        ("\n\n" + CLASSIFIER.replace("*", "gone"), ":3: classifiers[0].zones"),
        ('source = { path = "other"; };', ":1: `source` cannot be set here"),
        ("version = 2;", ":1: this is from a later version"),
    ):
        edits.write_text(text)
        assert f"{edits}{cause}" in camstat("check", *CAMERA, *config, env=env, expect=78).stderr


def test_the_file_takes_over_a_pasted_export_for_good(tmp_path):
    with EditableWebsite(tmp_path, *CAMERA, *configure(tmp_path)) as site:
        assert site.edit("add", "zones", item={"name": "first"}).status == 200
        configure(tmp_path, site.setup["export"])
        assert site.edit("add", "zones", item={"name": "second"}).status == 200
        assert site.names("zones") == ["first", "second"] and "first" not in saved(site)

        configure(tmp_path, site.setup["export"])
        assert site.daemon.reload()
        wait_for(lambda: "second" not in saved(site), "the zone to leave edits.conf")
        configure(tmp_path)
        assert site.daemon.reload()
        assert site.names("zones") == []


def test_a_damaged_file_is_set_aside_by_the_daemon_alone(tmp_path):
    arguments = (*CAMERA, *configure(tmp_path))
    with EditableWebsite(tmp_path, *arguments) as site:
        site.save(zones("first", "fixed", "last") + LIT)
    edits = site.daemon.state / "cam/edits.conf"
    damaged = edits.read_bytes().replace(b'"fixed"; polygon', b'"fixed"; \0\0\0\0')
    edits.write_bytes(damaged)

    checked = camstat("check", *arguments, env=site.daemon.env)
    assert '"last"' in checked.stdout and "damaged" in checked.stderr
    assert list(edits.parent.glob("edits*")) == [edits] and edits.read_bytes() == damaged

    with EditableWebsite(tmp_path, *arguments) as site:
        assert (site.names("zones"), site.names("rules")) == (["first", "last"], [])
        notices = site.get("/update.json").json["notices"]
        [notice] = [each["text"] for each in notices if "lost" in each["text"]]
        assert "edits.conf" in notice and "lost, including fixed, lit" in notice
        assert notice in camstat("status", *sets("name=cam"), env=site.daemon.env).stdout
        wait_for(lambda: contents(edits) not in (None, damaged), "a sound file")
        assert edits.with_suffix(".conf.damaged-1").read_bytes() == damaged

        # Nothing is lost this time, so the store's own copy needs no change.
        sound = edits.read_bytes()
        edits.write_bytes(sound + b"\0")
        assert site.daemon.reload()
        wait_for(lambda: contents(edits) == sound, "a sound file again")
        assert edits.with_suffix(".conf.damaged-2").read_bytes() == sound + b"\0"


@pytest.mark.no_sanitizer("both trace the process")
def test_a_damaged_file_stays_until_what_was_salvaged_is_written(tmp_path):
    arguments = (*CAMERA, *configure(tmp_path))
    with EditableWebsite(tmp_path, *arguments) as site:
        site.save(zones("first", "fixed"))
    edits = site.daemon.state / "cam/edits.conf"
    edits.write_bytes(edits.read_bytes().replace(b'"fixed"; polygon', b'"fixed"; \0\0\0\0'))

    full = strace(tmp_path / "calls", "-P", f"{edits}.draft", "-einject=write:error=ENOSPC")
    with EditableWebsite(tmp_path, *arguments, wrapper=full) as site:
        site.daemon.wait_log("edits.conf: No space left")
    with EditableWebsite(tmp_path, *arguments) as site:
        assert site.names("zones") == ["first"]


def test_a_state_folder_that_is_made_again_has_the_edits(tmp_path):
    with EditableWebsite(tmp_path, *CAMERA, *configure(tmp_path)) as site:
        site.save(zones("drawn"))
        edits, before = site.daemon.state / "cam/edits.conf", saved(site)
        shutil.move(edits.parent, tmp_path / "gone")
        shutil.rmtree(tmp_path / "gone")
        wait_for(edits.exists, "edits.conf")
        assert saved(site) == before

        # The file alone may be removed to start afresh, and the same edit must then be written.
        edits.unlink()
        assert site.daemon.reload() and site.names("zones") == []
        assert site.save(zones("drawn")).status == 200 and saved(site) == before


@pytest.mark.no_sanitizer("both trace the process")
def test_a_save_to_a_stalled_disk_is_refused_while_frames_go_on(tmp_path):
    stall = strace(tmp_path / "calls", "-etrace=fsync", "-einject=fsync:delay_enter=10s")
    site = EditableWebsite(tmp_path, *CAMERA, *configure(tmp_path), wrapper=stall)
    with ThreadPoolExecutor() as pool:
        try:
            site.__enter__().wait_healthy()
            saving = pool.submit(site.save, zones("drawn"))
            site.wait_frames(10)
            assert not saving.done()
            answer = saving.result()
            assert answer.status == 500 and "has not answered" in answer.body.decode()
            assert site.names("zones") == []
        finally:
            site.daemon.end_tracer()
            site.daemon.stop(signal.SIGKILL)


def test_another_unnamed_configuration_does_not_get_them(tmp_path):
    configs = tmp_path / "mine.conf", tmp_path / "other.conf"
    for config in configs:
        config.write_text('source = { path = "pattern"; };')
    with EditableWebsite(tmp_path, *CAMERA[1:], "-c", configs[0]) as site:
        assert site.save(zones("drawn")).status == 200
    checks = [camstat("check", *CAMERA[1:], "-c", path, env=site.daemon.env) for path in configs]
    assert ["drawn" in check.stdout for check in checks] == [True, False]


def test_edits_and_examples_follow_a_new_name(tmp_path):
    with EditableWebsite(tmp_path, *CAMERA, *configure(tmp_path)) as site:
        site.save(zones("drawn") + CLASSIFIER)
        site.wait_frames(2)
        teach(site, "drawn", "open")
        configure(tmp_path, 'name = "porch";')
        assert site.daemon.reload()
        assert site.ask("examples", zone="drawn").json["classes"][0]["count"] == 1
        site.daemon.stop()
        site.daemon.start()
        site.__enter__()
        assert site.ask("examples", zone="drawn").json["classes"][0]["count"] == 1
    assert {path.parent.name for path in site.daemon.state.glob("*/e[dx]*")} == {"porch"}


def test_a_deleted_classifier_leaves_its_examples_aside(tmp_path):
    with EditableWebsite(tmp_path, *CAMERA, *configure(tmp_path)) as site:
        site.save(zones("drawn") + CLASSIFIER)
        site.wait_frames(2)
        teach(site, "drawn", "open")
        site.save(zones("drawn"))
        site.save(zones("drawn") + CLASSIFIER)
        assert site.ask("examples", zone="drawn").json["classes"][0]["count"] == 0
    assert len(list(site.daemon.state.glob("cam/examples/doors.deleted-*/open/*.png"))) == 1


def test_a_renamed_classifier_keeps_its_examples(tmp_path):
    with EditableWebsite(tmp_path, *CAMERA, *configure(tmp_path)) as site:
        site.save(zones("drawn") + CLASSIFIER)
        site.wait_frames(2)
        teach(site, "drawn", "open")
        assert site.edit("rename", "classifiers", name="doors", to="gates").status == 200
        assert site.ask("examples", zone="drawn").json["classes"][0]["count"] == 1
    assert [path.name for path in site.daemon.state.glob("cam/examples/*")] == ["gates"]


def test_a_new_zone_compiles_nothing(tmp_path):
    cache = tmp_path / "cache"
    small = [*SMALL_PATTERN, *sets("mqtt.interval=0.1", "health.enabled=false")]
    with EditableWebsite(tmp_path, *small, env={"CACHE_DIRECTORY": str(cache)}) as site:
        site.wait_healthy()
        programs = sorted(cache.rglob("*.bin"))
        for count in 1, 2, 40:
            assert site.save(zones(*(f"z{i}" for i in range(count)))).status == 200
            measured = site.daemon.wait_summaries(2)[-1]["mean"]["zones"]
            assert len(measured) == count and measured[f"z{count - 1}"] == measured["z0"]
        assert programs and sorted(cache.rglob("*.bin")) == programs


@pytest.mark.no_sanitizer("both trace the process")
@pytest.mark.parametrize(("step", "kept"), [(1, "old"), (2, "old"), (3, "new")])
def test_a_kill_in_the_middle_of_a_save_leaves_one_whole_file(tmp_path, step, kept):
    """The steps sync the new file, give it its name, and sync the folder."""
    arguments = (*CAMERA, *configure(tmp_path))
    with EditableWebsite(tmp_path, *arguments) as site:
        site.save(zones("old"))
    calls, names = tmp_path / "calls", "/fsync|rename"
    slow = strace(calls, f"-etrace={names}", f"-einject={names}:delay_enter=1s")
    site = EditableWebsite(tmp_path, *arguments, wrapper=slow)
    with ThreadPoolExecutor() as pool:
        try:
            saving = pool.submit(site.__enter__().save, zones("new"))
            wait_for(lambda: len(re.findall(r"(?m)^\d+ +\w+\(", calls.read_text())) >= step, "it")
        finally:
            assert site.daemon.stop(signal.SIGKILL) == -signal.SIGKILL
        assert isinstance(saving.exception(), ConnectionError)
    with EditableWebsite(tmp_path, *arguments) as site:
        assert site.names("zones") == [kept]
        assert site.save(zones("later")).status == 200


def test_an_edit_that_cannot_be_written_is_not_taken(tmp_path):
    with EditableWebsite(tmp_path, *CAMERA, *configure(tmp_path)) as site:
        site.wait_healthy()
        site.save(zones("old"))
        before = saved(site)
        resource.prlimit(site.daemon.process.pid, resource.RLIMIT_FSIZE, (4000, 4000))
        answer = site.save(zones(*(f"z{i}" for i in range(100))))
        assert answer.status == 500 and "cannot write" in answer.body.decode()
        assert site.names("zones") == ["old"] and saved(site) == before


def test_doubts_are_few_and_kept_only_while_editing_is_on(tmp_path):
    (tmp_path / "http.pass").write_text("sesame")
    names = [f"z{i}" for i in range(30)]
    text = zones(*names) + CLASSIFIER + 'http = { password_file = "http.pass"; edit = true; };'
    with Website(tmp_path, "-", *STATS_ONLY, *configure(tmp_path, text)) as site:
        site.headers = credentials("sesame")

        def show(picture, frames=1):
            for _ in range(frames):
                before = site.frames()
                site.daemon.feed(ppm(picture))
                site.daemon.wait_for(lambda before=before: site.frames() > before, "a frame")

        def ask(command, **details):
            return site.ask(command, zone="z0", **details)

        for name in "open", "shut":
            show(yard(name), 3)
            assert ask("teach", **{"class": name}).status == 200
        site.daemon.wait_log("now has 2 examples")
        wait_for(
            lambda: show(yard(light=0.2)) or len(ask("examples").json["doubts"]) == 24, "doubts"
        )
        doubt = ask("examples").json["doubts"][0]
        assert ask("dismiss", doubt=doubt["id"]).status == 200
        assert ask("teach", doubt=doubt["id"], **{"class": "shut"}).status == 409

        for edit in "false", "true":
            configure(tmp_path, text.replace("true", edit))
            assert site.daemon.reload()
        assert ask("examples").json["doubts"] == []


def test_the_picture_is_in_colour_if_asked(tmp_path):
    with EditableWebsite(tmp_path, "-", *STATS_ONLY) as site, ThreadPoolExecutor() as pool:
        for query, colour in ("&colour=1", (200, 90, 30)), ("", (116, 116, 116)):
            asked = pool.submit(site.picture, "?show=" + query)
            frame = ppm(Image.new("RGB", (64, 48), (200, 90, 30)))
            wait_for(lambda a=asked, f=frame: site.daemon.feed(f) or a.done(), "a picture")
            shown = Image.open(io.BytesIO(asked.result())).getpixel((30, 20))
            assert shown == pytest.approx(colour, abs=3)
