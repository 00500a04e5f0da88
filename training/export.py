"""Writes the weights as the crate reads them, and the answers by which its inference is tested.

The file holds the layers one after another, in little-endian words. A layer is four bytes (its kernel's
side, its stride, its inputs and its outputs); its weights as signed bytes, by output, row, column and
input; an integer for each output, from which its sum starts; and a float, by which that is multiplied.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from geometry import CROP, Pixels, as_pixels
from network import FEATURES, INPUT_UNIT, UNIT, ZERO, Layer, Network, Template, encode

BLOCK = 32
"""The crate works out this many outputs at once."""


def pack(layer: Layer, units: float, zeros: Tensor) -> bytes:
    """`units` and `zeros` are the bytes that stand for 1 and for 0 in each of the layer's inputs."""
    weight: Tensor
    bias: Tensor
    if layer.norm is None:
        weight, bias = layer.weight, layer.get_parameter("bias")
    else:
        gain = layer.norm.weight / (layer.norm.get_buffer("running_var") + layer.norm.eps).sqrt()
        weight = UNIT * gain[:, None] * layer.weight
        bias = UNIT * (layer.norm.bias - gain * layer.norm.get_buffer("running_mean"))
    padding = -len(bias) % BLOCK
    weight, bias = (
        functional.pad(weight / units, (0, 0, 0, padding)),
        functional.pad(bias, (0, padding)),
    )
    # With AVX2, the crate adds the products of these fours in 16 bits.
    fours = weight.unflatten(1, (-1, 2, 2, 2))
    most_of_four = torch.stack([fours, -fours]).relu().sum((3, 5)).amax((0, 2, 3))
    scale = torch.maximum(weight.abs().amax(1) / 127, most_of_four / 256)
    # Or else the start of a sum with hardly any weights would overflow.
    scale = torch.maximum(scale, bias.abs() / 2**24).clamp(min=1e-12)
    integers = (weight / scale[:, None]).round()
    starts = (bias / scale).round() - integers @ zeros.repeat(layer.kernel**2)
    return b"".join(
        [
            bytes([layer.kernel, layer.stride, len(zeros), len(bias)]),
            integers.numpy().astype("i1").tobytes(),
            starts.numpy().astype("<i4").tobytes(),
            scale.numpy().astype("<f4").tobytes(),
        ]
    )


def weights_of(network: Network) -> bytes:
    packed = []
    for layer in network.children():
        assert isinstance(layer, Layer)
        zeros = torch.zeros(layer.weight.shape[1] // layer.kernel**2)
        if layer is network.stem:
            zeros[:] = ZERO
        elif layer is network.fusion:
            zeros[FEATURES:] = ZERO
        packed.append(pack(layer, INPUT_UNIT if layer is network.stem else UNIT, zeros))
    return b"".join(packed)


def test_crop(view: int) -> Pixels:
    """A checked square on stripes, which moves and grows from view to view."""
    y, x, color = np.indices((CROP, CROP, 3))
    left, top = x - 32 - 3 * view, y - 32 + 2 * view
    is_inside = (left >= 0) & (left < 32 + view) & (top >= 0) & (top < 32 + 2 * view)
    checks = 120 + (left // 5 * 7 + top // 6 * 3 + color) % 5 * 30
    return as_pixels(np.where(is_inside, checks, (x + 2 * y + 9 * color) % 60))


def answers_of(network: Network) -> str:
    """The six outputs of each cell, for the third test crop with the first two as templates."""
    described = network.describe(encode([test_crop(view) for view in range(3)]))
    initial = Template.of(described.of(slice(0, 1)), torch.tensor([[0.0, 0, 1, 1]]))
    online = Template.of(described.of(slice(1, 2)), torch.tensor([[0.1, -0.05, 1.05, 1.1]]))
    [outputs] = network.outputs(described.of(slice(2, 3)), initial, online).tolist()
    return "".join(" ".join(f"{number:.3f}" for number in cell) + "\n" for cell in outputs)


def load(checkpoint: Path) -> Network:
    """With the running mean of the weights."""
    saved, network = torch.load(checkpoint)["average"], Network()
    network.load_state_dict({name: saved[f"module.{name}"] for name in network.state_dict()})
    return network.eval()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("out", type=Path, help="the folder for weights.bin and answers.txt")
    arguments = parser.parse_args()
    network = load(arguments.checkpoint)
    with torch.no_grad():
        (arguments.out / "weights.bin").write_bytes(weights_of(network))
        (arguments.out / "answers.txt").write_text(answers_of(network))


if __name__ == "__main__":
    main()
