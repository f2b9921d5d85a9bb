"""Addresses as sources, against real servers."""

import os
import signal
import subprocess
from pathlib import Path
from urllib.parse import quote

import pytest
from cameras import KINDS, PASSWORD, USER, children, published_mean, restart, running
from harness import STATS_ONLY, analyze, camstat, free_port, sets

SECRET = PASSWORD[:3]  # no escaping changes these letters
QUICK = [*STATS_ONLY, *sets("mqtt.interval=0.1")]


@pytest.mark.parametrize("kind", KINDS)
def test_numbers_are_published_again_after_a_restart(
    tmp_path, start_daemon, broker, subscriber, kind
):
    with running(tmp_path, kind) as camera:
        red = [*QUICK, *sets("channel=red")]
        expected = pytest.approx(analyze(camera.still, *red)[0]["stats"]["mean"], abs=1e-6)
        daemon = start_daemon(camera.url, *camera.login(), *red, port=broker.port)
        assert published_mean(subscriber) == expected
        restart(camera, subscriber)
        assert published_mean(subscriber) == expected
        assert "libavcodec" not in Path(f"/proc/{daemon.process.pid}/maps").read_text()


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP], ids=["crash", "stall"])
def test_a_decoder_that_fails_is_replaced(tmp_path, start_daemon, fault):
    with running(tmp_path, "mjpeg") as camera:
        daemon = start_daemon(camera.url, *camera.login(), *QUICK, *sets("source.timeout=1"))
        daemon.wait_summaries()
        (decoder,) = children(daemon.process.pid)
        os.kill(decoder, fault)
        daemon.wait_log("ended with signal 9" if fault == signal.SIGKILL else "no frame came")
        daemon.wait_summaries(3)
        assert decoder not in children(daemon.process.pid)


def test_a_password_in_the_address_is_shown_nowhere(tmp_path, start_daemon, broker, subscriber):
    with running(tmp_path, "mjpeg") as camera:
        url = camera.url.replace("//", f"//{USER}:{quote(PASSWORD, safe='')}@")
        daemon = start_daemon(url, *QUICK, port=broker.port)
        published_mean(subscriber)
        shown = [camstat(*words, url, *QUICK) for words in (["check"], ["analyze", "--frames=1"])]
        texts = [result.stdout + result.stderr for result in shown]
        for pid in (daemon.process.pid, *children(daemon.process.pid)):
            texts += [Path(f"/proc/{pid}/{name}").read_text() for name in ("cmdline", "environ")]
    subscriber.wait_text("camstat/+/camera", "offline")
    assert camera.url in daemon.log
    assert not [text for text in (*texts, daemon.log, *subscriber.texts("#")) if SECRET in text]


@pytest.mark.parametrize("kind", ["h264", "snapshot"])
def test_a_wrong_password_is_named(tmp_path, kind):
    with running(tmp_path, kind) as camera:
        camera.password_file.write_text(SECRET)
        said = camstat("analyze", camera.url, *camera.login(), *QUICK, expect=77).stderr
    assert "refused the login" in said
    assert SECRET not in said


def test_check_reads_the_password_file(tmp_path):
    login = sets(f"source.username={USER}", f"source.password_file={tmp_path}/absent")
    assert "password file" in camstat("check", "rtsp://127.0.0.1:1/", *login, expect=78).stderr


def test_a_snapshot_is_fetched_once_unless_more_frames_are_asked_for(tmp_path):
    with running(tmp_path, "snapshot") as camera:
        arguments = [camera.url, *camera.login(), *QUICK]
        assert len(analyze(*arguments)) == camera.fetches == 1
        reports = analyze(*arguments, "--frames=3", *sets("source.fps=20"))
    assert [report["time"] for report in reports] == [0, 0.05, 0.1]


def test_a_stream_is_thinned_to_the_rate_asked_for(tmp_path, start_daemon):
    with running(tmp_path, "mjpeg") as camera:
        slow = sets("source.fps=2", "mqtt.interval=1")
        daemon = start_daemon(camera.url, *camera.login(), *STATS_ONLY, *slow)
        summary = daemon.wait_summaries(2)[-1]
    assert 1 <= summary["frames"] <= 2 * summary["window"] + 1.5
    assert summary["dropped"] == 0


@pytest.fixture
def tls(tmp_path):
    certificate, key = tmp_path / "camera.crt", tmp_path / "camera.key"
    subprocess.run(
        ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
        + ["-nodes", "-subj", "/CN=localhost", "-out", certificate, "-keyout", key],
        check=True,
        capture_output=True,
    )
    return certificate, key


def test_rtsps_takes_an_untrusted_certificate_only_if_told_to(tmp_path, tls):
    with running(tmp_path, "h264", tls) as camera:
        arguments = [camera.url, "--frames=1", *camera.login(), *QUICK]
        refused = camstat("analyze", *arguments, expect=None)
        assert refused.code != 0 and "certificate" in refused.stderr
        (report,) = analyze(*arguments, *sets("source.tls_verify=false"))
    assert report["stats"]["mean"] == pytest.approx(camera.mean(), abs=1e-6)


@pytest.mark.parametrize("scheme", ["rtsps", "https"])
def test_a_missing_ca_file_is_named(tmp_path, scheme):
    address, missing = f"{scheme}://127.0.0.1:{free_port()}/", tmp_path / "missing.crt"
    refused = camstat("analyze", address, *sets(f"source.ca_file={missing}"), expect=78)
    assert "cannot read source.ca_file" in refused.stderr


def test_https_checks_the_certificate_and_its_name(tmp_path, tls):
    with running(tmp_path, "snapshot", tls) as camera:
        arguments = [*camera.login(), *QUICK]
        trusting = [*arguments, *sets(f"source.ca_file={tls[0]}")]
        misnamed = camera.url.replace("localhost", "127.0.0.1")
        for refused in ([camera.url, *arguments], [misnamed, *trusting]):
            assert "source.ca_file" in camstat("analyze", *refused, expect=74).stderr
        assert camera.fetches == 0
        assert len(analyze(camera.url, *trusting)) == 1
        assert len(analyze(misnamed, *arguments, *sets("source.tls_verify=false"))) == 1
