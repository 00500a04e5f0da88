"""The loss, and the optimiser's step."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from network import BoxHead, Prediction

MATRIX_RATE = 0.008
OTHER_RATE = 0.003
DECAY = 0.02
MOMENTUM = 0.93


def overlap(a: Tensor, b: Tensor) -> Tensor:
    def area(start: Tensor, end: Tensor) -> Tensor:
        return (end - start).clamp(min=0).prod(1)

    shared = area(torch.maximum(a[:, :2], b[:, :2]), torch.minimum(a[:, 2:], b[:, 2:]))
    return shared / (area(a[:, :2], a[:, 2:]) + area(b[:, :2], b[:, 2:]) - shared + 1e-6)


def losses(said: Prediction, edges: Tensor, presence: Tensor, masks: Tensor) -> dict[str, Tensor]:
    iou, share = overlap(said.edges, edges), presence / presence.sum().clamp(min=1)
    sides = (edges[:, 2:] - edges[:, :2]).repeat(1, 2)
    mask_errors = cross_entropy(said.mask, masks.clamp(min=0), reduction="none")
    return {
        "iou": (1 - iou) @ share,
        "edges": 2 * ((said.edges - edges).abs() / sides).mean(1) @ share,
        "overlap": 0.5 * cross_entropy(said.overlap, iou.detach(), reduction="none") @ share,
        "presence": 0.3 * cross_entropy(said.presence, presence),
        "mask": 0.7 * (mask_errors * (masks >= 0)).mean(),
    }


class Optimizer:
    """Muon (Jordan et al., 2024) for the hidden layers' matrices, and Adam for the rest."""

    def __init__(self, head: BoxHead) -> None:
        self.matrices = [layer.get_parameter("weight") for layer in head.layers()[1:-1]]
        self.momenta = [torch.zeros(matrix.shape) for matrix in self.matrices]
        others = [one for one in head.parameters() if all(one is not m for m in self.matrices)]
        self.adam = torch.optim.Adam(others, OTHER_RATE, (0.9, 0.99), fused=True)

    @torch.no_grad()
    def step(self, pace: float) -> None:
        """`pace` is the share of the full learning rates."""
        self.adam.param_groups[0]["lr"] = OTHER_RATE * pace
        self.adam.step()
        for matrix, momentum in zip(self.matrices, self.momenta, strict=True):
            assert matrix.grad is not None
            momentum.lerp_(matrix.grad, 1 - MOMENTUM)
            update = orthogonalized(matrix.grad.lerp(momentum, MOMENTUM).flatten(1))
            matrix.mul_(1 - MATRIX_RATE * DECAY * pace)
            matrix.sub_(update.view(matrix.shape), alpha=MATRIX_RATE * pace)


def orthogonalized(matrix: Tensor) -> Tensor:
    """Brings all singular values near 1, by five Newton-Schulz steps."""
    matrix = matrix / (torch.linalg.matrix_norm(matrix) + 1e-9)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix
