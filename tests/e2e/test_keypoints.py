"""Keypoints on photographs, against Lowe's own program and OpenCV's SIFT."""

import cv2
import numpy as np
import pytest
from harness import DATA, analyze, camstat, sets
from keypoint_matching import (
    MATCHED_PHOTOGRAPHS,
    PHOTOGRAPHS,
    correct_matches,
    opencv,
    photograph,
    reported,
    warps,
)
from scipy.spatial import cKDTree


def only_keypoints(*settings):
    others = (f"{name}.enabled=false" for name in ("stats", "entropy", "edges", "blobs", "health"))
    return sets(*others, "keypoints.enabled=true", *(f"keypoints.{text}" for text in settings))


def ours(folder, pictures, *settings):
    """For each picture, rows of x, y, size and angle, and the descriptors."""
    paths = [folder / f"{index}.pgm" for index in range(len(pictures))]
    for path, picture in zip(paths, pictures, strict=True):
        cv2.imwrite(str(path), picture)
    reports = analyze("--points", *only_keypoints("descriptors=true", *settings), *paths)
    return [reported(report) for report in reports]


@pytest.mark.outside_data
def test_finds_the_keypoints_of_lowes_program(tmp_path):
    rows = np.array((DATA / "sift/box.sift").read_text().split()[2:], float).reshape(638, 132)
    picture = cv2.imread(str(DATA / "sift/box.pgm"), cv2.IMREAD_GRAYSCALE)
    [(places, _)] = ours(tmp_path, [picture], "upscale=true")
    distances, _ = cKDTree(places[:, :2]).query(rows[:, [1, 0]])
    assert np.mean(distances <= 1) >= 0.9
    assert len(places) == pytest.approx(len(rows), rel=0.05)


@pytest.mark.parametrize("name", MATCHED_PHOTOGRAPHS)
def test_matches_warped_photographs_as_well_as_opencv(tmp_path, name):
    picture = photograph(name)
    size = picture.shape[::-1]
    cases = warps(*size)
    warped = [cv2.warpPerspective(picture, warp, size) for warp in cases.values()]
    our_first, *our_rest = ours(tmp_path, [picture, *warped], "upscale=true")
    their_first = opencv(picture)
    for (case, warp), after, our_after in zip(cases.items(), warped, our_rest, strict=True):
        theirs = correct_matches(their_first, opencv(after), warp)
        assert theirs > 50, case
        assert correct_matches(our_first, our_after, warp) >= 0.95 * theirs, case


def test_settings_angles_and_descriptors_mean_what_they_do_in_opencv(tmp_path):
    picture = photograph("astronaut.png")
    settings = ("upscale=true", "layers=4", "sigma=2", "contrast=0.07", "edge_ratio=6")
    [(places, descriptors)] = ours(tmp_path, [picture], *settings)
    their_places, their_descriptors = opencv(
        picture, nOctaveLayers=4, sigma=2, contrastThreshold=0.07, edgeThreshold=6
    )
    assert len(places) == pytest.approx(len(their_places), rel=0.2)

    _, nearest = cKDTree(descriptors).query(their_descriptors)
    error = np.abs(places[nearest] - their_places)
    turn = np.minimum(error[:, 3], 360 - error[:, 3])
    alike = (error[:, :2].max(axis=1) < 1) & (error[:, 2] < 0.1 * their_places[:, 2]) & (turn < 5)
    assert np.mean(alike) > 0.8
    assert np.linalg.norm(descriptors, axis=1) == pytest.approx(512, abs=3)


def test_a_photograph_has_no_duplicates_and_a_full_list_is_the_start_of_a_long_one(tmp_path):
    picture = photograph("grass.png")
    (places, descriptors), again = ours(tmp_path, [picture, picture])
    assert len(np.unique(places, axis=0)) == len(places) > 1000
    assert np.array_equal(places, again[0])
    assert np.array_equal(descriptors, again[1])

    [(kept, _)] = ours(tmp_path, [picture], "capacity=300")
    assert np.array_equal(kept, places[:300])


def test_check_refuses_a_blur_past_the_limit_with_its_line(tmp_path):
    config = tmp_path / "camstat.conf"
    config.write_text("keypoints = { enabled = true; layers = 1;\n  sigma = 4; };\n")
    message = camstat("check", "-c", config, expect=78).stderr
    assert "camstat.conf:2" in message
    assert "lower sigma or raise layers" in message


def test_tile_kernels_write_no_descriptor_but_their_own():
    """PoCL gives its threads runs of up to 512 work-groups, so a stray write shows past those."""
    arguments = ["--points", *only_keypoints("descriptors=true"), PHOTOGRAPHS / "gravel.png"]
    strip, tile = (
        analyze(*arguments, *sets(f"opencl.kernels={family}"))[0]["keypoints"]["points"]
        for family in ("strip", "tile")
    )
    assert len(strip) == len(tile) > 1536
    assert [index for index, point in enumerate(tile) if point != strip[index]] == []
