"""The weights as the crate reads them, and answers by which its inference is tested."""

from pathlib import Path

import torch
from torch import Tensor, nn

from network import CROP, BoxHead

WEIGHT_UNIT = 4096


def write_weights(head: BoxHead, path: Path) -> None:
    """Little-endian 16-bit integers. A layer is its weights by row, column, input and output, then
    its biases."""

    def parts(layer: nn.Module) -> list[Tensor]:
        return [layer.get_parameter("weight").permute(2, 3, 1, 0), layer.get_parameter("bias")]

    tensors = [part for layer in head.layers() for part in parts(layer)]
    tensors.append(head.place.permute(1, 2, 0))
    values = (torch.cat([tensor.detach().flatten() for tensor in tensors]) * WEIGHT_UNIT).round()
    if values.abs().max() > torch.iinfo(torch.int16).max:
        raise ValueError("a weight does not fit in 16 bits")
    path.write_bytes(values.numpy().astype("<i2").tobytes())


def test_crop(view: int) -> Tensor:
    """A checked square on stripes, which moves and grows from view to view."""
    y, x, color = torch.meshgrid(*(torch.arange(n) for n in (CROP, CROP, 3)), indexing="ij")
    left, top = x - 16 - 2 * view, y - 16 + view
    is_inside = (left >= 0) & (left < 32 + view) & (top >= 0) & (top < 32 + 2 * view)
    checks = 120 + (left // 5 * 7 + top // 6 * 3 + color) % 5 * 30
    return torch.where(is_inside, checks, (x + 2 * y + 9 * color) % 60).to(torch.uint8)


def write_answers(head: BoxHead, path: Path) -> None:
    """For the third test crop: its four edges, the chance of presence, and the overlap to expect."""
    crops = torch.stack([test_crop(view) for view in range(3)])
    with torch.no_grad():
        said = head(crops[None], torch.tensor([[0, 1]]))
    numbers = [*said.edges[1], said.presence[1].sigmoid(), said.overlap[1].sigmoid()]
    path.write_text(" ".join(f"{number:.6f}" for number in numbers) + "\n")
