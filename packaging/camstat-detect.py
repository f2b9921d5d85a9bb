#!/usr/bin/python3
"""Finds people and vehicles for camstat, with a YOLO model on ONNX Runtime or LiteRT.

It reads pictures on stdin, and answers each with a line of JSON: see docs/reference/detector.md.
"""

import argparse
import importlib
import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, BinaryIO, NoReturn, Protocol

try:
    import numpy as np
    from numpy.typing import NDArray
except ImportError:
    sys.exit("camstat-detect: it needs NumPy; install python3-numpy")

Array = NDArray[Any]

COCO = """person bicycle car motorcycle airplane bus train truck boat traffic_light fire_hydrant
stop_sign parking_meter bench bird cat dog horse sheep cow elephant bear zebra giraffe backpack
umbrella handbag tie suitcase frisbee skis snowboard sports_ball kite baseball_bat baseball_glove
skateboard surfboard tennis_racket bottle wine_glass cup fork knife spoon bowl banana apple
sandwich orange broccoli carrot hot_dog pizza donut cake chair couch potted_plant bed dining_table
toilet tv laptop mouse remote keyboard cell_phone microwave oven toaster sink refrigerator book
clock vase scissors teddy_bear hair_drier toothbrush"""

LEAST_SCORE = 0.1  # camstat uses weak boxes to go on following what it has found
SAME_THING = 0.7  # the intersection over union from which the weaker of two boxes is dropped
MOST_BOXES = 256
PADDING = 114  # the grey level with which YOLO's models are trained
USUAL_SIDE = 640  # pixels, for a model that takes any size
LARGEST_SHARE = 4  # a model whose coordinates go beyond this gives them in pixels


def fail(message: str) -> NoReturn:
    sys.exit(f"camstat-detect: {message}")


def import_runtime(package: str, *modules: str) -> ModuleType:
    for module in modules:
        try:
            return importlib.import_module(module)
        except ImportError:
            continue
    fail(f"this model needs the Python package {package}; install it for {sys.executable}")


class Model(Protocol):
    shape: list[int]  # of its input

    def run(self, batch: Array) -> Array:
        """Takes levels in 0..1, and gives the first output."""


class OnnxModel:
    def __init__(self, path: Path, threads: int) -> None:
        runtime = import_runtime("onnxruntime", "onnxruntime")
        options = runtime.SessionOptions()
        options.intra_op_num_threads = threads
        # Threads that spin between pictures would take the cores that camstat needs.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        providers = runtime.get_available_providers()
        self.session = runtime.InferenceSession(str(path), options, providers=providers)
        self.input = self.session.get_inputs()[0]
        self.shape = [side if isinstance(side, int) else USUAL_SIDE for side in self.input.shape]

    def run(self, batch: Array) -> Array:
        if self.input.type == "tensor(float16)":
            batch = batch.astype(np.float16)
        return np.asarray(self.session.run(None, {self.input.name: batch})[0], np.float32)


class LiteModel:
    def __init__(self, path: Path, threads: int) -> None:
        modules = ("ai_edge_litert.interpreter", "tflite_runtime.interpreter")
        runtime = import_runtime("ai-edge-litert", *modules)
        self.interpreter = runtime.Interpreter(model_path=str(path), num_threads=threads)
        self.interpreter.allocate_tensors()
        self.input = self.interpreter.get_input_details()[0]
        self.output = self.interpreter.get_output_details()[0]
        self.shape = [int(side) for side in self.input["shape"]]

    def run(self, batch: Array) -> Array:
        scale, zero = self.input["quantization"]
        if scale:
            limits = np.iinfo(self.input["dtype"])
            batch = np.rint(batch / scale + zero).clip(limits.min, limits.max)
        self.interpreter.set_tensor(self.input["index"], batch.astype(self.input["dtype"]))
        self.interpreter.invoke()
        output = np.asarray(self.interpreter.get_tensor(self.output["index"]), np.float32)
        scale, zero = self.output["quantization"]
        if scale:
            output = (output - zero) * scale
        return output


def load_model(path: Path, threads: int) -> Model:
    if path.suffix.lower() not in (".onnx", ".tflite"):
        fail(f"{path} is no .onnx or .tflite file; export the model as one of those")
    if not os.access(path, os.R_OK):
        fail(f"cannot read {path}; give its full path, outside the home folders")
    if path.suffix.lower() == ".onnx":
        return OnnxModel(path, threads)
    return LiteModel(path, threads)


def read_pictures(stream: BinaryIO) -> Iterator[Array]:
    while magic := stream.readline():
        header = magic + b"".join(stream.readline() for _ in range(3))
        size = re.fullmatch(rb"P6\n#.*\n(\d+) (\d+)\n255\n", header)
        if not size:
            fail("that is not one of camstat's pictures; name this program in detector.command")
        width, height = int(size[1]), int(size[2])
        pixels = stream.read(3 * width * height)
        if len(pixels) < 3 * width * height:
            return
        yield np.frombuffer(pixels, np.uint8).reshape(height, width, 3)


