"""Spots, regions and keypoints beside OpenCV's nearest equivalents."""

import math
from typing import Any

import cv2
import numpy as np
from footage import SCENES, Footage
from opencv import call_ms, grey_frames
from program import NOTHING, Camstat
from tables import row, table
from timing import Bench

SMALLEST, LARGEST = 4, 40  # the default diameters
CONTRAST = 20
OBJECTS = f"enabled=true; min_diameter={SMALLEST}; max_diameter={LARGEST}"


def blob_detector() -> Any:
    settings = cv2.SimpleBlobDetector_Params()
    settings.blobColor = 255
    settings.minArea, settings.maxArea = (math.pi * d * d / 4 for d in (SMALLEST, LARGEST))
    return cv2.SimpleBlobDetector_create(settings)


def top_hat_components(frame: Any) -> Any:
    raised = cv2.morphologyEx(frame, cv2.MORPH_TOPHAT, np.ones((LARGEST + 1,) * 2, np.uint8))
    _, mask = cv2.threshold(raised, CONTRAST, 255, cv2.THRESH_BINARY, dst=raised)
    return cv2.connectedComponentsWithStats(mask)


def run(bench: Bench, camstat: Camstat, footage: Footage) -> None:
    jobs = (
        ("spots", "SimpleBlobDetector", f"objects={{{OBJECTS}}}", blob_detector().detect, SCENES),
        (
            "regions",
            "top-hat and components",
            f'objects={{{OBJECTS}; method="regions"}}',
            top_hat_components,
            SCENES,
        ),
        (
            "keypoints, upscaled",
            "SIFT's detector",
            "keypoints={enabled=true; upscale=true}",
            cv2.SIFT_create().detect,
            ("tiled street",),
        ),
    )
    title = "Objects and keypoints alone, at 1080p on one core"
    table(title, "", "scene", "camstat ms", "OpenCV's", "ms", "ratio")
    for name, peer, setting, theirs, scenes in jobs:
        for scene in scenes:
            timer = camstat.analyze_ms(footage.clip(scene), *NOTHING, setting)
            ours, opencv = bench.in_turns(
                timer, call_ms(bench, theirs, grey_frames(footage, scene))
            )
            row(name, scene, ours, peer, opencv, opencv / ours)
