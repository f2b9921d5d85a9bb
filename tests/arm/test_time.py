"""The armhf build in $ARMHF_BUILD knows the time after 2038, and keeps the usual ABI for V4L2."""

import os
import re
import subprocess
from pathlib import Path

BUILD = Path(os.environ["ARMHF_BUILD"])


def output(*command):
    return subprocess.check_output(command, text=True)


def size_of_struct(name, compiled):
    """From the debugging information. None if the object file has no such type."""
    types = output("readelf", "--debug-dump=info", compiled)
    found = re.search(rf"DW_AT_name .*: {name}\n.*DW_AT_byte_size *: (\d+)", types)
    return int(found[1]) if found else None


def ioctl_symbols(compiled):
    return set(re.findall(r"UND (_*ioctl\w*)", output("readelf", "--symbols", "--wide", compiled)))


def test_the_clock_has_64_bits():
    assert size_of_struct("timespec", BUILD / "src/base/clock.o") == 16


def test_v4l2_is_called_as_the_systems_own_programs_call_it(tmp_path):
    source, usual = tmp_path / "usual.c", tmp_path / "usual.o"
    source.write_text(
        "#include <linux/videodev2.h>\n#include <sys/ioctl.h>\n"
        "int dequeue(struct v4l2_buffer *buffer) { return ioctl(0, VIDIOC_DQBUF, buffer); }\n"
    )
    subprocess.run(["arm-linux-gnueabihf-gcc", "-g", "-c", "-o", usual, source], check=True)

    ours = list(BUILD.glob("src/source/v4l2/*.o"))
    sizes = {size_of_struct("v4l2_buffer", compiled) for compiled in ours} - {None}
    assert sizes == {size_of_struct("v4l2_buffer", usual)}
    assert {symbol for compiled in ours for symbol in ioctl_symbols(compiled)} == ioctl_symbols(
        usual
    )
