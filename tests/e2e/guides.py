"""Reads the commands and the page's words out of the guides."""

import re

from harness import ROOT

FOLDER = ROOT / "docs/guide"


def scripts(guide: str) -> list[str]:
    """The guide's blocks of shell commands, in their order."""
    return re.findall(r"(?ms)^```sh\n(.*?)^```", (FOLDER / f"{guide}.md").read_text())


def bold_words(guide: str) -> set[str]:
    """What the guide says to choose or to look for on the page."""
    found = re.findall(r"\*\*([^*]+)\*\*", (FOLDER / f"{guide}.md").read_text())
    return {" ".join(words.split()) for words in found}
