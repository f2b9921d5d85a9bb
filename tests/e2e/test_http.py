"""The web server. Prometheus, a browser and crowds of viewers are in tests/web."""

import io
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import pytest
from harness import analyze, camstat, free_port, is_listening, sets, write_y4m
from painter import as_image, blocks
from PIL import Image
from website import SMALL_PATTERN, Website, credentials

SETTINGS = sets(
    "name=porch",
    'zones=({ name = "bay"; polygon = ((0, 0), (0.5, 0), (0.5, 1), (0, 1)); })',
    'rules=({ name = "lit"; value = "stats.mean"; above = 0.01; on_delay = 0; })',
)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """One picture of blocks, so that every frame has the same numbers."""
    pixels = as_image(blocks((320, 240), 1, 8)).tobytes()
    return write_y4m(tmp_path_factory.mktemp("clip") / "still.y4m", 320, 240, [pixels], fps=10)


@pytest.fixture(scope="module")
def site(tmp_path_factory, clip):
    with Website(tmp_path_factory.mktemp("site"), clip, *sets("source.loop=true"), *SETTINGS) as up:
        up.wait_healthy()
        yield up


def test_metrics_are_the_reports_numbers(site, clip):
    (report,) = analyze(clip, *SETTINGS)
    metrics = site.metrics()
    for labels, tree in (
        ('camera="porch"', report),
        ('camera="porch",zone="bay"', report["zones"]["bay"]),
    ):
        assert metrics[f"camstat_edges{{{labels}}}"] == tree["edges"]["count"] > 0
        assert metrics[f"camstat_entropy{{{labels}}}"] == tree["entropy"]["bits"]
        assert metrics[f"camstat_brightness_mean{{{labels}}}"] == tree["stats"]["mean"]
        for index, count in enumerate(tree["blobs"]["by_scale"]):
            assert metrics[f'camstat_scale_blobs{{{labels},index="{index}"}}'] == count
    assert metrics['camstat_state{camera="porch",state="lit",kind="rule"}'] == 1
    assert metrics['camstat_camera_online{camera="porch"}'] == 1
    assert metrics['camstat_frames_total{camera="porch"}'] > 0


def test_overlays_are_chosen(site):
    def colourfulness(query):
        picture = Image.open(io.BytesIO(site.picture(query)))
        assert picture.size == (320, 240)
        return np.ptp(np.asarray(picture), axis=2).mean()

    assert colourfulness("?show=") == 0 < colourfulness("?show=zones") < colourfulness("")
    assert site.get("/picture.jpg?show=edges,ghosts").status == 400


@pytest.mark.parametrize("path", ["/", "/metrics", "/picture.jpg", "/update.json"])
def test_a_foreign_host_is_refused(site, path):
    assert site.get(path, Host=f"camera.example:{site.port}").status == 403


def test_it_serves_its_own_files_and_takes_no_orders(site):
    page = site.get("/", Host="localhost:8080")
    assert page.status == 200
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert site.get("/metrics", "HEAD").status == 200
    assert site.get("/metrics", "POST").status == 405
    assert site.get("/../../cl/lib/plane.cl").status == 404
    assert site.get("/update.json?zone=99999999999&since=-1").json["history"] == []


def test_idle_connections_are_bounded_and_give_way(site):
    before = site.daemon.descriptors()
    with ExitStack() as stack:
        idlers = [stack.enter_context(site.connect()) for _ in range(40)]
        assert site.get("/metrics").status == 200
        assert site.daemon.descriptors() <= before + 32
        assert idlers[0].recv(1) == b""


def test_a_password_guards_everything_even_with_no_camera(tmp_path):
    (tmp_path / "http.pass").write_bytes("\ufeffsé: same\r\n".encode())
    guarded = sets("name=porch", f'http.password_file="{tmp_path}/http.pass"')
    with Website(tmp_path, *guarded, *sets('source.command=["false"]')) as site:
        for path in "/", "/metrics", "/healthz", "/picture.jpg", "/schema.json", "/update.json":
            assert site.get(path).headers["WWW-Authenticate"].startswith("Basic")
            assert site.get(path, **credentials("sé: sam")).status == 401
        site.headers = credentials("sé: same")
        assert site.get("/healthz").status == site.get("/picture.jpg").status == 503
        assert site.metrics()['camstat_camera_online{camera="porch"}'] == 0
        assert not any(series.startswith("camstat_edges") for series in site.metrics())
        assert "same" not in site.daemon.log


