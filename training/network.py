"""The network. For each of 12 x 12 cells of a crop it gives a score, a box and the IoU to expect.

Every activation is cut off at 0 and `CEILING`, so that the crate can hold it in a byte.
"""

from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from geometry import CONTEXT, Pixels

UNIT = 20
"""The byte that stands for an activation of 1."""
INPUT_UNIT = 32
CEILING = 127 / UNIT
ZERO = 64
"""The byte that stands for 0 where a value has a sign."""
CELLS = 12
TEMPLATE_CELLS = 8
HEADS, KEY_SIZE, IDENTITY_SIZE = 2, 32, 32
FEATURES = 96
SHARPNESS = 12
"""What a cosine is multiplied by before the attention's softmax."""
READINGS = 4
"""What a head reads from a template: how well a cell matches, whether inside the box, and where."""


def cell_centers(cells: int) -> Tensor:
    """The x and y of the middle `cells` x `cells` cells, in box sides."""
    steps = (torch.arange(cells) - (cells - 1) / 2) * CONTEXT / CELLS
    return torch.cartesian_prod(steps, steps).flip(1)


CENTERS, TEMPLATE_CENTERS = cell_centers(CELLS), cell_centers(TEMPLATE_CELLS)


def encode(pictures: list[Pixels]) -> Tensor:
    """Red, green and blue at half their values, and grey against the crop's own contrast."""
    encoded = np.empty((len(pictures), *pictures[0].shape[:2], 4), np.uint8)
    matrix = np.eye(4, 4, dtype=np.float32) * np.float32(127 / 255)
    for picture, result in zip(pictures, encoded, strict=True):
        grey = cv2.transform(picture, np.full((1, 3), 1 / 3, np.float32))
        mean, deviation = (statistic.item() for statistic in cv2.meanStdDev(grey))
        gain = 18 / (deviation + 5)
        matrix[3] = gain / 3, gain / 3, gain / 3, ZERO - gain * mean
        cv2.transform(picture, matrix, result)
    return torch.from_numpy(encoded).clamp_(max=127)


class Layer(nn.Module):
    """A convolution. Unless it is linear, it is normalised, added to a skip and rectified."""

    def __init__(
        self, inputs: int, outputs: int, kernel: int, stride: int = 1, is_linear: bool = False
    ) -> None:
        super().__init__()
        self.kernel, self.stride = kernel, stride
        taps = kernel * kernel * inputs
        self.weight = nn.Parameter(torch.randn(outputs, taps) * 0.6 / taps**0.5)
        """By output, and then by row, column and input."""
        self.bias = nn.Parameter(torch.zeros(outputs)) if is_linear else None
        self.norm = None if is_linear else nn.BatchNorm2d(outputs)

    def forward(self, cells: Tensor, skip: Tensor | None = None) -> Tensor:
        weight = self.weight.unflatten(1, (self.kernel, self.kernel, -1)).permute(0, 3, 1, 2)
        padding = (self.kernel - self.stride + 1) // 2
        sums = functional.conv2d(cells, weight, self.bias, self.stride, padding)
        if self.norm is None:
            return sums
        sums = self.norm(sums)
        return functional.hardtanh(sums if skip is None else sums + skip, 0, CEILING)


class Description(NamedTuple):
    """Of some crops. The keys and the identities have unit length."""

    features: Tensor
    keys: Tensor
    """By crop, cell, head and channel."""
    identities: Tensor
    """By crop, cell and channel."""

    def of(self, crops: slice) -> "Description":
        return Description(*(part[crops] for part in self))


class Template(NamedTuple):
    keys: Tensor
    """By crop, head, channel and cell."""
    values: Tensor
    """By crop and cell: 1, how far the cell is inside the box, and where."""
    identity: Tensor

    @staticmethod
    def of(description: Description, boxes: Tensor) -> "Template":
        """`boxes` holds the target's centre and size in each crop."""
        first = (CELLS - TEMPLATE_CELLS) // 2
        middle = slice(first, first + TEMPLATE_CELLS)
        keys, identities = (
            part.unflatten(1, (CELLS, CELLS))[:, middle, middle].flatten(1, 2)
            for part in description[1:]
        )
        places = (TEMPLATE_CENTERS - boxes[:, None, :2]) / boxes[:, None, 2:]
        inside = (8 * (0.5 - places.abs().amax(2, keepdim=True))).clamp(-1, 1)
        values = torch.cat([torch.ones_like(inside), inside, (2 * places).clamp(-3, 3)], 2)
        weights = (-places.square().sum(2, keepdim=True) / (2 * 0.3**2)).softmax(1)
        identity = functional.normalize((weights * identities).sum(1), dim=1)
        return Template(keys.permute(0, 2, 3, 1), values, identity)

    def of_crops(self, crops: Tensor) -> "Template":
        return Template(*(part[crops] for part in self))


