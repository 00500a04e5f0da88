from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

_Rect: TypeAlias = tuple[float, float, float, float]

class Tracker:
    def __init__(self, preset: str, image: NDArray[np.uint8], rect: _Rect) -> None: ...
    def update(self, image: NDArray[np.uint8]) -> _Rect: ...

class Target:
    name: str
    frames: list[Path]
    first_box: _Rect
    def score(self, rects: list[_Rect]) -> tuple[float, float]: ...

def find_targets(folder: Path) -> list[Target]: ...
