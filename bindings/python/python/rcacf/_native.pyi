from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias, final

from numpy.typing import NDArray

from ._values import Estimate, Image, Numbers

__all__ = ["MultiTracker", "Tracker"]

_Color: TypeAlias = Literal["bgr", "rgb"]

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
    def update(self, image: Image) -> dict[int, Estimate]: ...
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
