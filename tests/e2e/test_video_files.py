"""Video files, against the same frames as Y4M."""

import shutil
import struct
import subprocess

import pytest
from cameras import ffmpeg
from harness import CAMSTAT, STATS_ONLY, analyze, camstat, sets, strace
from PIL import Image


def film(path, *options, size="160x120", frames=12):
    scene = f"testsrc2=size={size}:rate=30"
    ffmpeg("-f", "lavfi", "-i", scene, "-frames:v", str(frames), *options, path)
    return path


def numbers(reports):
    return [{**report, "input": None} for report in reports]


def assert_as_y4m(clip, *arguments):
    ffmpeg("-i", clip, "-strict", "-1", clip.with_suffix(".y4m"))
    expected = numbers(analyze(clip.with_suffix(".y4m"), *arguments))
    assert len(expected) > 1
    assert numbers(analyze(clip, *arguments)) == expected


@pytest.mark.parametrize(
    ("name", "options", "channel"),
    [
        ("a.mp4", "-c:v libx264 -pix_fmt yuv420p", "luma"),
        ("a.mkv", "-c:v libx265 -x265-params log-level=error -pix_fmt yuv420p10le", "luma"),
        ("a.ts", "-c:v libx264 -pix_fmt yuvj420p", "red"),
        ("a.avi", "-c:v mjpeg -pix_fmt yuvj422p", "red"),
    ],
)
def test_a_video_gives_the_numbers_of_its_frames(tmp_path, name, options, channel):
    assert_as_y4m(film(tmp_path / name, *options.split()), *STATS_ONLY, *sets(f"channel={channel}"))


def test_frames_that_are_larger_than_the_pipe_come_whole(tmp_path):
    clip = film(tmp_path / "a.mp4", "-preset", "ultrafast", size="1400x900")
    assert_as_y4m(clip, *STATS_ONLY)


@pytest.mark.no_sanitizer("both trace the process")
def test_large_frames_come_where_vmsplice_is_forbidden(tmp_path):
    clip = film(tmp_path / "a.mp4", "-preset", "ultrafast", size="1400x900", frames=3)
    forbid = strace(tmp_path / "calls", "-e", "trace=vmsplice", "-e", "inject=vmsplice:error=EPERM")
    done = subprocess.run([*forbid, CAMSTAT, "analyze", clip, *STATS_ONLY], capture_output=True)
    assert done.stdout.decode() == camstat("analyze", clip, *STATS_ONLY).stdout
    assert "EPERM" in (tmp_path / "calls").read_text()


def test_hardware_decoding_gives_the_same_numbers_or_falls_back(tmp_path):
    clip = film(tmp_path / "a.mp4")
    result = camstat("analyze", clip, *STATS_ONLY, *sets("source.decoder=hardware"))
    assert result.reports == analyze(clip, *STATS_ONLY)
    assert "decoded in hardware" in result.stderr or "decoded in software" in result.stderr


@pytest.mark.parametrize("name", ["a.tiff", "a.webp"])
def test_a_photograph_is_turned_as_it_states(tmp_path, name):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("L", (48, 64)).save(tmp_path / name, exif=exif)
    assert [report["width"] for report in analyze(tmp_path / name, *STATS_ONLY)] == [64]


def box(kind, *parts):
    return struct.pack(">I", 8 + sum(map(len, parts))) + kind + b"".join(parts)


def tiled_heic(tmp_path):
    """Two tiles of 64 x 64, side by side. They are items 2 and 3, and their grid is item 1."""
    options = ["-c:v", "libx265", "-x265-params", "log-level=error:info=0"]
    clip = film(tmp_path / "tile.mp4", *options, size="64x64", frames=1).read_bytes()

    def copied(kind):
        at = clip.index(kind) - 4
        return clip[at : at + int.from_bytes(clip[at : at + 4])]

    tile, grid = copied(b"mdat")[8:], struct.pack(">4B2H", 0, 0, 0, 1, 128, 64)
    start = box(b"ftyp", b"heic\0\0\0\0mif1heic")
    items = [(1, b"grid", 0, len(grid)), *((n, b"hvc1", len(grid), len(tile)) for n in (2, 3))]
    places = [struct.pack(">3H2I", n, 0, 1, len(start) + 8 + at, size) for n, _, at, size in items]
    kinds = [box(b"infe", struct.pack(">B3x2H4sx", 2, n, 0, kind)) for n, kind, _, _ in items]
    sizes = [box(b"ispe", struct.pack(">4x2I", width, 64)) for width in (128, 64)]
    uses = struct.pack(">4xIH2BH3BH3B", 3, 1, 1, 1, 2, 2, 2, 0x83, 3, 2, 2, 0x83)
    meta = [
        box(b"hdlr", bytes(8), b"pict", bytes(13)),
        box(b"pitm", struct.pack(">4xH", 1)),
        box(b"iloc", struct.pack(">4x2BH", 0x44, 0, 3), *places),
        box(b"iinf", struct.pack(">4xH", 3), *kinds),
        box(b"iref", bytes(4), box(b"dimg", struct.pack(">4H", 1, 2, 2, 3))),
        box(b"iprp", box(b"ipco", *sizes, copied(b"hvcC")), box(b"ipma", uses)),
    ]
    return start + box(b"mdat", grid, tile) + box(b"meta", bytes(4), *meta)


