"""Live video and snapshots from cameras that have faults."""

import io
import itertools
import signal
import time

import pytest
from cameras import PICTURE, ffmpeg
from harness import STATS_ONLY, analyze, camstat, sets
from scripted_cameras import RtspScript, h264_frames, serving

QUICK = [*STATS_ONLY, *sets("mqtt.interval=0.1")]


def total(daemon, key):
    return sum(summary[key] for summary in daemon.summaries)


def wait_frames(daemon, count):
    goal = total(daemon, "frames") + count
    daemon.wait_for(lambda: total(daemon, "frames") >= goal, f"{count} frames")


@pytest.mark.parametrize("tcp", ["garbles", "refuses", "silent"])
def test_udp_is_used_where_tcp_fails(tmp_path, tcp):
    script = RtspScript(h264_frames(tmp_path / "a.h264", frames=25), tcp=tcp)
    with serving(script) as host:
        reports = analyze(f"rtsp://{host}/a", "--frames=3", *QUICK, *sets("source.timeout=1.2"))
    assert len(reports) == 3 and script.udp_port


def test_what_udp_loses_spoils_no_measurement(tmp_path):
    frames = h264_frames(tmp_path / "a.h264", "-g", "10", frames=90, size="128x96")
    whole = [report["stats"] for report in analyze(tmp_path / "a.h264", *QUICK)]
    with serving(RtspScript(frames, fps=50, tcp="refuses", lost=[21, 58])) as host:
        result = camstat("analyze", f"rtsp://{host}/a", "--frames=60", *QUICK, expect=65)
    assert result.reports and all(report["stats"] in whole for report in result.reports)


@pytest.mark.parametrize("period", [10, 16])  # at 16, each refresh starts at a frame numbered 0
def test_intra_refresh_is_joined_once_the_picture_is_whole(tmp_path, period):
    refresh = ["-x264-params", f"intra-refresh=1:keyint={period}"]
    frames = h264_frames(tmp_path / "a.h264", *refresh, frames=60, size="128x96")
    whole = [report["stats"] for report in analyze(tmp_path / "a.h264", *QUICK)]
    with serving(RtspScript(frames[5:], fps=100)) as host:
        joined = [report["stats"] for report in analyze(f"rtsp://{host}/a", "--frames=9", *QUICK)]
    first = whole.index(joined[0])
    assert first <= 2 * period and joined == whole[first : first + 9]


def test_waiting_for_a_rare_key_frame_is_not_offline(tmp_path, start_daemon):
    frames = h264_frames(tmp_path / "a.h264", "-g", "75", frames=75)
    damaged = [*frames[:10], [frames[10][0][:12]], *frames[11:]]
    with serving(script := RtspScript(frames[-5:] + damaged + frames * 40)) as host:
        daemon = start_daemon(f"rtsp://{host}/a", *QUICK, *sets("source.timeout=1.5"))
        daemon.wait_for(lambda: total(daemon, "dropped") >= 65, "the lost frames")
        wait_frames(daemon, 5)
    assert script.plays == 1 and "offline" not in daemon.log


def test_a_decoder_that_is_held_up_skips_ahead(tmp_path, start_daemon):
    frames = h264_frames(tmp_path / "a.h264", "-g", "10", frames=10, size="640x480")
    with serving(RtspScript(frames * 300)) as host:
        daemon = start_daemon(f"rtsp://{host}/a", *QUICK)
        wait_frames(daemon, 1)
        dropped = total(daemon, "dropped")
        daemon.process.send_signal(signal.SIGSTOP)  # so that the decoder waits at a full pipe
        time.sleep(2)
        daemon.process.send_signal(signal.SIGCONT)
        daemon.wait_log("the decoder cannot keep up")
        wait_frames(daemon, 10)
    assert total(daemon, "dropped") - dropped >= 25


def test_only_key_frames_are_decoded_where_they_suffice(tmp_path, start_daemon):
    """After a while the other frames are all damaged, which only decoding them would show."""
    frames = h264_frames(tmp_path / "a.h264", "-g", "5", frames=5)
    damaged = [frames[0], *([unit[:12] for unit in units] for units in frames[1:])]
    with serving(RtspScript(frames * 5 + damaged * 600)) as host:
        daemon = start_daemon(f"rtsp://{host}/a", *QUICK, *sets("source.fps=5"))
        wait_frames(daemon, 10)
    assert "dropped a frame" not in daemon.log


def test_a_playlist_is_played_at_its_rate(tmp_path, start_daemon):
    scene = ["-f", "lavfi", "-i", "testsrc2=size=64x48:rate=10:duration=60", "-g", "10"]
    ffmpeg(*scene, "-hls_time", "1", "-hls_list_size", "0", tmp_path / "part.m3u8")
    start, turns = time.monotonic(), itertools.count(1)

    def answer(request):
        first = int(time.monotonic() - start)
        lines = ["#EXTM3U", "#EXT-X-TARGETDURATION:1", f"#EXT-X-MEDIA-SEQUENCE:{first}"]
        lines += [f"#EXTINF:1,\npart{first + number}.ts" for number in range(3)]
        if next(turns) % 5 == 0:
            request.answer(503)
        elif request.target.endswith(".ts"):
            request.answer(200, body=(tmp_path / request.target[1:]).read_bytes())
        else:
            request.answer(200, body="\n".join(lines).encode())

    with serving(answer) as host:
        daemon = start_daemon(f"http://{host}/live.m3u8", *QUICK)
        wait_frames(daemon, 1)
        dropped = total(daemon, "dropped")
        wait_frames(daemon, 25)
    assert total(daemon, "dropped") - dropped < 12
    assert "offline" not in daemon.log


def test_flv_that_promises_audio_is_not_waited_for(tmp_path):
    ffmpeg("-f", "lavfi", "-i", "testsrc2=size=64x48:duration=3", "-g", "5", tmp_path / "a.flv")
    data = bytearray((tmp_path / "a.flv").read_bytes())
    data[4] |= 4

    def answer(request):
        request.answer(200, body=None)
        request.connection.sendall(data)
        request.connection.recv(1)  # until the client has gone

    with serving(answer) as host:
        assert len(analyze(f"http://{host}/live", "--frames=3", *QUICK)) == 3


@pytest.mark.parametrize("kind", ["JPEG", "BMP", "WEBP"])
def test_a_snapshot_stays_online_through_failed_fetches(start_daemon, kind):
    PICTURE.save(picture := io.BytesIO(), kind)

    def good(request):
        request.answer(200, body=picture.getvalue())

    faults = [
        lambda request: request.answer(503),
        lambda request: request.answer(200, body=b"<p>busy</p>"),
        lambda request: request.admits(["Basic"]),
        lambda request: None,
        lambda request: request.connection.recv(1),
    ]
    turns = [turn for fault in faults for turn in (fault, good, good)]

    with serving(lambda request: (turns.pop(0) if turns else good)(request)) as host:
        daemon = start_daemon(
            f"http://{host}/now", *QUICK, *sets("source.fps=20", "source.timeout=2")
        )
        daemon.wait_for(lambda: not turns, "all the faults")
        wait_frames(daemon, 3)
        assert "offline" not in daemon.log
        turns += faults[:1] * 1000
        daemon.wait_log("status 503")
