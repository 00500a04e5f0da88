"""The box head. `src/refine/head` is the same network, for one crop at a time.

Lengths are in sides of the box around which a crop was cut, so a crop spans -1 to 1.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

CROP = 64
EMBEDDING = 32
OWN = 16
WIDTH = 48
COARSE_WIDTH = 64
MATCHES = 5
SHARPNESS = 12.0
"""Cosines are multiplied by this before the softmax."""
CONTRAST_FLOOR = 0.02
DARKNESS = 30 / 255
CHROMA_GAIN = 2.0
GREY_GAIN = 3.0


class Prediction(NamedTuple):
    edges: Tensor
    """Left, top, right and bottom."""
    presence: Tensor
    """The logit of the target being in the crop."""
    overlap: Tensor
    """The logit of the IoU to expect of `edges`, if it is."""
    mask: Tensor
    """Logits on 16 x 16 cells, which serve only as a second loss."""


def cell_centers(side: int) -> Tensor:
    """The x and y of each cell, row by row."""
    steps = (torch.arange(side) + 0.5) * 2 / side - 1
    return torch.cartesian_prod(steps, steps).flip(1)


def key_values() -> Tensor:
    """What a match with each key of two views tells, in channels of that view's own.

    They are a one to count the match by, whether the key is in the box, and where it is.
    """
    centers = cell_centers(8)
    inside = (centers.abs() < 0.5).all(1, keepdim=True).float()
    values = torch.cat([torch.ones_like(inside), 2 * inside - 1, 2 * centers], 1)
    zeros = torch.zeros_like(values)
    return torch.cat([torch.cat([values, zeros], 1), torch.cat([zeros, values], 1)])


def unit(vectors: Tensor) -> Tensor:
    return vectors * ((vectors * vectors).sum(-1, keepdim=True) + 1e-4).rsqrt()


def pixel_channels(crops: Tensor) -> Tensor:
    """Grey against the crop's own contrast, then the crate's `Color`: grey and two of chroma.

    The last three do not depend on the surroundings, so a target keeps its colours on any ground.
    """
    red, green, blue = (crops.permute(3, 0, 1, 2).contiguous() / 255).unbind()
    grey = 0.299 * red + 0.587 * green + 0.114 * blue
    centered = grey - grey.mean((1, 2), keepdim=True)
    deviation = (centered * centered).mean((1, 2), keepdim=True).sqrt()
    per_brightness = CHROMA_GAIN / (red + green + blue + DARKNESS)
    channels = [
        centered / (deviation + CONTRAST_FLOOR),
        GREY_GAIN * (grey - 0.5),
        3 * (red - green) * per_brightness,
        1.7 * (red + green - 2 * blue) * per_brightness,
    ]
    return torch.stack(channels, 3).permute(0, 3, 1, 2)


class BoxHead(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = nn.ModuleList(
            [nn.Conv2d(4, 16, 3, 2, 1), nn.Conv2d(16, 32, 3, 2, 1), nn.Conv2d(32, 32, 3, 1, 1)]
        )
        self.embed = nn.Conv2d(32, EMBEDDING, 1)
        self.own = nn.Conv2d(32, OWN, 1)
        self.gather = nn.Conv2d(OWN + 2 * MATCHES, WIDTH, 3, 2, 1)
        self.place = nn.Parameter(
            torch.randn(WIDTH, 2).matmul(cell_centers(8).T).view(-1, 8, 8) / 4
        )
        self.coarse = nn.ModuleList(
            [
                nn.Conv2d(WIDTH, COARSE_WIDTH, 3, 2, 1),
                nn.Conv2d(COARSE_WIDTH, COARSE_WIDTH, 3, 1, 1),
            ]
        )
        self.spread = nn.Conv2d(COARSE_WIDTH, WIDTH, 1)
        self.mix = nn.ModuleList([nn.Conv2d(WIDTH, WIDTH, 3, 1, 1) for _ in range(2)])
        self.vote = nn.Conv2d(WIDTH, 16, 1)
        for layer in [*self.body, self.gather, self.coarse[0]]:
            nn.init.kaiming_normal_(layer.get_parameter("weight"))
        nn.init.normal_(self.vote.weight, std=0.01)

    def layers(self) -> list[nn.Module]:
        """In the order in which they are stored."""
        early = [*self.body, self.embed, self.own, self.gather]
        return [*early, *self.coarse, self.spread, *self.mix, self.vote]

    def forward(self, crops: Tensor, recent: Tensor) -> Prediction:
        """Answers for all views of each scene but the first.

        `crops` are bytes, by scene, view, row, column and colour. `recent` is the view that each is
        matched with, beside the first.
        """
        scenes, views = crops.shape[:2]
        embedding, own = self.describe(crops.flatten(0, 1))

        def by_view(cells: Tensor) -> Tensor:
            return torch.unflatten(cells.flatten(2).transpose(1, 2), 0, (scenes, views))

        queries = unit(by_view(embedding))
        keys = SHARPNESS * unit(by_view(functional.avg_pool2d(embedding, 2)))
        # A product with one-hot rows picks views faster than an index does, backwards.
        picks = torch.eye(views)[torch.stack([0 * recent, recent], 2)].flatten(1, 2)
        keys = (picks @ keys.flatten(2)).view(-1, 2 * 8 * 8, EMBEDDING)
        remembered = (picks[:, 1::2] @ queries.flatten(2)).view(scenes, views - 1, -1, EMBEDDING)
        first, queries = queries.split([1, views - 1], 1)
        in_place = torch.stack([(queries * view).sum(3) for view in (first, remembered)], 3)

        # A softmax, taken apart so that its normaliser tells how well a cell matched.
        weights = (queries.flatten(0, 1) @ keys.transpose(1, 2)).exp_()
        total, read = (weights @ key_values()).unflatten(2, (2, -1)).split([1, 3], 3)
        matches = [total.log() / 3 - 4, read / total, 3 * in_place.flatten(0, 1)[..., None] - 2]
        cells = torch.cat([by_view(own)[:, 1:].flatten(0, 1), torch.cat(matches, 3).flatten(2)], 2)
        return self.decide(cells.unflatten(1, (16, 16)).permute(0, 3, 1, 2))

    def describe(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        cells = pixel_channels(crops)
        for layer in self.body:
            cells = layer(cells).relu_()
        return self.embed(cells), self.own(cells)

    def decide(self, cells: Tensor) -> Prediction:
        cells = (self.gather(cells) + self.place).relu_()
        cells = (cells + self.mix[0](cells)).relu_()
        coarse = self.coarse[0](cells).relu_()
        coarse = (coarse + self.coarse[1](coarse)).relu_()
        cells = (cells + functional.interpolate(self.spread(coarse), scale_factor=2)).relu_()
        cells = (cells + self.mix[1](cells)).relu_()
        votes = self.vote(cells)
        offsets, weights, mask, scores, _ = votes.flatten(2).split([4, 4, 4, 3, 1], 1)
        edges = ((cell_centers(8).T.repeat(2, 1) + offsets / 2) * weights.softmax(2)).sum(2)
        presence, overlap = (scores[:, :2] * scores[:, 2:].softmax(2)).sum(2).unbind(1)
        mask = functional.pixel_shuffle(mask.unflatten(2, (8, 8)), 2)[:, 0]
        return Prediction(edges, presence, overlap, mask)
