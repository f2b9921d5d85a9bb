"""A stack of convolutions, and its file of integers, which src/analyzer/readings/network.c runs."""

import struct
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

# These match src/analyzer/readings/network.h and network.c.
ONE = 256  # the integer that stands for an activation of 1
SCALE_BITS = 24


class Layer(NamedTuple):
    channels: int
    height: int = 1
    width: int = 1
    stride: int = 1
    padding: int = 0
    dilation: int = 1


class Network(nn.Module):  # type: ignore[misc]
    """Every layer but the last is normalised and rectified.

    An input that is one row high is a ring: its ends are joined.
    """

    def __init__(self, channels: int, height: int, width: int, layers: list[Layer]) -> None:
        super().__init__()
        self.shape, self.layers, self.is_ring = (channels, height, width), layers, height == 1
        self.convolutions, self.norms = nn.ModuleList(), nn.ModuleList()
        for layer in layers:
            padding = 0 if self.is_ring else layer.padding
            self.convolutions.append(
                nn.Conv2d(
                    channels,
                    layer.channels,
                    (layer.height, layer.width),
                    layer.stride,
                    padding,
                    layer.dilation,
                    bias=layer is layers[-1],
                )
            )
            channels = layer.channels
        self.norms.extend(nn.BatchNorm2d(layer.channels) for layer in layers[:-1])

    def forward(self, values: Tensor) -> Tensor:
        for index, layer in enumerate(self.layers):
            if self.is_ring and layer.padding:
                after = layer.dilation * (layer.width - 1) - layer.padding
                values = torch.cat((values[..., -layer.padding :], values, values[..., :after]), 3)
            values = self.convolutions[index](values)
            if index < len(self.norms):
                values = functional.relu(self.norms[index](values))
        return values

    def folded(self, index: int) -> tuple[Tensor, Tensor]:
        """A layer's weights and biases, with its normalisation worked in."""
        convolution = self.convolutions[index]
        if index == len(self.norms):
            return convolution.weight, convolution.bias
        norm = self.norms[index]
        gain = norm.weight / (norm.running_var + norm.eps).sqrt()
        return convolution.weight * gain.view(-1, 1, 1, 1), norm.bias - norm.running_mean * gain

    def to_bytes(self) -> bytes:
        """docs/development/readings.md describes the format."""
        parts = [struct.pack("<4i", *self.shape, len(self.layers))]
        for index, layer in enumerate(self.layers):
            weights, biases = (each.detach().cpu() for each in self.folded(index))
            weights = weights.permute(0, 2, 3, 1).flatten(1)
            scales = (weights.abs().amax(1) / 127 * 2**SCALE_BITS).ceil().clamp(min=1)
            whole = (weights * 2**SCALE_BITS / scales[:, None]).round()
            parts += [
                struct.pack("<6i", *layer),
                scales.int().numpy().tobytes(),
                (biases * ONE).round().int().numpy().tobytes(),
                whole.to(torch.int8).numpy().tobytes(),
            ]
        return b"".join(parts)
