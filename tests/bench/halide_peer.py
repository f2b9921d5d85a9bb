"""The four core metrics in Halide, in 16-bit fixed point with a schedule written for it.

usage: halide_peer.py WIDTH HEIGHT

For each line of stdin, which names a file of bare grey frames, it prints a line of JSON: the
numbers and each metric's median ms, for frames that are already in memory. Each metric is timed
under two schedules and the faster counts. Entropy covers whole blocks only.
"""

import json
import math
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import halide as hl
import numpy as np

W, H = int(sys.argv[1]), int(sys.argv[2])
TARGET = hl.get_host_target().with_feature(hl.TargetFeature.NoAsserts)
LANES = TARGET.natural_vector_size(hl.Int(16))
ONE = 255 * 64  # white, with room for the sum of two samples
BITS = np.array([0] + [-n / 256 * math.log2(n / 256) for n in range(1, 257)], np.float32)
AROUND = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)]
x, y, xo, yo, xi, yi, u = map(hl.Var, ("x", "y", "xo", "yo", "xi", "yi", "u"))
frame = hl.ImageParam(hl.UInt(8), 2)


def func(value: hl.Expr) -> hl.Func:
    made = hl.Func()
    made[x, y] = value
    return made


def bounded(plane: hl.Func, width: int, height: int) -> hl.Func:
    return hl.BoundaryConditions.repeat_edge(plane, [(0, width), (0, height)])


def weigh(sample: Callable[[int], hl.Expr], sigma: float) -> hl.Expr:
    radius = math.ceil(sigma * math.sqrt(2 * math.log(1000)))
    taps = np.exp(-(np.arange(radius + 1) ** 2) / (2 * sigma**2))
    taps = np.rint(32768 * taps / (2 * taps.sum() - taps[0])).astype(int)
    terms = [sample(0)] + [sample(-k) + sample(k) for k in range(1, radius + 1)]
    products = [hl.i16_sat((hl.i32(t) * int(taps[k]) + 16384) >> 15) for k, t in enumerate(terms)]
    return sum(products[1:], products[0])


def blur(plane: hl.Func, sigma: float) -> tuple[hl.Func, hl.Func]:
    down = func(weigh(lambda k: plane[x, y + k], sigma))
    return down, func(weigh(lambda k: down[x + k, y], sigma))


def slide(stage: hl.Func, user: hl.Func, band: hl.Var, row: hl.Var | hl.RVar) -> None:
    stage.store_at(user, band).compute_at(user, row).fold_storage(y, 32).align_storage(x, LANES)
    stage.vectorize(x, LANES, hl.TailStrategy.RoundUp)


