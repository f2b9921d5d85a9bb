"""A detector that gives the boxes which a model found earlier in the nearest frame of the clip.

usage: recorded_detector.py CLIP.json.xz
"""

import json
import lzma
import sys

FURTHEST_FRAME = 3  # from the one that is asked for


def main() -> None:
    with lzma.open(sys.argv[1]) as file:
        recorded = json.load(file)
    offsets = sorted(range(-FURTHEST_FRAME, FURTHEST_FRAME + 1), key=abs)
    pictures = sys.stdin.buffer
    while pictures.readline():
        _, _, frame, width, height, _ = b"".join(pictures.readline() for _ in range(3)).split()
        pictures.read(3 * int(width) * int(height))
        near = (str(int(frame) + offset) for offset in offsets)
        rows: list[list[object]] = next(
            (recorded[number] for number in near if number in recorded), []
        )
        found = [{"label": row[0], "score": row[1], "box": row[2:]} for row in rows]
        print(json.dumps(found), flush=True)


if __name__ == "__main__":
    main()