def test_one_tile_does_not_pass_for_a_photograph(tmp_path):
    (tmp_path / "a.heic").write_bytes(tiled_heic(tmp_path))
    result = camstat("analyze", tmp_path / "a.heic", *STATS_ONLY, expect=65)
    assert not result.reports and "convert it" in result.stderr


def test_frames_keep_their_own_times(tmp_path):
    clip = film(tmp_path / "a.mp4", "-vf", "setpts=PTS+gte(N\\,6)*2/TB", "-vsync", "passthrough")
    times = [report["time"] for report in analyze(clip, *STATS_ONLY)]
    assert times == pytest.approx([n / 30 + 2 * (n >= 6) for n in range(12)], abs=1e-3)


def test_bt709_is_believed_or_can_be_set(tmp_path):
    clip, red = tmp_path / "a.mp4", [*STATS_ONLY, *sets("channel=red")]
    matrix = ["-vf", "scale=out_color_matrix=bt709", "-colorspace", "bt709", "-pix_fmt", "yuv420p"]
    ffmpeg(
        "-f", "lavfi", "-i", "color=0xc81e1e:64x48:d=0.04,format=rgb24", *matrix, "-qp", "0", clip
    )
    ffmpeg("-i", clip, tmp_path / "a.y4m")
    tagged, untagged = analyze(clip, tmp_path / "a.y4m", *red)
    (told,) = analyze(tmp_path / "a.y4m", *red, *sets("source.matrix=bt709"))
    levels = [255 * report["stats"]["mean"] for report in (tagged, untagged, told)]
    assert levels == pytest.approx([200, 185, 200], abs=2)


def test_damage_costs_the_frames_up_to_the_next_key_frame(tmp_path):
    clip = film(tmp_path / "a.mp4", "-g", "10", "-bf", "0", "-qp", "10", frames=40)
    whole = analyze(clip, *STATS_ONLY)
    data = bytearray(clip.read_bytes())
    middle = len(data) * 2 // 5
    data[middle : middle + 3000] = bytes(3000)
    clip.write_bytes(data)
    result = camstat("analyze", clip, *STATS_ONLY, expect=65)
    assert 30 <= len(result.reports) < 40
    assert result.reports[-10:] == whole[-10:]
    assert all(report == whole[report["frame"]] for report in result.reports)


def test_a_video_is_played_in_a_loop(tmp_path, start_daemon):
    settings = sets("source.loop=true", "mqtt.interval=0.1")
    daemon = start_daemon(film(tmp_path / "a.mp4", frames=4), *STATS_ONLY, *settings)
    daemon.wait_for(lambda: sum(each["frames"] for each in daemon.summaries) > 8, "two loops")


def test_a_text_is_no_video_and_a_playlist_opens_no_file(tmp_path):
    film(tmp_path / "a.ts")
    (tmp_path / "notes.txt").write_text("Some notes.\n" * 500)
    (tmp_path / "list").write_text("ffconcat version 1.0\nfile a.ts\n")
    for name in ("notes.txt", "list"):
        said = camstat("analyze", name, *STATS_ONLY, cwd=tmp_path, expect=65).stderr
        assert "or video that FFmpeg can read" in said


def test_without_ffmpeg_the_package_is_named(tmp_path):
    clip = film(tmp_path / "a.mp4")
    needs = subprocess.check_output(["objdump", "-p", f"{CAMSTAT}-video"], text=True).split()
    (tmp_path / next(word for word in needs if word.startswith("libavformat"))).touch()
    unloadable = {"LD_LIBRARY_PATH": str(tmp_path)}
    assert "package ffmpeg" in camstat("analyze", clip, env=unloadable, expect=69).stderr
    alone = subprocess.run([shutil.copy(CAMSTAT, tmp_path), "analyze", clip], capture_output=True)
    assert (alone.returncode, b"libavformat-dev" in alone.stderr) == (69, True)
