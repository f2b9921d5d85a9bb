"""The pipelines of four Cortex cores, which turn a trace of instructions into cycles.

Latencies and rates follow measurements published for the A53, the A72 and the Neoverse N1, which is
an A76 (ocxtal's insn_bench_aarch64). The A55 is taken for an A53 with cheaper short loads and FMAs.
"""

import heapq
import re
from collections import defaultdict, deque
from functools import cache
from typing import NamedTuple


class Core(NamedTuple):
    name: str
    column: int  # of the tables below
    width: int  # instructions a cycle
    wide_slots: int  # of that width, which a 128-bit result takes
    queue: int  # instructions that wait at each port; 0 if the core issues in order
    scale: float  # corrects the pipeline's cycles
    wrong_guess: float  # cycles, for a branch
    unaligned: float  # cycles, for 8 bytes
    l1_miss: float  # cycles


# The scales and the costs of a miss were fitted to dav1d's published timings.
CORES = (
    Core("A53", 0, 2, 1, 0, 1.00, 8, 0.5, 9),
    Core("A55", 0, 2, 1, 0, 1.00, 8, 0.5, 9),
    Core("A72", 1, 3, 2, 8, 1.25, 15, 0, 4),
    Core("A76", 2, 4, 1, 16, 1.16, 11, 0, 0),
)
WINDOW = 128  # instructions that a core which reorders them has under way

# Registers are numbered: the general ones, then the vectors, then the flags.
FIRST_VECTOR, FLAGS = 32, 64

# For the A53, A72 and A76: a latency, then a word for each cycle of work, which names the ports
# that can do it. V and W are the vector pipes. A form of 64 bits or less does half of the work.
VECTOR = (
    (r"fml[as]|fn?m(add|sub)", "8 V", "7 VW VW", "4 VW"),
    (r"f(div|sqrt)", "13" + " V" * 10, "15" + " V" * 16, "10" + " V" * 7),
    (r"[su]cvtf|fcvt|frint|frecpe|frsqrte", "4 V", "4 V V", "4 V V"),
    (r"f(add|sub|n?mul|abd)", "4 V", "4 VW VW", "3 VW"),
    (r"f(max|min|abs|neg)", "4 V", "3 VW", "2 VW"),
    (r"[su]q?d?m(ul|la|ls)l", "4 V", "4 V", "4 V"),
    (r"mul|ml[as]|sqr?dmulh", "4 V", "4 V V", "5 V V"),
    (r"[su]?(add|addl|max|min)v", "4 V", "6 W W", "6 W W"),
    (r"[su](adalp|aba)", "4 V V", "4 W", "4 W"),
    (r"s[lr]i|[su]r?shl ", "2 V", "3 W W", "2 W"),
    (r"[su]r?sra|[su]?q?rshr|[su]q(sh|xt)", "3 V", "4 W", "4 W"),
    (r"[su]?sh[lr]|[su]xtl", "2 V", "3 W", "2 W"),
    (r"tb[lx] .*\{.*,.*\}", "4 V V V", "10" + " VW" * 7, "4 VW VW"),
    (r"tb[lx]", "2 V", "6 VW VW VW", "2 VW"),
    (r"b(sl|it|if)|cnt|abs|[su]abd", "2 V", "3 VW VW", "2 VW"),
    (r"\w+ [xw]\d", "3 V", "7 L", "3 W"),
    (r".*, [xw](\d|zr)", "2 V", "8 L VW", "4 M VW"),
    (r"and|orr|eor|bic|mov|mvn", "1 V", "3 VW", "2 VW"),
    (r"", "2 V", "3 VW", "2 VW"),
)
SCALAR = (
    (r"(b|bl|br|blr|ret|cbn?z|tbn?z)\b", "1 B", "1 B", "1 B"),
    (r"[su]div", "8" + " M" * 8, "10" + " M" * 10, "10" + " M" * 10),
    (r"(mul|madd|msub|[su]mulh) x", "5 M M", "5 M M M", "4 M M M"),
    (r"[su]?m(ul|add|sub|neg)", "3 M", "3 M", "2 M"),
    (r"bf|.*, (ls[lr]|asr|ror|[su]xt)", "2 IJ", "2 M", "1 IJM"),
    (r"", "1 IJ", "1 IJ", "1 IJM"),
)
# For each register, of 128 bits or of less.
MEMORY = {
    ("ld", "wide"): ("3 V L V L", "5 L", "5 LN"),
    ("ld", "short"): ("3 V L", "5 L", "5 LN"),
    ("ld", "integer"): ("3 L", "4 L", "4 LN"),
    ("st", "wide"): ("1 V L", "1 S S", "1 LN VW"),
    ("st", "short"): ("1 L", "1 S", "1 LN VW"),
    ("st", "integer"): ("1 L", "1 S", "1 LN"),
}
ACCUMULATES = r"f?ml[as]|[su]q?d?ml[as]l|[su]r?sra|[su]adalp|[su]aba"
MERGES = r"b(sl|it|if)|s[lr]i|tbx|movk|bf|\w+n2 |(orr|bic) v[^,]*, #|\w+ [^,]*\[\d+\],"


