"""A detector for tests. It finds two people abreast in whatever is bright, or has some fault.

usage: scripted_detector.py FAULT LOG    Each picture's header is added to the log.
"""

import json
import os
import sys
import time

fault, log = sys.argv[1:]
pictures = sys.stdin.buffer
BRIGHT = bytes(level > 200 for level in range(256))
NONSENSE = {
    "text": "Loading the model",
    "pixels": '[{"label": "person", "score": 0.9, "box": [10, 20, 30, 40]}]',
    "twice": "[]\n[]",
}

while pictures.readline():
    _, _, frame, width, height, _ = b"".join(pictures.readline() for _ in range(3)).split()
    columns, rows = int(width), int(height)
    bright = pictures.read(3 * columns * rows)[::3].translate(BRIGHT)
    with open(log, "a") as file:
        print(os.getpid(), int(frame), columns, rows, file=file)
    if fault == "exit":
        sys.exit(3)
    if fault == "hang":
        time.sleep(600)
    people = []
    if 1 in bright:
        (top, left), (bottom, right) = (
            divmod(at, columns) for at in (bright.find(1), bright.rfind(1))
        )
        middle = (top + bottom) / 2
        for upper, lower in ((top, middle), (middle, bottom)):
            box = [left / columns, upper / rows, (right + 1) / columns, lower / rows]
            people.append({"label": "person", "score": 0.9, "box": box})
    print(NONSENSE.get(fault, json.dumps(people)), flush=True)