class Prediction(NamedTuple):
    """By crop and cell."""

    scores: Tensor
    """The log-odds of the target's centre being in the cell, against its being absent."""
    edges: Tensor
    quality: Tensor
    """The logit of the IoU to expect."""


def doubled(cells: Tensor) -> Tensor:
    return functional.interpolate(cells, scale_factor=2)


def by_cell(cells: Tensor) -> Tensor:
    return cells.permute(0, 2, 3, 1).flatten(1, 2)


class Network(nn.Module):
    """The layers are stored in the order in which they are declared."""

    def __init__(self) -> None:
        super().__init__()
        self.stem, self.fine = Layer(4, 32, 6, 4), Layer(32, 32, 3)
        self.to_middle, self.middle = Layer(32, 64, 3, 2), Layer(64, 64, 3)
        self.to_coarse, self.coarse = Layer(64, 128, 3, 2), Layer(128, 128, 3)
        self.top_down, self.lateral = Layer(128, FEATURES, 1), Layer(64, FEATURES, 1)
        self.embedding = Layer(FEATURES, HEADS * KEY_SIZE + IDENTITY_SIZE, 1, is_linear=True)
        self.fusion = Layer(FEATURES + 2 * (HEADS * READINGS + IDENTITY_SIZE), 64, 1)
        self.local = Layer(64, 64, 3)
        self.to_wide, self.wide = Layer(64, 96, 3, 2), Layer(96, 96, 3)
        self.from_wide, self.last = Layer(96, 64, 1), Layer(64, 64, 3)
        self.output = Layer(64, 6, 1, is_linear=True)
        with torch.no_grad():
            self.output.weight.mul_(0.1)
            self.output.get_parameter("bias")[0] = -4

    def describe(self, encoded: Tensor) -> Description:
        dtype = torch.bfloat16 if torch.is_autocast_enabled("cpu") else torch.float32
        cells = self.stem(encoded.permute(0, 3, 1, 2).to(dtype).sub_(ZERO).div_(INPUT_UNIT))
        cells = self.to_middle(self.fine(cells, cells))
        middle = self.middle(cells, cells)
        cells = self.to_coarse(middle)
        features = self.lateral(middle, doubled(self.top_down(self.coarse(cells, cells))))
        embedded = by_cell(self.embedding(features)).unflatten(2, (HEADS + 1, KEY_SIZE))
        embedded = embedded * (embedded.square().sum(3, keepdim=True) + 1e-6).rsqrt()
        return Description(by_cell(features), embedded[:, :, :HEADS], embedded[:, :, HEADS])

    def outputs(self, search: Description, initial: Template, online: Template) -> Tensor:
        queries, matches = SHARPNESS * search.keys.transpose(1, 2), []
        for template in initial, online:
            sums = ((queries @ template.keys).exp() @ template.values[:, None]).float()
            readings = torch.cat([sums[..., :1].log() / 3 - 3.5, sums[..., 1:] / sums[..., :1]], 3)
            matches.append(readings.transpose(1, 2).flatten(2).to(queries.dtype))
            matches.append(search.identities * (16 * template.identity[:, None]).to(queries.dtype))
        signed = functional.hardtanh(torch.cat(matches, 2), -ZERO / UNIT, (127 - ZERO) / UNIT)
        cells = torch.cat([search.features, signed], 2).unflatten(1, (CELLS, CELLS))
        cells = self.fusion(cells.permute(0, 3, 1, 2))
        local = self.local(cells, cells)
        cells = self.to_wide(local)
        cells = self.last(local, doubled(self.from_wide(self.wide(cells, cells))))
        return by_cell(self.output(cells)).float()

    def predict(self, search: Description, initial: Template, online: Template) -> Prediction:
        outputs = self.outputs(search, initial, online)
        reach = 0.5 * outputs[..., 1:5].clamp(-3, 2).exp()
        edges = torch.cat([CENTERS - reach[..., :2], CENTERS + reach[..., 2:]], 2)
        return Prediction(outputs[..., 0], edges, outputs[..., 5])


def best_boxes(prediction: Prediction, scores: Tensor) -> Tensor:
    """The centre and size of the box of each crop's highest score."""
    edges = prediction.edges[torch.arange(len(scores)), scores.argmax(1)]
    return torch.cat([(edges[:, :2] + edges[:, 2:]) / 2, edges[:, 2:] - edges[:, :2]], 1)
