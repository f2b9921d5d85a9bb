"""What the package $DEB says of itself, against the archive of Debian $DEBIAN."""

import os
import re
import subprocess

DEB = os.environ["DEB"]
DEBIAN = os.environ["DEBIAN"]
CODENAMES = {"12": "bookworm", "13": "trixie"}


def field(name):
    return subprocess.check_output(["dpkg-deb", "--field", DEB, name], text=True).strip()


def test_its_version_names_the_release():
    assert field("Version").endswith(f"+deb{DEBIAN}")


def test_it_suggests_the_ffmpeg_libraries_that_its_decoder_loads(tmp_path):
    subprocess.run(["dpkg-deb", "--extract", DEB, tmp_path], check=True)
    readelf = ["readelf", "--dynamic", tmp_path / "usr/bin/camstat-video"]
    needed = re.findall(
        r"\[(lib(?:av|sw)\w+)\.so\.(\d+)\]", subprocess.check_output(readelf).decode()
    )
    packages = {name + version for name, version in needed}
    assert len(packages) >= 4
    assert packages <= set(re.findall(r"[\w-]+", field("Suggests")))
    assert not packages & set(re.findall(r"[\w-]+", field("Depends")))


def test_the_release_has_all_that_it_depends_on_and_suggests():
    """apt solves the installation for the package's architecture, and downloads only its lists."""
    satisfy = 'APT_CONFIG="$MMDEBSTRAP_APT_CONFIG" apt-get -qq --simulate satisfy "$WANTED"'
    options = ["--quiet", "--variant=extract", "--format=null", f"--extract-hook={satisfy}"]
    options += [f"--architectures={field('Architecture')}", "--include=base-files"]
    wanted = {"WANTED": f"{field('Depends')}, {field('Suggests')}"}
    command = ["mmdebstrap", *options, CODENAMES[DEBIAN]]
    done = subprocess.run(command, env=os.environ | wanted, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    assert "Inst libconfig" in done.stdout + done.stderr
