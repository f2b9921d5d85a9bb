"""Every frame has one time, however its source stamps or sends it."""

import time

import pytest
from cameras import ffmpeg, running
from harness import STATS_ONLY, analyze, camstat, sets, write_y4m, y4m_header
from motion_stage import DOOR, HEIGHT, LEARNING_FRAMES, MOTION_ONLY, WIDTH, clip, frames
from painter import walk

RIGHTWARDS = walk((0, -10, 60), (3, 170, 60))
CARD = ["-f", "lavfi", "-i", "testsrc2=size=64x48:rate=10:duration=2"]
LIT = 'rules=({name="lit"; value="stats.mean"; above=0.1; totals=true})'


def times(*arguments):
    return [report["time"] for report in analyze(*arguments, *STATS_ONLY)]


def y4m(pictures):
    return b"".join(b"FRAME\n" + picture for picture in pictures)


@pytest.mark.parametrize("name", ["piece.ts", "piece.mkv"])
def test_time_goes_on_through_joined_recordings(tmp_path, name):
    piece = tmp_path / name
    flags = ["-mpegts_flags", "initial_discontinuity"]
    ffmpeg(*CARD, "-c:v", "libx264", "-preset", "ultrafast", *flags, piece)
    piece.write_bytes(2 * piece.read_bytes())
    assert times(piece) == pytest.approx([n / 10 for n in range(40)])


def test_a_bare_stream_has_its_codecs_rate_or_else_source_fps(tmp_path):
    stated, unstated = tmp_path / "stated.h265", tmp_path / "unstated.h265"
    for path, timing in ((stated, 1), (unstated, 0)):
        ffmpeg(*CARD, "-x265-params", f"log-level=error:vui-timing-info={timing}", path)
    assert times(stated, *sets("source.fps=4"))[10] == pytest.approx(1)
    assert times(unstated, *sets("source.fps=4"))[10] == pytest.approx(2.5)


def test_a_walker_counts_when_frames_are_stamped_in_bursts(tmp_path):
    (tmp_path / "walk.y4m").write_bytes(clip(4, RIGHTWARDS))
    stamps = "settb=1/1000,setpts=floor(N/3)*300+mod(N\\,3)*2"
    coding = ["-vsync", "passthrough", "-enc_time_base", "1/1000", "-c:v", "ffv1"]
    ffmpeg("-i", tmp_path / "walk.y4m", "-vf", stamps, *coding, tmp_path / "walk.mkv")
    reports = analyze(tmp_path / "walk.mkv", *MOTION_ONLY, *sets(DOOR))
    assert reports[-1]["lines"]["door"] == {"in": 0, "out": 1}
    assert reports[-1]["time"] - reports[-2]["time"] == pytest.approx(0.1, abs=0.03)


@pytest.mark.parametrize("stopped", [False, True], ids=["repeated", "stopped"])
def test_a_walker_counts_through_a_second_of_the_same_picture(stopped):
    """A relay repeats a picture and then jumps. Someone who stops goes on from the same place."""
    pictures = list(frames(4, RIGHTWARDS))
    at = LEARNING_FRAMES + 10
    pictures[at : at if stopped else at + 10] = 10 * [pictures[at - 1]]
    video = y4m_header(WIDTH, HEIGHT, 10) + y4m(pictures)
    reports = camstat("analyze", "-", *MOTION_ONLY, *sets(DOOR), stdin=video).reports
    assert reports[-1]["lines"]["door"] == {"in": 0, "out": 1}


@pytest.mark.parametrize(
    ("fps", "every", "warned"), [(5, 1, False), (2, 1, True), (10, 5, True), (10, 2, False)]
)
def test_too_few_frames_for_motion_are_warned_of_once(fps, every, warned):
    video = clip(25, fps=fps)
    settings = [*MOTION_ONLY, *sets(f"motion.every={every}")]
    said = camstat("analyze", "-", *settings, stdin=video).stderr
    assert said.count("motion gets only 2 frames a second") == said.count("warning") == warned


def test_the_daemon_measures_every_frame_of_a_burst_for_motion(start_daemon):
    daemon = start_daemon("-", *MOTION_ONLY, *sets(DOOR, "mqtt.interval=0.05"))
    pictures = list(frames(3, RIGHTWARDS))

    def total(key):
        return sum(summary[key] for summary in daemon.summaries)

    daemon.feed(y4m_header(WIDTH, HEIGHT, 10) + y4m(pictures[:1]))
    daemon.wait_for(lambda: total("frames") == 1, "the first frame")
    for sent in range(10, len(pictures) + 1, 10):
        daemon.feed(y4m(pictures[sent - 10 : sent]))
        daemon.wait_for(lambda n=sent: total("frames") + total("dropped") == 1 + n, "the burst")
        time.sleep(1)  # the bursts keep the stated rate, or the source would count as faster
    assert total("dropped") == 0
    assert daemon.summaries[-1]["lines"]["door"] == {"in": 0, "out": 1}


def test_a_rule_counts_the_seconds_between_bursts(start_daemon):
    daemon = start_daemon("-", *STATS_ONLY, *sets(LIT, "mqtt.interval=0.05"))
    burst = y4m(3 * [bytes([128]) * 64 * 48])
    daemon.feed(y4m_header(64, 48, 30) + burst)
    daemon.wait_for(lambda: any(each["frames"] for each in daemon.summaries), "a frame")
    start = time.monotonic()
    for _ in range(2):
        time.sleep(1.5)
        daemon.feed(burst)
    time.sleep(0.3)
    daemon.feed(burst)
    watched = time.monotonic() - start
    assert daemon.wait() == 0
    assert daemon.summaries[-1]["totals"]["lit"]["seconds"] > watched - 0.5


def test_a_schedule_follows_the_clock_except_in_a_recording(tmp_path, start_daemon):
    far_day = time.strftime("%a", time.localtime(time.time() + 3 * 86400))
    rules = f'rules=({{name="always"; during=["Mon-Sun"]}}, {{name="never"; during=["{far_day}"]}})'
    options = [*STATS_ONLY, *sets(rules)]
    video = write_y4m(tmp_path / "grey.y4m", 64, 48, 3 * [bytes([128]) * 64 * 48])

    def answers(report):
        return report["states"]["always"], report["states"]["never"]

    recorded = camstat("analyze", video, video, *options)
    assert {answers(report) for report in recorded.reports} == {(None, None)}
    assert recorded.stderr.count('the rule "never" is unknown') == 1

    with running(tmp_path, "snapshot") as camera:
        live = camstat("analyze", camera.url, *camera.login(), *options)
    assert {answers(report) for report in live.reports} == {(1, 0)}
    assert "is unknown" not in live.stderr

    daemon = start_daemon(video, *options)
    assert daemon.wait() == 0
    assert answers(daemon.summaries[-1]) == (1, 0)
