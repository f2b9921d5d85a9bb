"""The four core metrics in compiled PyTorch with CUDA graphs: the baseline on a GPU.

usage: torch_peer.py GREY_1080P_Y4M    Prints the median ms, upload and read-back included.
"""

import statistics
import sys
import time

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional


def gauss(sigma: float, radius: int) -> Tensor:
    taps = torch.exp(-(torch.arange(-radius, radius + 1.0) ** 2) / (2 * sigma**2))
    return (taps / taps.sum()).cuda()


WIDE, NARROW = gauss(2, 8), gauss(2**0.5, 6)


def blur(plane: Tensor, taps: Tensor) -> Tensor:
    padded = functional.pad(plane, (len(taps) // 2,) * 4, "replicate")
    across = functional.conv2d(padded, taps.view(1, 1, 1, -1))
    return functional.conv2d(across, taps.view(1, 1, -1, 1))


def around(plane: Tensor, centre: bool) -> Tensor:
    padded = functional.pad(plane, (1, 1, 1, 1), "replicate")
    height, width = plane.shape[-2:]
    places = [(y, x) for y in range(3) for x in range(3) if centre or (y, x) != (1, 1)]
    return torch.stack([padded[..., y : y + height, x : x + width] for y, x in places])


def measure(grey: Tensor) -> Tensor:
    unit = grey[None, None].float() / 255
    stats = unit.mean() + unit.var() + unit.min() + unit.max()
    blocks = grey[:1072].view(67, 16, 120, 16).transpose(1, 2).reshape(-1, 256).long()
    ones = torch.ones(blocks.shape, device="cuda")
    shares = torch.zeros(blocks.shape, device="cuda").scatter_add_(1, blocks, ones) / 256
    once = blur(unit, WIDE)
    ring = around(blur(once, WIDE) - once, False)
    edges = ((ring.amin(0) < -0.01) & (ring.amax(0) > 0.01)).sum()
    layers = []
    for _ in range(7):
        blurred = blur(unit, NARROW)
        layers.append(blurred - unit)
        unit = blurred[..., ::2, ::2]
    blobs = torch.zeros((), device="cuda")
    for scale in range(1, 6):
        finer, layer, coarser = layers[scale - 1 : scale + 2]
        height, width = layer.shape[-2:]
        larger = functional.interpolate(coarser, scale_factor=2)[..., :height, :width]
        others = torch.cat(
            [around(layer, False), around(finer[..., ::2, ::2], True), around(larger, True)]
        )
        dark = layer > others.amax(0).clamp(min=0.03)
        blobs = blobs + (dark | (layer < others.amin(0).clamp(max=-0.03))).sum()
    return torch.stack([edges.float(), blobs, torch.special.entr(shares).sum(), stats])


def main() -> None:
    grey = np.fromfile(sys.argv[1], np.uint8)[-1920 * 1080 :].reshape(1080, 1920)  # the last frame
    pinned = torch.from_numpy(grey).pin_memory()
    torch.backends.cudnn.allow_tf32 = False
    compiled = torch.compile(measure, mode="reduce-overhead")
    times = []
    for _ in range(60):
        start = time.perf_counter()
        compiled(pinned.cuda(non_blocking=True)).tolist()
        times.append(time.perf_counter() - start)
    print(1e3 * statistics.median(times[10:]))


if __name__ == "__main__":
    main()
