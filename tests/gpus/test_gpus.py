"""Every kernel goes through Mesa's compilers for Mali and Adreno. Nothing is executed."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from harness import sets
from workloads import NO_CORE, WORKLOADS, teaching, write_clip

GPUS = ["g52", "g610", "a630"]
NEWEST, DEBIAN_13 = "trixie-backports", "trixie"
MOST_MIB = 128


@dataclass(frozen=True)
class Cost:
    instructions: int
    registers: int | None
    spills: int  # on an Adreno, all stores to private memory


def number_before(word, line):
    found = re.search(rf"(\d+)(:\d+)? {word}", line)
    return int(found[1]) if found else None


def read_costs(log):
    """Statistics carry no name. They come in the order of a program's kernels, or at first use."""
    costs, built, unnamed, stores, instructions = [], {}, [], 0, 0
    for line in log.splitlines():
        if re.search(r" shader: \d+ inst", line):
            unnamed.append(Cost(*(number_before(w, line) for w in ("inst", "registers", "spills"))))
        elif re.search(r"[ )]stp\.", line):
            stores += 1
        elif re.search(r"; CL prog .* instr,", line):
            instructions = number_before("instr", line)
        elif re.search(r"; CL prog .* full,", line):
            unnamed.append(Cost(instructions, 4 * number_before("full", line), stores))
            stores = 0
        elif line.startswith("BUILT "):
            names = line.split()[1].split(";")
            built.update(zip(reversed(names), reversed(unnamed), strict=False))
            unnamed = []
        elif line.startswith("KERNEL "):
            name = line.split()[1]
            built[name] = unnamed[-1] if unnamed else built[name]
            costs.append((name, built[name]))
            unnamed = []
    return list(dict.fromkeys(costs))


def compile_for(suite, gpu, *arguments):
    """Prints and returns each kernel's cost, and the MiB that a Mali was asked for."""
    command = [Path(__file__).with_name("mesa.sh"), suite, gpu, "analyze", "--frames=2", *arguments]
    command += ["--set", "opencl.self_test=false"]  # every result is zero
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    assert "Unhandled" not in done.stderr
    costs = read_costs(done.stderr)
    mib = int(re.findall(r"(?m)^MEMORY (\d+)", done.stderr)[-1]) / 2**20
    for name, cost in costs:
        print(f"{name:24} {cost}")
    print(f"{mib:.0f} MiB")
    assert costs
    return costs, mib


def assert_no_spills(gpu, costs):
    """An Adreno's count includes arrays that are meant to be in private memory."""
    if gpu.startswith("g"):
        assert not [name for name, cost in costs if cost.spills]


@pytest.mark.parametrize("gpu", GPUS)
@pytest.mark.parametrize("suite", [NEWEST, DEBIAN_13])
def test_the_default_kernels_are_lean_at_1080p(suite, gpu):
    costs, mib = compile_for(suite, gpu, "pattern", "--set", "source={width=1920; height=1080}")
    if gpu.startswith("g"):
        assert 0 < mib <= MOST_MIB
    assert_no_spills(gpu, costs)


@pytest.mark.parametrize("gpu", GPUS)
@pytest.mark.parametrize("workload", WORKLOADS)
def test_every_stage_compiles(tmp_path, workload, gpu):
    compile_for(NEWEST, gpu, write_clip(tmp_path, 640, 480), *WORKLOADS[workload])


@pytest.mark.parametrize("gpu", GPUS)
def test_motion_is_lean_at_1080p(gpu):
    size = sets("source={width=1920; height=1080}", "motion.enabled=true", *NO_CORE)
    assert_no_spills(gpu, compile_for(NEWEST, gpu, "pattern", *size)[0])


@pytest.mark.parametrize("gpu", GPUS)
@pytest.mark.parametrize("suite", [NEWEST, DEBIAN_13])
def test_patches_are_lean(tmp_path, suite, gpu):
    clip = write_clip(tmp_path, 640, 480)
    settings = teaching(tmp_path, clip)[4:]
    costs, _ = compile_for(suite, gpu, clip, *settings)
    assert any("patch" in name for name, _ in costs)
    assert_no_spills(gpu, costs)


def test_the_default_kernels_compile_for_a_t860():
    compile_for(NEWEST, "t860", "pattern")
