"""Hard negatives: asks the network what it would mistake for each target."""

from itertools import batched
from random import Random

import numpy as np
import torch
from torch import Tensor

from geometry import CROP, Box, Pixels, crop
from library import Clip, Cutout, Library
from network import CENTERS, Network, Template, best_boxes, encode
from painting import UPRIGHT, draw

LOOK_ALIKES = 12
BATCH = 64


def templates_of(network: Network, pictures: list[Pixels]) -> Template:
    boxes = torch.tensor([Box()] * len(pictures)).float()
    return Template.of(network.describe(encode(pictures)), boxes)


def find_look_alikes(network: Network, cutouts: list[Cutout]) -> None:
    ground = np.full((CROP, CROP, 3), 128, np.uint8)
    pictures = (draw(cutout.views[0], UPRIGHT, Box()).over(ground) for cutout in cutouts)
    identities = torch.cat(
        [templates_of(network, list(batch)).identity for batch in batched(pictures, BATCH)]
    )
    # The very nearest are the cutout itself and, often, another photo of the same thing.
    skipped = 2
    for start in range(0, len(cutouts), BATCH):
        likeness = identities[start : start + BATCH] @ identities.T
        nearest = likeness.topk(skipped + LOOK_ALIKES).indices[:, skipped:].tolist()
        for cutout, look_alikes in zip(cutouts[start : start + BATCH], nearest, strict=True):
            cutout.look_alikes = look_alikes


def find_decoys(network: Network, clip: Clip, random: Random) -> None:
    """Keeps the most deceptive of the known decoys and of some new places."""
    trials, kept = (80, 24) if len(clip.shots) > 15 else (4, 3)
    places = list(clip.decoys)
    for index in random.choices(range(len(clip.shots)), k=trials):
        picture, target = clip.shots[index]
        x, y = random.uniform(0, picture.shape[1]), random.uniform(0, picture.shape[0])
        places.append((index, target._replace(x=x, y=y)))
    pictures = [crop(clip.shots[index].picture, place) for index, place in places]
    template = templates_of(network, [crop(*random.choice(clip.shots))])
    template = template.of_crops(torch.zeros(len(places), dtype=torch.long))
    said = network.predict(network.describe(encode(pictures)), template, template)

    targets = torch.tensor([clip.shots[index].box.seen_from(place) for index, place in places])
    is_target: Tensor = (CENTERS - targets[:, None, :2]).abs().amax(2) < 0.9
    scores = said.scores.masked_fill(is_target, -torch.inf)
    boxes = best_boxes(said, scores).tolist()
    clip.decoys = [
        (places[at][0], places[at][1].at(Box(*boxes[at][:2])))
        for at in scores.amax(1).topk(kept).indices.tolist()
    ]


def mine(network: Network, library: Library, kinds: list[str], random: Random) -> None:
    network.eval()
    with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
        for kind in kinds:
            if kind in library.cutouts:
                find_look_alikes(network, library.cutouts[kind])
            for clip in library.clips.get(kind, []):
                find_decoys(network, clip, random)
    network.train()
