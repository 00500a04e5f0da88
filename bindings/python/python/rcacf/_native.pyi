from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias, final

from numpy.typing import ArrayLike, NDArray

from ._label import Images, Origin
from ._values import Estimate, Image, Numbers, Pair

__all__ = ["MultiTracker", "Tracker", "label"]

_Color: TypeAlias = Literal["bgr", "rgb"]
_Row: TypeAlias = tuple[int, list[float], float, str, float, Pair, Origin]

def label(
    images: Images,
    targets: Sequence[tuple[str, Sequence[tuple[int, Numbers | None, bool]]]],
    preset: str,
    color: _Color,
    settings: dict[str, Any],
) -> list[tuple[list[_Row], list[tuple[int, int, int, float]]]]: ...

@final
class Tracker:
    def __new__(
        cls,
        image: Image,
        bbox: Numbers,
        preset: str = "default",
        *,
        color: _Color = "bgr",
        **settings: Any,
    ) -> Tracker: ...
    def update(self, image: Image) -> Estimate: ...
    def update_near(
        self, image: Image, hint: Numbers, others: Sequence[Numbers] | NDArray[Any] | None = None
    ) -> Estimate: ...
    def update_among(self, image: Image, others: Sequence[Numbers] | NDArray[Any]) -> Estimate: ...
    def locate(self, image: Image) -> Estimate: ...
    def correct(
        self,
        image: Image,
        bbox: Numbers,
        *,
        angle: float | None = None,
        frame_number: int | None = None,
    ) -> Estimate: ...
    def match_detections(
        self,
        image: Image,
        corners: ArrayLike,
        scores: ArrayLike,
        *,
        frame_number: int | None = None,
    ) -> int | None: ...
    def likeness(self, image: Image, bbox: Numbers) -> float: ...
    @property
    def is_corrected(self) -> bool: ...
    @property
    def estimate(self) -> Estimate: ...
    def set_restoration(self, restoration: str | Mapping[str, Any]) -> None: ...
    def set_selector(self, selector: str | Mapping[str, Any]) -> None: ...
    def report_camera_change(
        self,
        *,
        resolution: Sequence[int] | None = None,
        zoom: float | None = None,
        shift: Numbers | None = None,
        turn: float | None = None,
    ) -> None: ...
    def set_next_interval(self, intervals: float) -> None: ...
    @property
    def frame_number(self) -> int: ...
    @property
    def config(self) -> dict[str, Any]: ...
    def snapshot(self) -> bytes: ...
    @staticmethod
    def resume(snapshot: bytes, color: _Color = "bgr") -> Tracker: ...

@final
class MultiTracker:
    def __new__(
        cls, preset: str = "default", *, color: _Color = "bgr", **settings: Any
    ) -> MultiTracker: ...
    def add(self, image: Image, bbox: Numbers) -> int: ...
    def remove(self, target: int) -> Estimate: ...
    def update(
        self,
        image: Image,
        *,
        hints: dict[int, Numbers] | None = None,
        others: Sequence[Numbers] | NDArray[Any] | None = None,
    ) -> dict[int, Estimate]: ...
    def locate(self, image: Image) -> dict[int, Estimate]: ...
    def match_detections(
        self,
        image: Image,
        corners: ArrayLike,
        scores: ArrayLike,
        classes: ArrayLike | None = None,
        *,
        frame_number: int | None = None,
    ) -> list[int | None]: ...
    @property
    def needs_detections(self) -> bool: ...
    def class_of(self, target: int) -> int | None: ...
    def likeness(self, target: int, image: Image, bbox: Numbers) -> float: ...
    def is_corrected(self, target: int) -> bool: ...
    def set_restoration(self, restoration: str | Mapping[str, Any]) -> None: ...
    def set_selector(self, selector: str | Mapping[str, Any]) -> None: ...
    @property
    def estimates(self) -> dict[int, Estimate]: ...
    def correct(
        self,
        target: int,
        image: Image,
        bbox: Numbers,
        *,
        angle: float | None = None,
        frame_number: int | None = None,
    ) -> Estimate: ...
    def report_camera_change(
        self,
        *,
        resolution: Sequence[int] | None = None,
        zoom: float | None = None,
        shift: Numbers | None = None,
        turn: float | None = None,
    ) -> None: ...
    def set_next_interval(self, intervals: float) -> None: ...
    @property
    def frame_number(self) -> int: ...
    @property
    def config(self) -> dict[str, Any]: ...
    def snapshot(self) -> bytes: ...
    @staticmethod
    def resume(
        snapshot: bytes, color: _Color = "bgr", config: Mapping[str, Any] | None = None
    ) -> MultiTracker: ...
    def __len__(self) -> int: ...