def resize(picture: Array, length: int, axis: int) -> Array:
    """Along one axis, by linear interpolation."""
    last = picture.shape[axis] - 1
    if length == last + 1:
        return picture
    places = ((np.arange(length, dtype=np.float32) + 0.5) * (last + 1) / length - 0.5).clip(0, last)
    before = places.astype(int)
    weights = np.expand_dims(places % 1, (1 - axis, 2))
    after = np.minimum(before + 1, last)
    mixed: Array = picture.take(before, axis) * (1 - weights) + picture.take(after, axis) * weights
    return mixed


def letterbox(picture: Array, width: int, height: int) -> tuple[Array, Array]:
    """Fits the picture into the middle of a canvas. Also gives its left, top, width and height."""
    scale = min(width / picture.shape[1], height / picture.shape[0])
    rows, columns = (max(round(side * scale), 1) for side in picture.shape[:2])
    left, top = (width - columns) // 2, (height - rows) // 2
    canvas = np.full((height, width, 3), PADDING, np.float32)
    canvas[top : top + rows, left : left + columns] = resize(resize(picture, rows, 0), columns, 1)
    return canvas / 255, np.array([left, top, columns, rows])


def decode(output: Array, class_count: int) -> tuple[Array, Array, Array]:
    """Gives the corners, the score and the class of each box."""
    rows = np.atleast_2d(output.squeeze())
    if rows.ndim == 2 and rows.shape[1] == 6 and np.all(rows[:, 5] % 1 == 0):
        # YOLOv10 and YOLO26 have chosen their boxes, and give each its score and its class.
        return rows[:, :4], rows[:, 4], rows[:, 5].astype(int)
    if rows.ndim == 2 and len(rows) == 4 + class_count:
        # YOLOv8, v9 and 11 have a column for each box: its centre and size, and each class's score.
        rows = rows.T
        scores = rows[:, 4:]
    elif rows.ndim == 2 and rows.shape[1] == 5 + class_count:
        # YOLOv5 and v7 have a row for each, with the chance that it is anything at all.
        scores = rows[:, 5:] * rows[:, 4:5]
    else:
        fail(
            f"an output of {output.shape} is not YOLO's for {class_count} classes; "
            "if the model has other classes, name them with --labels"
        )
    centres, halves = rows[:, :2], rows[:, 2:4] / 2
    return np.hstack([centres - halves, centres + halves]), scores.max(1), scores.argmax(1)


def strongest(boxes: Array, scores: Array, classes: Array) -> Iterator[int]:
    """The best box of each thing."""
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(1)
    rest = np.flatnonzero((scores >= LEAST_SCORE) & (areas > 0) & np.isfinite(areas))
    rest = rest[np.argsort(-scores[rest])]
    for _ in range(MOST_BOXES):
        if len(rest) == 0:
            return
        best, rest = rest[0], rest[1:]
        yield best
        starts = np.maximum(boxes[rest, :2], boxes[best, :2])
        ends = np.minimum(boxes[rest, 2:], boxes[best, 2:])
        shared = (ends - starts).clip(0).prod(1)
        fits = shared / (areas[rest] + areas[best] - shared)
        rest = rest[(fits < SAME_THING) | (classes[rest] != classes[best])]


def detect(model: Model, picture: Array, labels: list[str]) -> list[dict[str, Any]]:
    channels_first = model.shape[1] == 3
    height, width = model.shape[2:] if channels_first else model.shape[1:3]
    canvas, place = letterbox(picture, width, height)
    if channels_first:
        canvas = canvas.transpose(2, 0, 1)
    boxes, scores, classes = decode(model.run(np.ascontiguousarray(canvas[None])), len(labels))
    if classes.max(initial=0) >= len(labels):
        fail(f"the model has more than {len(labels)} classes; name them with --labels")
    if boxes.max(initial=0) <= LARGEST_SHARE:
        boxes = boxes * (width, height, width, height)
    boxes = ((boxes - np.tile(place[:2], 2)) / np.tile(place[2:], 2)).clip(0, 1)
    return [
        {
            "label": labels[classes[index]],
            "score": round(min(float(scores[index]), 1), 3),
            "box": [round(float(edge), 4) for edge in boxes[index]],
        }
        for index in strongest(boxes, scores, classes)
    ]


def read_labels(path: Path | None) -> list[str]:
    if path is None:
        return [name.replace("_", " ") for name in COCO.split()]
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        fail(f"cannot read the labels: {error}")
    return [line.strip() for line in lines if line.strip()]


def main() -> None:
    parser = argparse.ArgumentParser(prog="camstat-detect", description=__doc__)
    parser.add_argument("model", type=Path, help="an .onnx or .tflite file")
    parser.add_argument("--labels", type=Path, help="its classes, one a line; by default COCO's")
    parser.add_argument("--threads", type=int, default=2, help="how many to compute on")
    arguments = parser.parse_args()
    # Whatever a runtime prints goes to the log, and not among the answers.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    labels = read_labels(arguments.labels)
    try:
        model = load_model(arguments.model, arguments.threads)
    except Exception as error:  # each runtime has exceptions of its own
        fail(f"cannot load {arguments.model}: {error}")
    for picture in read_pictures(sys.stdin.buffer):
        print(json.dumps(detect(model, picture, labels)), file=answers, flush=True)


if __name__ == "__main__":
    main()
