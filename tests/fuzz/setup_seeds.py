"""Fills a folder with each of the page's operations, and with edits.conf whole and cut short."""

import json
import sys
from pathlib import Path

ZONE = {"name": "n", "polygon": [[0, 0], [1, 0], [1, 0.5]], "filters": [{"type": "gauss"}]}
RULE = {"name": "n", "value": "lines.l.in", "above": "zones.b.stats.mean", "totals": True}
OPERATIONS = [
    {"op": "add", "list": "rules", "item": RULE},
    {"op": "copy", "list": "zones", "name": "b", "item": ZONE},
    {"op": "change", "list": "zones", "name": "a", "seen": {"name": "a"}, "item": ZONE},
    {"op": "rename", "list": "rules", "name": "r", "to": "m"},
    {"op": "reverse", "list": "lines", "name": "l"},
    {"op": "deselect", "list": "zones", "name": "b", "from": "classifiers"},
    {"op": "delete", "list": "zones", "name": "a"},
]
FILE = """# What was made on camstat's page. Each save rewrites it.
version = 1;

zones = (
  { name = "a"; polygon = ((0, 0), (1, 0), (1, 1)); filters = ({ type = "gauss"; }); },
  { name = "fixed"; }
);
rules = (
  { name = "r"; value = "zones.a.stats.mean"; above = 0.5; }
);

# End of the page's edits.
"""

seeds = [json.dumps(OPERATIONS[i : i + count]) for i in range(len(OPERATIONS)) for count in (1, 2)]
for number, seed in enumerate([*seeds, FILE, FILE[:170], FILE[100:]]):
    (Path(sys.argv[1]) / f"seed-{number}").write_text(seed)
