"""The daemon with network cameras that lock accounts, show stand-in pictures or take one client."""

import io
import threading
import time

import pytest
from cameras import PASSWORD, PICTURE, HttpCamera
from harness import STATS_ONLY, sets

QUICK = [*STATS_ONLY, *sets("mqtt.interval=0.1")]


class AwkwardCamera(HttpCamera):
    def __init__(self, folder):
        super().__init__(folder, "mjpeg")
        self.size, self.logins = PICTURE.size, 0
        self.only_client = threading.Lock()

    def answer(self, request, stopped):
        if request.path == "/mjpeg":
            self.logins += "Authorization" in request.headers
            return super().answer(request, stopped)
        if not self.only_client.acquire(timeout=0.3):
            return request.send_error(503)
        try:
            request.send_response(200)
            request.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            request.end_headers()
            while not stopped.wait(0.05):
                data = io.BytesIO()
                PICTURE.resize(self.size).save(data, "JPEG")
                request.wfile.write(b"\r\n--frame\r\n\r\n" + data.getvalue())
        finally:
            self.only_client.release()

    @property
    def open_url(self):
        """A stream with no login, for one client at a time."""
        return self.url.replace("/mjpeg", "/open")


@pytest.fixture
def camera(tmp_path):
    camera = AwkwardCamera(tmp_path)
    camera.start()
    yield camera
    camera.stop()


def wait_for_frames(daemon):
    before = len(daemon.summaries)
    daemon.wait_for(lambda: any(each["frames"] for each in daemon.summaries[before:]), "frames")


def test_a_refused_login_rests_until_the_password_changes(camera, start_daemon):
    camera.password_file.write_text("mistyped\n")
    daemon = start_daemon(camera.url, *camera.login(), *QUICK)
    daemon.wait_log("the next try is in 30 s")
    tried = camera.logins
    time.sleep(1.5)
    assert camera.logins == tried
    start = time.monotonic()
    camera.password_file.write_text(PASSWORD + "\n")
    daemon.wait_for(lambda: camera.fetches, "the login")
    assert time.monotonic() - start < 20


@pytest.mark.parametrize("first", [False, True], ids=["later", "first"])
def test_a_stand_in_too_small_for_the_crop_is_passed_over(camera, start_daemon, first):
    card = (64, 48)
    camera.size = card if first else PICTURE.size
    daemon = start_daemon(camera.open_url, *QUICK, *sets("source.crop=(0.4, 0.4, 0.6, 0.6)"))
    if not first:
        wait_for_frames(daemon)
        camera.size = card
    daemon.wait_log("of a 64 x 48 picture")
    camera.size = PICTURE.size
    wait_for_frames(daemon)
    assert first or "offline" not in daemon.log


@pytest.mark.parametrize("change", ['channel = "red";', "source = { fps = 5.0; };"])
def test_a_camera_that_serves_one_client_takes_a_reload(camera, tmp_path, start_daemon, change):
    config = tmp_path / "camstat.conf"
    config.write_text("")
    daemon = start_daemon(camera.open_url, "-c", config, *QUICK)
    wait_for_frames(daemon)
    config.write_text(change + "\n")
    assert daemon.reload(), daemon.log
    wait_for_frames(daemon)
    assert daemon.summaries[-1]["mean"]["stats"]["mean"] > 0
    assert "warning" not in daemon.log


def test_a_stream_that_states_no_rate_is_given_none(camera, start_daemon, broker, subscriber):
    start_daemon(camera.open_url, *QUICK, port=broker.port)
    subscriber.wait_text("camstat/+/camera", "online")
    assert subscriber.wait_objects("camstat/+/info")[-1]["fps"] is None