def guard(folder, **passwords):
    for key, password in passwords.items():
        (folder / key).write_text(password)
    return sets(*(f'http.{key}_file="{folder / key}"' for key in passwords))


def test_the_metrics_password_opens_no_picture(tmp_path):
    guarded = guard(tmp_path, password="for the page", metrics_password="for scrapes")
    with Website(tmp_path, *guarded, *sets('source.command=["false"]')) as site:
        assert site.get("/metrics", **credentials("for the page")).status == 200
        site.headers = credentials("for scrapes")
        assert (site.get("/metrics").status, site.get("/healthz").status) == (200, 503)
        for path in "/", "/picture.jpg", "/update.json", "/metrics/../picture.jpg":
            assert site.get(path).status == 401


def test_guesses_are_slowed_and_right_ones_are_free(tmp_path):
    guarded = guard(tmp_path, password="sesame")
    with Website(tmp_path, *guarded, *sets('source.command=["false"]')) as site:

        def status(password):
            return site.get("/metrics", **credentials(password)).status

        assert {status("sesame") for _ in range(100)} == {200}
        start = time.monotonic()
        with ThreadPoolExecutor(20) as pool:
            answers = list(pool.map(status, map(str, range(100))))
        assert set(answers) == {401, 429}
        assert answers.count(401) <= 12 + time.monotonic() - start
        assert status("sesame") == 200


@pytest.mark.parametrize("key", ["password", "metrics_password"])
def test_a_short_password_is_for_loopback_only(tmp_path, key):
    enabled, network = sets("http.enabled=true"), sets('http.bind="0.0.0.0"')
    short = guard(tmp_path, **{key: "ééééééé"})
    camstat("check", "pattern", *enabled, *short)
    assert "at least 8" in camstat("check", "pattern", *enabled, *network, *short, expect=78).stderr
    camstat("check", "pattern", *enabled, *network, *guard(tmp_path, **{key: "12345678"}))


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        (['http.bind="0.0.0.0"'], "http.password_file"),
        (['http.bind="::"'], "http.password_file"),
        (['http.bind="127.0.0.1:80"'], "no port"),
        (['http.bind="0.0.0.0"', 'http.password_file="/dev/null"'], "password file"),
    ],
)
def test_check_refuses_an_open_door(settings, advice):
    assert advice in camstat("check", *sets("http.enabled=true", *settings), expect=78).stderr


def test_no_port_is_opened_by_default(start_daemon):
    port = free_port()
    start_daemon(*SMALL_PATTERN, *sets(f"http.port={port}")).wait_summaries()
    assert not is_listening(port)


def test_a_taken_port_is_named(start_daemon):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        daemon = start_daemon(*SMALL_PATTERN, *sets("http.enabled=true", f"http.port={port}"))
        assert daemon.wait() == 69
    assert f"port {port}" in daemon.log and "http.port" in daemon.log


def test_a_reload_under_waiting_viewers_keeps_the_port(tmp_path):
    config = tmp_path / "camstat.conf"
    config.write_text('name = "before";')
    with Website(tmp_path, *SMALL_PATTERN, "-c", config) as site:
        site.wait_healthy()
        with site.connect(*["/picture.jpg"] * 50), site.connect(*["/picture.jpg"] * 50):
            config.write_text('name = "after";')
            assert site.daemon.reload()
        assert site.get("/schema.json").json["name"] == "after"
        assert site.picture().startswith(b"\xff\xd8")


def test_a_site_that_may_frame_the_page_is_one_site():
    refused = camstat("check", *sets('http.frame_ancestors=["http://a.example", "*"]'), expect=78)
    assert "frame_ancestors" in refused.stderr and "no path or wildcard" in refused.stderr
