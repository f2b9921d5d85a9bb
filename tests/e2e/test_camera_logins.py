"""A password is blamed only when it is wrong, and goes only to the camera's own host."""

import pytest
from cameras import jpeg
from harness import STATS_ONLY, camstat
from scripted_cameras import RtspScript, h264_frames, login, serving

BLAME = "refused the login"


@pytest.fixture(scope="module")
def frames(tmp_path_factory):
    return h264_frames(tmp_path_factory.mktemp("clip") / "a.h264", frames=10)


@pytest.fixture(params=["rtsp", "http"])
def scheme(request):
    return request.param


@pytest.fixture
def camera(scheme, frames):
    """Makes a handler that wants these kinds of login, and notes each that it is given."""

    def make(*offers):
        def snapshot(request):
            snapshot.logins += filter(None, [request.headers.get("authorization")])
            if request.admits(offers):
                request.answer(200, body=jpeg())

        snapshot.logins = []
        return RtspScript(frames, offers=offers) if scheme == "rtsp" else snapshot

    return make


def one_frame(address, *arguments, expect=0):
    return camstat("analyze", address, "--frames=1", *STATS_ONLY, *arguments, expect=expect).stderr


@pytest.mark.parametrize("offers", ["MD5 SHA-256", "SHA-256 MD5 Basic"])
def test_md5_is_used_among_other_digests(tmp_path, scheme, camera, offers):
    with serving(camera(*offers.split())) as host:
        one_frame(f"{scheme}://{host}/a", *login(tmp_path))


def test_a_digest_that_cannot_be_given_is_named(tmp_path, scheme, camera):
    with serving(camera("SHA-256")) as host:
        said = one_frame(f"{scheme}://{host}/a", *login(tmp_path), expect=76)
    assert "SHA-256" in said and BLAME not in said


def test_a_wrong_password_is_tried_once(tmp_path, scheme, camera):
    with serving(handler := camera("MD5", "SHA-256")) as host:
        assert BLAME in one_frame(f"{scheme}://{host}/a", *login(tmp_path, "wrong"), expect=77)
        assert "wants a login" in one_frame(f"{scheme}://{host}/a", expect=78)
    assert len(handler.logins) == 1


@pytest.mark.parametrize("target", ["127.0.0.1", "127.0.0.2"], ids=["same", "other"])
def test_a_redirect_takes_the_login_only_to_the_same_host(tmp_path, scheme, camera, target):
    with (
        serving(handler := camera("Basic"), target) as host,
        serving(lambda request: request.answer(302, f"Location: {scheme}://{host}/b")) as first,
    ):
        arguments = [f"{scheme}://{first}/a", *login(tmp_path)]
        if target == "127.0.0.1":
            one_frame(*arguments)
        else:
            assert f"redirects to {scheme}://{host}/b" in one_frame(*arguments, expect=78)
            assert handler.logins == []


def test_a_camera_that_asks_for_no_login_refuses_none(tmp_path, scheme):
    with serving(lambda request: request.answer(403)) as host:
        assert BLAME not in one_frame(f"{scheme}://{host}/a", *login(tmp_path), expect=66)
        assert BLAME in one_frame(f"{scheme}://{host}/a?user=me&pwd=wrong", expect=77)


def test_redirects_in_a_circle_end():
    with serving(lambda request: request.answer(302, f"Location: {request.target}")) as host:
        assert "redirects" in one_frame(f"rtsp://{host}/a", expect=76)