class Step(NamedTuple):
    slots: int  # of the core's width
    latency: int
    work: list[str]
    sources: list[int]
    results: list[int]
    addend: int | None = None  # a source that may come late,
    slack: int = 0  # by so many cycles
    advanced: int | None = None  # a base address that a load or store moves on


def registers(text: str) -> list[int]:
    found = re.findall(r"\b([xwvqdshb])(\d+)\b", text)
    return [int(number) + FIRST_VECTOR * (kind not in "xw") for kind, number in found]


def decode_access(line: str, core: Core, vector: bool, wide: bool) -> Step:
    word, _, operands = line.partition(" ")
    data, _, address = re.sub(r"\}\[\d+\]", "}", operands).partition("[")
    kind, values = "st" if word[0] == "s" else "ld", registers(data)
    form = "integer"
    if vector:
        form = "wide" if wide else "short"
    first, *work = MEMORY[kind, form][core.column].split()
    latency, slots = int(first), 1
    if (core.name, form) == ("A55", "short"):
        work = ["L"]
    if vector:
        work *= len(values)
    if core.queue and re.match(r"(ld|st)[234]|ld1r|ld1 .*\}\[", line):
        latency, work = latency + 3, work + ["VW"] * len(values)
    advanced = registers(address)[:1] if re.search(r"\][!,]", address) else []
    if advanced and core.queue:
        work += ["IJ"]
    if vector and core.queue:
        slots = max(len(values), 1) * (core.wide_slots if wide else 1)
    sources = registers(address) + (values if kind == "st" or "}[" in operands else [])
    results = values if kind == "ld" else []
    return Step(slots, latency, work, sources, results, advanced=next(iter(advanced), None))


def decode_operation(line: str, core: Core, vector: bool, wide: bool) -> Step:
    word, _, operands = line.partition(" ")
    named = registers(operands)
    row = next(row for row in (VECTOR if vector else SCALAR) if re.match(row[0], line))
    first, *work = row[1 + core.column].split()
    latency, addend, slack = int(first), None, 0
    if vector and not wide:
        work = work[: (len(work) + 1) // 2]
        if not core.queue:
            work = [ports.replace("V", "VW") for ports in work]
    written = 0 if work == ["B"] or re.match(r"f?c?cmp|cmn|tst|\w+ (sp|[xw]zr)", line) else 1
    results, sources = named[:written], named[written:]
    if re.match(MERGES, line):
        sources += results
    if vector and re.match(r"fml|fn?m(add|sub)", word):
        if core.name == "A55":
            latency = 4
        addend = named[0] if word.startswith("fml") else sources.pop()
        slack = latency - (4, 3, 2)[core.column]
    elif re.match(ACCUMULATES, word):
        addend, slack = named[0], latency - len(work)
    if re.match(r"f?c?cmp|c?cmn|tst|(add|sub|and|bic|neg)s$", word):
        results.append(FLAGS)
    if re.match(r"b\.|f?cs|ccm|fccmp|cin|cneg|adc|sbc", word):
        sources.append(FLAGS)
    slots = core.wide_slots if re.match(r"v\d+\.(16b|8h|4s|2d)", operands) else 1
    return Step(slots, latency, work, sources, results, addend, slack)


@cache
def decode(line: str, core: Core) -> Step:
    operands = line.partition(" ")[2]
    vector = any(number >= FIRST_VECTOR for number in registers(operands))
    wide = bool(re.search(r"\bq\d|\.(16b|8h|4s|2d)", operands))
    decoder = decode_access if re.match(r"ld|st|prfu?m", line) else decode_operation
    return decoder(line, core, vector, wide)


def cycles(trace: list[str | None], core: Core) -> float:
    """Of lines of assembly, in which None follows each branch that was taken."""
    ready: dict[int | None, int] = defaultdict(int)  # the cycle of each register
    busy: dict[str, set[int]] = defaultdict(set)  # the cycles of each port
    queues: dict[str, list[int]] = defaultdict(list)
    retired = deque([0] * WINDOW, WINDOW)
    slot = 0  # the front end's place, in cycles times its width
    for line in trace:
        if not line:
            slot += -slot % core.width
            continue
        step = decode(line, core)
        entry = max(slot // core.width, retired[0])
        time = max(entry, ready[step.addend] - step.slack, *(ready[r] for r in step.sources))
        for ports in step.work:
            while not (free := [port for port in ports if time not in busy[port]]):
                time += 1
            busy[free[-1] if core.queue else free[0]].add(time)
        if core.queue:
            ports = "VW" if step.work[0] in "VW" else step.work[0]
            queue = queues[ports[0]]
            heapq.heappush(queue, time)
            if len(queue) > core.queue * len(ports):
                entry = max(entry, heapq.heappop(queue))
            retired.append(max(retired[-1], time + step.latency))
        slot = max(slot, (entry if core.queue else time) * core.width) + step.slots
        for result in step.results:
            ready[result] = time + step.latency - (len(step.work) > 1 and core.queue > 0)
        if step.advanced is not None:
            ready[step.advanced] = max(entry, ready[step.advanced]) + 1
    return slot / core.width
