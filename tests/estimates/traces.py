"""Reads what trace_plugin.c records, and turns it into costs for each pixel."""

import bisect
import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from cores import CORES, cycles

MOST_WINDOWS = 150  # of the trace, for each kernel
INSTRUCTION_BYTES = 4
HOST = "host"

Costs = dict[str, dict[str, float]]  # by kernel, and then "instructions" or a core's name


@dataclass(eq=False)
class Block:
    address: int
    runs: int
    measured_runs: int
    l1_misses: int
    l2_misses: int
    wrong_guesses: int
    unaligned: int
    code: list[str]  # each instruction in hexadecimal
    kernel: str = HOST

    @property
    def measured(self) -> int:
        return self.measured_runs * len(self.code)


def read(path: Path) -> tuple[list[Block], list[list[Block]]]:
    """The blocks, and the samples of the trace."""
    blocks, windows, maps = {}, [], []
    for kind, *words in map(str.split, path.read_text().splitlines()):
        if kind == "trace":
            windows.append(words)
        elif kind == "block":
            runs, measured, l1, l2, wrong, unaligned = map(int, words[2:8])
            address, code = int(words[1], 16), words[8:]
            blocks[words[0]] = Block(address, runs, measured, l1, l2, wrong, unaligned, code)
        else:
            library = re.search(r"/(\w+)/[^/]*/\1\.so$", words[-1])
            maps.append((int(kind.split("-")[0], 16), library[1] if library else HOST))
    for block in blocks.values():
        block.kernel = maps[bisect.bisect(maps, block.address, key=lambda item: item[0]) - 1][1]
    return list(blocks.values()), [[blocks[name] for name in window] for window in windows]


def disassemble(blocks: Iterable[Block]) -> dict[str, str]:
    words = sorted({word for block in blocks for word in block.code})
    text = "\n".join(" ".join(f"{byte:#x}" for byte in bytes.fromhex(word)) for word in words)
    command = ["llvm-mc-14", "--disassemble", "--triple=aarch64", "--mattr=+v8.2a,+dotprod"]
    output = subprocess.check_output(command, input=text, text=True)
    lines = [" ".join(line.split("//")[0].split()) for line in output.splitlines()]
    return dict(zip(words, (line for line in lines if line and line != ".text"), strict=True))


def cycles_per_instruction(blocks: list[Block], windows: list[list[Block]]) -> dict[str, float]:
    taken = min(len(windows), MOST_WINDOWS)
    sample = [block for i in range(taken) for block in windows[i * len(windows) // taken]]
    assembly = disassemble(sample)
    trace: list[str | None] = []
    for block, following in zip(sample, sample[1:] + sample[:1], strict=True):
        trace += [assembly[word] for word in block.code]
        if following.address != block.address + INSTRUCTION_BYTES * len(block.code):
            trace.append(None)
    sampled = sum(len(block.code) for block in sample)
    measured = sum(block.measured for block in blocks)
    result = {}
    for core in CORES:
        stalls = sum(
            core.wrong_guess * block.wrong_guesses
            + core.unaligned * block.unaligned
            + core.l1_miss * block.l1_misses
            for block in blocks
        )
        result[core.name] = core.scale * cycles(trace, core) / sampled + stalls / measured
    return result


def print_hottest(kernel: str, blocks: list[Block], count: int) -> None:
    total = sum(block.measured for block in blocks)
    for block in sorted(blocks, key=lambda block: -block.measured)[:count]:
        assembly = disassemble([block])
        print(f"\n{block.measured / total:.0%} of {kernel}:\n")
        print("\n".join(f"    {assembly[word]}" for word in block.code))


def weigh(short_run: Path, long_run: Path, pixels: int, with_cycles: bool, hottest: int) -> Costs:
    """Instructions are the difference between the two runs. Their rates come from the longer."""
    (before, _), (after, windows) = read(short_run), read(long_run)
    instructions: Counter[str] = Counter()
    blocks, samples = defaultdict(list), defaultdict(list)
    for block in before:
        instructions[block.kernel] -= block.runs * len(block.code)
    for block in after:
        instructions[block.kernel] += block.runs * len(block.code)
        blocks[block.kernel].append(block)
    for window in windows:
        for kernel in {block.kernel for block in window}:
            samples[kernel].append([block for block in window if block.kernel == kernel])

    costs = {}
    for kernel in sorted(samples):  # one that was never sampled costs next to nothing
        each = instructions[kernel] / pixels
        costs[kernel] = {"instructions": each}
        if with_cycles:
            rates = cycles_per_instruction(blocks[kernel], samples[kernel])
            costs[kernel] |= {core: each * rate for core, rate in rates.items()}
            print_hottest(kernel, blocks[kernel], hottest)
    return costs
