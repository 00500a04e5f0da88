"""What the network gets wrong of some scenes."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from network import CENTERS, Network, Template, best_boxes, encode
from scenes import SEARCHES, Scene

LABEL_WIDTH = 0.17
"""Of the Gaussian around the target's centre, in its sides."""


class Losses(NamedTuple):
    place: Tensor
    """The cross-entropy over the cells and "absent"."""
    box: Tensor
    quality: Tensor
    identity: Tensor

    def total(self) -> Tensor:
        return self.place + 4 * self.box + 0.5 * self.quality + 0.3 * self.identity


def iou(a: Tensor, b: Tensor) -> Tensor:
    start, end = torch.maximum(a[..., :2], b[..., :2]), torch.minimum(a[..., 2:], b[..., 2:])
    shared, size_a, size_b = (
        (end - start).clamp(min=0),
        a[..., 2:] - a[..., :2],
        b[..., 2:] - b[..., :2],
    )
    both, area_a, area_b = (size[..., 0] * size[..., 1] for size in (shared, size_a, size_b))
    return both / (area_a + area_b - both)


def mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1e-6)


def measure(network: Network, scenes: list[Scene]) -> Losses:
    count = len(scenes)
    # By view and then by scene, so that the crops of one role lie together.
    pictures = [scene.pictures[view] for view in range(1 + SEARCHES) for scene in scenes]
    targets = torch.tensor([scene.targets[1:] for scene in scenes]).transpose(0, 1).flatten(0, 1)
    presence = torch.tensor([scene.presence[1:] for scene in scenes]).T.reshape(-1, 1).float()
    believed = torch.tensor([scene.believed for scene in scenes]).transpose(0, 1).flatten(0, 1)
    own = torch.arange(count).repeat(SEARCHES)
    online = own + count * torch.tensor([scene.online for scene in scenes]).T.flatten()

    with torch.autocast("cpu", torch.bfloat16):
        described = network.describe(encode(pictures))
        # Half of the online templates are boxed by the network itself, as when it tracks.
        with torch.no_grad():
            network.eval()
            half = count // 2
            first = Template.of(described.of(slice(half)), believed[:half])
            said = network.predict(described.of(slice(count, count + half)), first, first)
            scores = said.scores - CENTERS.square().sum(1) / (2 * 0.35**2)
            believed[count : count + half] = best_boxes(said, scores)
            network.train()
        templates = Template.of(described.of(slice(len(believed))), believed)
        search = described.of(slice(count, None))
        said = network.predict(search, templates.of_crops(own), templates.of_crops(online))

    centers, sizes = targets[:, None, :2], targets[:, None, 2:]
    distances = ((CENTERS - centers) / sizes.clamp(min=0.6)).square().sum(2)
    labels = presence * (-distances / (2 * LABEL_WIDTH**2)).clamp(min=-1e4).softmax(1)
    place = functional.cross_entropy(
        functional.pad(said.scores, (0, 1)), torch.cat([labels, 1 - presence], 1)
    )

    edges = torch.cat([centers - sizes / 2, centers + sizes / 2], 2)
    boxed = labels * torch.tensor([scene.has_tight_boxes for scene in scenes])[own, None]
    overlap = iou(said.edges, edges)
    box = mean(1 - overlap + 0.5 * (said.edges - edges).abs().mean(2), boxed)
    surprise = functional.binary_cross_entropy_with_logits(
        said.quality, overlap.detach(), reduction="none"
    )

    # The target's cells are to be nearer to its own initial template than to the other scenes'.
    seen = functional.normalize((labels[:, None] @ search.identities.float())[:, 0], dim=1)
    identities = torch.tensor([scene.identity for scene in scenes])
    is_repeat = (identities[:, None] == identities).fill_diagonal_(False)[own]
    logits = (14 * seen @ templates.identity[:count].T).masked_fill(is_repeat, -30)
    identity = mean(functional.cross_entropy(logits, own, reduction="none"), presence[:, 0])
    return Losses(place, box, mean(surprise, boxed), identity)
