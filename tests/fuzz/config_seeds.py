"""Fills a folder with the example configurations, whole and in parts, and with overrides."""

import re
import sys
from pathlib import Path

OVERRIDES = ["edges.sigma=3", "zones[0].name=a", 'filters=({type="open"})', "source.path=-"]

folder = Path(sys.argv[1])
for example in (Path(__file__).parents[2] / "config").rglob("*.conf"):
    text = example.read_text()
    switched_on = re.sub(r"(?m)^( *)#(?=\w+ = | {4}|[)}])", r"\1", text)
    bare = re.sub(r" *#.*", "", switched_on)
    seeds = [text.encode(), bare.encode(), bare[:200].encode("utf-16")]
    seeds += [part.encode() for part in bare.split("\n\n")]
    seeds += [f"{bare}\0{override}".encode() for override in OVERRIDES]
    for number, seed in enumerate(seeds):
        (folder / f"{example.stem}-{number}").write_bytes(seed)
