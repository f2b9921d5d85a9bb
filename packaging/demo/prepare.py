"""Sets the demo's camera up for the drawn street, as if it had been watching that for a week.

usage: prepare.py PROGRAM CONFIGURATION      The camera's state is under $STATE_DIRECTORY.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from staged_history import stage
from street import draw_frame, draw_street

# The seconds at which the street shows each class of the garage.
EXAMPLES = {"open": (13, 17, 21), "closed": (1, 5, 9)}
CROSSINGS_A_DAY = 1200


def main() -> None:
    program, configuration = sys.argv[1:]
    scratch = Path(os.environ["STATE_DIRECTORY"])
    camera = scratch / "demo"
    camera.mkdir()
    # What the page has drawn can be changed there, unlike what a configuration has.
    shutil.copy(Path(__file__).with_name("edits.conf"), camera)

    def camstat(command: str, *arguments: str | Path) -> None:
        call = [program, command, "-c", configuration, *arguments]
        done = subprocess.run(call, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)

    street = draw_street()
    for name, moments in EXAMPLES.items():
        pictures = [scratch / f"{seconds}.ppm" for seconds in moments]
        for seconds, picture in zip(moments, pictures, strict=True):
            draw_frame(street, seconds).save(picture)
        camstat("teach", "garage", name, *pictures)

    # A run on one picture makes the database.
    camstat("run", "--set", "mqtt.enabled=false", "--set", "http.enabled=false", pictures[0])
    stage(camera, days=8, crossings_a_day=CROSSINGS_A_DAY, line="pavement", has_rule=False)


if __name__ == "__main__":
    main()
