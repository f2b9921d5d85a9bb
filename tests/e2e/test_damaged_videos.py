"""A recording that is cut or damaged never passes as whole, and a whole one always does."""

import itertools
import random
import struct

import pytest
from cameras import ffmpeg
from harness import STATS_ONLY, analyze, camstat

FRAMES = 40
H264 = "-c:v libx264 -preset veryfast -g 10"
H265 = "-c:v libx265 -preset ultrafast -x265-params log-level=error:keyint=10:pools=none"
LONGER_AUDIO = "-f lavfi -i sine=duration=6"


def film(path, options):
    scene = f"testsrc2=size=160x120:rate=10:duration={FRAMES / 10}"
    ffmpeg("-f", "lavfi", "-i", scene, *options.split(), path)
    return path


@pytest.mark.parametrize(
    ("name", "options", "counted"),
    [
        ("a.mp4", f"{H265} -movflags faststart", True),
        ("a.mkv", f"{LONGER_AUDIO} {H264}", True),
        ("a.webm", "-c:v libvpx-vp9 -g 10 -deadline realtime -cpu-used 8", True),
        ("a.flv", H264, True),
        ("a.avi", "-c:v mjpeg -huffman default", True),
        ("fragments.mp4", f"{H264} -movflags frag_keyframe+empty_moov", False),
        ("a.ts", H264, False),
        ("a.h265", H265, False),
    ],
)
def test_cuts_and_holes_are_found(tmp_path, name, options, counted):
    clip = film(tmp_path / name, options)
    whole = [report["stats"] for report in analyze(clip, *STATS_ONLY)]
    assert len(whole) == FRAMES
    data, chance = clip.read_bytes(), random.Random(name)
    for zeros in (0, 0, 1024, 8192):
        at = chance.randrange(len(data) // 5, len(data) // 2) | 1
        clip.write_bytes(data[:at] + (bytes(zeros) + data[at + zeros :] if zeros else b""))
        result = camstat("analyze", clip, *STATS_ONLY, expect=65)
        assert all(report["stats"] in whole for report in result.reports), (at, zeros)
        if counted and len(result.reports) < FRAMES:
            assert f"dropped {FRAMES - len(result.reports)} of {FRAMES} " in result.stderr
            assert all(report["stats"] == whole[report["frame"]] for report in result.reports)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.flv", "a.ts", "a.avi"])
def test_whole_files_are_not_called_damaged(tmp_path, name):
    gaps = "-vf select=not(between(n\\,12\\,23)) -fps_mode passthrough"
    clip = film(tmp_path / name, f"{LONGER_AUDIO} {H264} -x264-params open-gop=1 {gaps}")
    result = camstat("analyze", clip, *STATS_ONLY)
    assert (len(result.reports), result.stderr) == (FRAMES - 12, "")


def test_frames_that_an_edit_list_hides_are_not_lost(tmp_path):
    ffmpeg("-ss", "1.5", "-i", film(tmp_path / "a.mp4", H264), "-c", "copy", tmp_path / "b.mp4")
    assert len(analyze(tmp_path / "b.mp4", *STATS_ONLY)) == FRAMES - 15


@pytest.mark.parametrize("name", ["a.mkv", "a.ts", "a.h264"])
def test_a_join_is_no_damage(tmp_path, name):
    clip = film(tmp_path / name, H264)
    clip.write_bytes(clip.read_bytes() * 2)
    assert len(analyze(clip, *STATS_ONLY)) == 2 * FRAMES


def test_a_join_to_a_later_recording_is_no_damage(tmp_path):
    first = film(tmp_path / "a.ts", H264).read_bytes()
    later = film(tmp_path / "b.ts", f"{H264} -output_ts_offset 20").read_bytes()
    clip = tmp_path / "joined.ts"
    clip.write_bytes(first + later)
    times = [report["time"] for report in analyze(clip, *STATS_ONLY)]
    assert len(times) == 2 * FRAMES and times == sorted(set(times))

    # Whole packets are missing, up to the tables before a key frame, so that it looks like a join.
    packets = [first[at : at + 188] for at in range(0, len(first), 188)]
    keys = [i for i, packet in enumerate(packets) if packet[1:3] == b"A\0" and packet[5] & 0x40]
    clip.write_bytes(b"".join(packets[: keys[2] - 7] + packets[keys[2] - 2 :]) + later)
    camstat("analyze", clip, *STATS_ONLY, expect=65)


@pytest.mark.parametrize("offsets", [(100, 0), (95441,)], ids=["earlier", "wrapping"])
def test_stamps_that_fall_far_back_make_no_gap(tmp_path, offsets):
    """MPEG's stamps wrap round after 95443.7 s, and FFmpeg's muxer starts them at 1.4."""
    parts = [film(tmp_path / f"{at}.ts", f"{H264} -output_ts_offset {at}") for at in offsets]
    (clip := tmp_path / "whole.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    times = [report["time"] for report in analyze(clip, *STATS_ONLY)]
    steps = [later - earlier for earlier, later in itertools.pairwise(times)]
    assert steps == pytest.approx([steps[0]] * (len(parts) * FRAMES - 1), abs=0.01)


def test_a_packet_with_only_a_note_is_no_damage(tmp_path):
    data = film(tmp_path / "a.flv", H264).read_bytes()
    at = 13
    for _ in range(5):
        at += 11 + int.from_bytes(data[at + 1 : at + 4]) + 4
    note = b"\6\5\x11" + b"n" * 17 + b"\x80"
    body = b"\x27\1\0\0\0" + struct.pack(">I", len(note)) + note
    tag = b"\x09" + len(body).to_bytes(3) + data[at + 4 : at + 11] + body
    (tmp_path / "b.flv").write_bytes(data[:at] + tag + len(tag).to_bytes(4) + data[at:])
    assert len(analyze(tmp_path / "b.flv", *STATS_ONLY)) == FRAMES


def test_an_mp4_with_no_index_is_called_unfinished(tmp_path):
    clip = film(tmp_path / "a.mp4", H264)
    clip.write_bytes(clip.read_bytes()[:9000])
    said = camstat("analyze", clip, *STATS_ONLY, expect=65).stderr
    assert "never finished" in said and "source.format" not in said
