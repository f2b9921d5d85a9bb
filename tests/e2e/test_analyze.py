"""`camstat analyze`: inputs, reports and pictures."""

import contextlib
import os
import pty
import random
import select
import subprocess

import pytest
from harness import (
    CAMSTAT,
    PATIENCE,
    STATS_ONLY,
    camstat,
    parse_json,
    sets,
    write_pgm,
    write_y4m,
    y4m_header,
)
from PIL import Image


def flat(level, width=32, height=16):
    return bytes([level]) * (width * height)


def test_each_input_starts_afresh_and_a_bad_one_spoils_only_itself(tmp_path):
    clip = write_y4m(tmp_path / 'a "clip".y4m', 32, 16, map(flat, (0, 51, 102)), fps=10)
    other_size = write_pgm(tmp_path / "other.pgm", 17, 19, flat(255, 17, 19))
    junk = tmp_path / "junk.png"
    junk.write_text("not a picture")
    inputs = [clip, tmp_path / "absent.pgm", clip, junk, other_size]
    result = camstat("analyze", *STATS_ONLY, *inputs, expect=66)

    seen = [(r["input"], r["frame"], r["time"], r["stats"]["mean"]) for r in result.reports]
    of_clip = [(str(clip), n, n / 10, pytest.approx(n / 5)) for n in range(3)]
    assert seen == [*of_clip, *of_clip, (str(other_size), 0, 0, 1)]
    assert result.reports[-1]["width"] == 17
    assert "absent.pgm" in result.stderr and "junk.png" in result.stderr


def test_a_corrupt_frame_is_dropped_and_counted(tmp_path):
    clip = write_y4m(tmp_path / "cut.y4m", 32, 16, [flat(9)] * 3)
    clip.write_bytes(clip.read_bytes()[:-5])
    result = camstat("analyze", *STATS_ONLY, clip, expect=65)
    assert [report["frame"] for report in result.reports] == [0, 1]
    assert "1 of 3 frames" in result.stderr


def test_an_idle_pipe_holds_back_no_report():
    command = [CAMSTAT, "analyze", *STATS_ONLY, "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as run:
        # Each write ends in the middle of the next frame.
        run.stdin.write(y4m_header(32, 16) + b"FRAME\n" + flat(0)[:100])
        for level in (0, 51, 102):
            following = b"FRAME\n" + flat(level + 51)[:100] if level < 102 else b""
            run.stdin.write(flat(level)[100:] + following)
            assert select.select([run.stdout], [], [], PATIENCE)[0]
            stats = parse_json(run.stdout.readline())["stats"]
            assert stats["min"] == stats["max"] == pytest.approx(level / 255)
    assert run.returncode == 0


def test_the_pictures_and_points_are_of_the_last_frame(tmp_path):
    pixels = random.Random(1).randbytes(12 * 9)
    scene = Image.frombytes("L", (12, 9), pixels).resize((97, 71), Image.NEAREST).tobytes()
    clip = write_y4m(tmp_path / "clip.y4m", 97, 71, [flat(0, 97, 71), scene])
    plane, edges, annotated = (tmp_path / name for name in ("plane.pgm", "edges.pgm", "a.jpg"))
    flags = ["--points", "--plane", plane, "--edges", edges, "--annotate", annotated]
    report = camstat("analyze", clip, *flags).reports[-1]

    assert Image.open(plane).tobytes() == scene
    assert Image.open(edges).tobytes().count(255) == report["edges"]["count"] > 0
    assert Image.open(annotated).size == (97, 71)
    assert len(report["blobs"]["points"]) == report["blobs"]["count"] > 0


def test_a_picture_never_overwrites_an_input(tmp_path):
    picture = write_pgm(tmp_path / "in.pgm", 32, 16, flat(7))
    (tmp_path / "link.pgm").symlink_to(picture)
    result = camstat("analyze", picture, "--edges", tmp_path / "link.pgm", expect=64)
    assert "is an input" in result.stderr


@pytest.mark.no_sanitizer("glibc leaks its copy of LOCPATH")
def test_a_black_frame_and_an_empty_zone_give_strict_json_in_a_comma_locale(tmp_path):
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de"], check=True)
    env = {"LOCPATH": str(tmp_path), "LC_ALL": "de"}
    assert subprocess.check_output(["/usr/bin/printf", "%.1f", "1"], env=env) == b"1,0"

    clip = write_y4m(tmp_path / "black.y4m", 32, 16, [flat(0)] * 2, fps=2)
    speck = 'zones=({name="speck"; polygon=((0, 0), (0.001, 0), (0, 0.001));})'
    report = camstat("analyze", clip, *STATS_ONLY, *sets(speck), env=env).reports[-1]
    assert report["time"] == 0.5
    assert report["stats"]["std"] == 0
    assert report["zones"]["speck"]["stats"]["mean"] is None


def test_progress_shows_on_a_terminal_and_a_full_disk_is_an_error(tmp_path):
    clip = write_y4m(tmp_path / "clip.y4m", 32, 16, [flat(0)] * 4)
    screen, terminal = pty.openpty()
    with open("/dev/full", "wb") as full:
        done = subprocess.run([CAMSTAT, "analyze", *STATS_ONLY, clip], stdout=full, stderr=terminal)
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError):
        while part := os.read(screen, 4096):
            shown += part
    os.close(screen)
    assert b"frame 1 of 4" in shown
    assert b"No space left" in shown
    assert done.returncode == 74
