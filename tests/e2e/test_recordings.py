"""`camstat analyze` on a folder of recordings: their order, joining them, CSV and video."""

import csv

import cv2
import numpy as np
import pytest
from harness import STATS_ONLY, analyze, camstat, sets, write_pgm, write_y4m
from motion_stage import DOOR, HEIGHT, LEARNING_FRAMES, MOTION_ONLY, WIDTH, frames
from painter import walk

LIT = 'rules=({name="lit"; value="stats.mean"; above=0.5; needs_light=false; totals=true})'


def flat(level):
    return bytes([level]) * (32 * 16)


def rows(*arguments):
    return list(csv.reader(camstat("analyze", *arguments).stdout.splitlines()))


def test_a_folder_gives_its_pictures_and_videos_in_natural_order(tmp_path):
    names = ["day2/9.pgm", "day2/10.PGM", "day10/1.pgm"]
    for name in [*names, ".thumbnails/1.pgm", "day2/._9.pgm", "day2/index.txt"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        write_pgm(tmp_path / name, 32, 16, flat(9))
    (tmp_path / "day2/loop").symlink_to(tmp_path)
    result = camstat("analyze", *STATS_ONLY, f"{tmp_path}/")
    assert [report["input"] for report in result.reports] == [f"{tmp_path}/{n}" for n in names]
    assert "index.txt" in result.stderr

    (tmp_path / "empty").mkdir()
    assert "has no file" in camstat("analyze", tmp_path / "empty", expect=66).stderr


@pytest.mark.parametrize("length", [13, 1])
def test_joined_parts_give_the_reports_of_the_whole_recording(tmp_path, length):
    """The first walker is there from the start, and crosses while the background is learned."""
    acts = walk((0, 30, 60), (3, 170, 60)), walk((3, 170, 40), (5, -10, 80), level=15)
    pictures = list(frames(6, *acts))[LEARNING_FRAMES:]
    whole = write_y4m(tmp_path / "whole.y4m", WIDTH, HEIGHT, pictures, fps=10)
    (tmp_path / "parts").mkdir()
    for start in range(0, len(pictures), length):
        part = pictures[start : start + length]
        write_y4m(tmp_path / f"parts/{start}.y4m", WIDTH, HEIGHT, part, fps=10)
    settings = [*MOTION_ONLY, *sets(DOOR)]

    joined = analyze(*settings, "--join", tmp_path / "parts")
    assert joined[13]["input"].endswith("/13.y4m")
    assert joined[-1]["lines"]["door"] == {"in": 1, "out": 1}
    for part, one in zip(joined, analyze(*settings, whole), strict=True):
        assert {**part, "input": None} == {**one, "input": None}
    assert "--join" in camstat("analyze", *settings, tmp_path / "parts").stderr


def test_csv_has_a_row_for_each_frame_or_span(tmp_path):
    levels = [0, 0, 255, 255, 255, 255, 0, 255, 51]
    write_y4m(tmp_path / '=a,"b".y4m', 32, 16, map(flat, levels), fps=4)
    settings = [*STATS_ONLY, *sets(LIT), '=a,"b".y4m']

    def column(name, *options):
        header, *body = csv.reader(
            camstat("analyze", *settings, *options, cwd=tmp_path).stdout.splitlines()
        )
        assert header[0] == "time"
        return [row[header.index(name)] for row in body]

    assert column("states.lit", "--csv") == list("001111010")
    assert column("input", "--by", "9") == ['\'=a,"b".y4m']
    assert column("time", "--by", "1") == ["0", "1", "2"]
    assert column("states.lit", "--by", "1") == ["0.5", "0.75", "0"]
    assert column("totals.lit.count", "--by", "1") == ["1", "1", "0"]
    assert list(map(float, column("stats.mean", "--by", "1"))) == pytest.approx([0.5, 0.75, 0.2])
    # Each input starts afresh, and a state's seconds are shared out where a span ends.
    twice = column("states.lit", "--by", "0.6", settings[-1])
    assert twice == ["0.1", "0.6", "0.35", "0.2"] * 2


def test_an_unknown_value_is_an_empty_cell(tmp_path):
    clip = write_y4m(tmp_path / "clip.y4m", 32, 16, [flat(51)] * 2)
    header, *body = rows(*STATS_ONLY, *sets("stats.every=2"), "--csv", clip)
    assert [row[header.index("stats.mean")] for row in body] == ["0.2", ""]


def read_video(path):
    video = cv2.VideoCapture(str(path))
    pictures = []
    while (picture := video.read()[1]) is not None:
        pictures.append(picture.astype(int))
    return pictures, video.get(cv2.CAP_PROP_FPS)


def test_an_annotated_video_has_every_frame_with_its_movers_and_counts(tmp_path):
    pictures = list(frames(3, walk((0, -10, 60), (2, 170, 60))))
    clip = write_y4m(tmp_path / "clip.y4m", WIDTH, HEIGHT, pictures, fps=10)
    settings = [*MOTION_ONLY, *sets(DOOR)]
    result = camstat("analyze", *settings, "--annotate", "a:b.mp4", clip, clip, cwd=tmp_path)
    assert result.reports == analyze(*settings, clip, clip)

    drawn, fps = read_video(tmp_path / "a:b.mp4")
    assert (len(drawn), fps) == (2 * len(pictures), pytest.approx(10))
    coloured = [np.ptp(picture, axis=2) > 40 for picture in drawn]
    assert coloured[0].sum() > HEIGHT / 2, "the line"
    assert (coloured[LEARNING_FRAMES + 15] & ~coloured[0]).sum() > 40, "the mover"
    assert abs(drawn[-1] - drawn[LEARNING_FRAMES])[-HEIGHT // 4 :].max() > 100, "the count"


def test_an_annotated_video_keeps_the_colours_of_pictures_of_any_size(tmp_path):
    cv2.imwrite(str(tmp_path / "1.png"), np.full((71, 97, 3), (200, 30, 30), np.uint8))
    cv2.imwrite(str(tmp_path / "2.png"), np.full((48, 64, 3), (30, 30, 200), np.uint8))
    analyze(*STATS_ONLY, "--annotate", tmp_path / "out.mkv", *sorted(tmp_path.glob("*.png")))
    first, second = read_video(tmp_path / "out.mkv")[0]
    assert first[20, 20] == pytest.approx([200, 30, 30], abs=8)
    assert second[20, 20] == pytest.approx([30, 30, 200], abs=8)


def test_an_annotation_that_cannot_be_written_is_refused(tmp_path):
    clip = write_y4m(tmp_path / "clip.y4m", 32, 16, [flat(51)] * 2)

    def refusal(name, code):
        options = [*STATS_ONLY, "--annotate", tmp_path / name, clip]
        return camstat("analyze", *options, expect=code).stderr

    assert "in .jpg or .mp4" in refusal("out.png", 64)
    assert "try .mp4" in refusal("out.dav", 73)
    (tmp_path / "full.mkv").symlink_to("/dev/full")
    assert "No space left" in refusal("full.mkv", 73)