def total(hits: hl.Func, width: int, height: int, rows: int, stages: list[hl.Func]) -> hl.Func:
    """Counts by bands of rows, inside which the stages slide down."""
    r = hl.RDom([(0, -(-width // LANES)), (0, rows)])
    column, row = r.x * LANES + u, yo * rows + r.y
    band = hl.Func()
    band[u, yo] = hl.u16(0)
    band[u, yo] += hl.u16(hits[column, row] & (column < width) & (row < height))
    band.compute_root().vectorize(u, LANES).update().reorder(u, r.x, r.y, yo).vectorize(
        u, LANES
    ).parallel(yo)
    for stage in stages:
        slide(stage, band, yo, r.y)
    s = hl.RDom([(0, LANES), (0, -(-height // rows))])
    count = hl.Func()
    count[()] = hl.sum(hl.i32(band[s.x, s.y]))
    return count.compute_root()


def source() -> hl.Func:
    return func(hl.i16(hl.BoundaryConditions.repeat_edge(frame)[x, y]) * 64)


def edges(rows: int) -> hl.Func:
    plane = source()
    down, once = blur(plane, 2)
    again, twice = blur(once, 2)
    dog = func(twice[x, y] - once[x, y])
    ring = [dog[x + dx, y + dy] for dx, dy in AROUND if dx or dy]
    level = round(0.01 * ONE)
    hits = func((hl.min(*ring) < -level) & (hl.max(*ring) > level))
    return total(hits, W, H, rows, [plane, down, once, again, dog])


def blobs(rows: int) -> hl.Func:
    level, width, height, layers = source(), W, H, []
    for _ in range(7):
        down, blurred = blur(level, math.sqrt(2))
        both = hl.Func()
        both[x, y] = (blurred[x, y], blurred[x, y] - level[x, y])
        both.compute_root().split(
            y, yo, yi, min(rows, height), hl.TailStrategy.GuardWithIf
        ).parallel(yo)
        both.vectorize(x, LANES, hl.TailStrategy.RoundUp)
        for stage in (level, down):
            slide(stage, both, yo, yi)
        layers.append((bounded(func(both[x, y][1]), width, height), width, height))
        width, height = (width + 1) // 2, (height + 1) // 2
        half = (
            func(both[2 * x, 2 * y][0]).compute_root().vectorize(x, 8, hl.TailStrategy.GuardWithIf)
        )
        level = wrap(bounded(half, width, height))
    counts = []
    for scale in range(1, 6):
        (finer, _, _), (layer, width, height), (coarser, _, _) = layers[scale - 1 : scale + 2]
        here, fine, coarse = wrap(layer), func(finer[2 * x, 2 * y]), func(coarser[x / 2, y / 2])
        coarse.align_bounds(x, 2)
        others = [here[x + dx, y + dy] for dx, dy in AROUND if dx or dy]
        others += [near[x + dx, y + dy] for near in (fine, coarse) for dx, dy in AROUND]
        least = hl.i16(round(0.03 * ONE))
        hits = func((here[x, y] > hl.max(least, *others)) | (here[x, y] < hl.min(-least, *others)))
        counts.append(total(hits, width, height, min(rows, height), [here, fine, coarse])[()])
    count = hl.Func()
    count[()] = sum(counts[1:], counts[0])
    return count


def wrap(plane: hl.Func) -> hl.Func:
    return func(plane[x, y])


def entropy(abreast: int) -> hl.Func:
    table = hl.Buffer(BITS)
    r = hl.RDom([(0, 16), (0, 16)])
    bins = hl.Func()
    bins[u, x, y] = hl.u16(0)
    bins[hl.i32(frame[x * 16 + r.x, y * 16 + r.y]), x, y] += hl.u16(1)
    s = hl.RDom([(0, 16), (0, abreast), (0, W // 16 // abreast)])
    row = hl.Func()
    row[u, y] = 0.0
    row[u, y] += table[
        hl.unsafe_promise_clamped(hl.i32(bins[s.x * 16 + u, s.z * abreast + s.y, y]), 0, 256)
    ]
    row.compute_root().update().reorder(u, s.x, s.y, s.z, y).vectorize(u, 16).parallel(y)
    bins.compute_at(row, s.z).vectorize(u, LANES).update().reorder(x, r.x, r.y).unroll(x)
    t = hl.RDom([(0, 16), (0, H // 16)])
    mean = hl.Func()
    mean[()] = hl.sum(row[t.x, t.y]) / ((W // 16 // abreast * abreast) * (H // 16))
    return mean


def stats(lanes: int) -> hl.Func:
    r = hl.RDom([(0, W // lanes), (0, H)])
    pixel = frame[r.x * lanes + u, r.y]
    lane = hl.Func()
    lane[u] = (hl.u32(0), hl.u32(0), hl.u8(255), hl.u8(0))
    lane[u] = (
        lane[u][0] + pixel,
        lane[u][1] + hl.u32(hl.u16(pixel) * pixel),
        hl.min(lane[u][2], pixel),
        hl.max(lane[u][3], pixel),
    )
    lane.compute_root().bound(u, 0, lanes).update().reorder(u, r.x, r.y).vectorize(u)
    s = hl.RDom([(0, lanes)])
    out = hl.Func()
    out[()] = (
        hl.sum(hl.f64(lane[s.x][0])) / (255.0 * W * H),
        hl.sum(hl.f64(lane[s.x][1])),
        hl.minimum(lane[s.x][2]),
        hl.maximum(lane[s.x][3]),
    )
    return out


def compiled(out: hl.Func) -> Callable[[list[Any]], tuple[float, float]]:
    """Gives a function from frames to the median ms, and the last frame's first number."""
    call = out.compile_to_callable([frame], TARGET)
    results = [hl.Buffer.make_scalar(kind) for kind in out.types()]

    def timed(frames: list[Any]) -> tuple[float, float]:
        times = []
        for each in frames:
            start = time.perf_counter()
            call(each, *results)
            times.append(1e3 * (time.perf_counter() - start))
        return statistics.median(times), results[0][()]

    return timed


def main() -> None:
    frame.dim(0).set_bounds(0, W).dim(1).set_bounds(0, H).set_stride(W)
    schedules: dict[Callable[[int], hl.Func], tuple[int, int]] = {
        stats: (32, 64),
        entropy: (1, 4),
        edges: (136, 544),
        blobs: (136, 544),
    }
    timers = {
        metric.__name__: [compiled(metric(choice)) for choice in choices]
        for metric, choices in schedules.items()
    }
    for line in sys.stdin:
        pixels = np.fromfile(line.rstrip("\n"), np.uint8, 9 * H * W).reshape(-1, H, W)
        frames = [hl.Buffer(each) for each in pixels]
        best = {name: min(timed(frames) for timed in pair) for name, pair in timers.items()}
        print(json.dumps({"ms": sum(ms for ms, _ in best.values()), **best}), flush=True)


if __name__ == "__main__":
    main()
