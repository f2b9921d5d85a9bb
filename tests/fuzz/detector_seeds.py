"""Writes a detector's answers into a folder: a cyclist who passes a car, and a crowd."""

import json
import sys
from pathlib import Path


def found(label: str, score: float, left: float, top: float) -> dict[str, object]:
    box = [round(edge, 3) for edge in (left, top, left + 0.1, top + 0.2)]
    return {"label": label, "score": score, "box": box}


def street(step: int) -> list[dict[str, object]]:
    return [
        found("person", 0.9, step / 30, 0.3),
        found("bicycle", 0.4, step / 30, 0.4),
        found("car", 0.2 + step / 10, 0.2, 0.5),
        found("teddy bear", 1, -0.05, 0.9),
    ]


folder = Path(sys.argv[1])
(folder / "street").write_text("".join(json.dumps(street(step)) + "\n" for step in range(5)))
crowd = [found("person", 0.3 + n / 500, n % 30 / 30, n // 30 / 10) for n in range(300)]
(folder / "crowd").write_text(json.dumps(crowd))
