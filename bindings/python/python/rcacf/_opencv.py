from typing import Any

import numpy as np

from ._native import Tracker
from ._values import Error, Image, Numbers, Status


class TrackerRCACF:
    """Stands in for `cv2.TrackerCSRT` and its kin. The arguments are those of `Tracker`."""

    def __init__(self, preset: str = "default", **settings: Any) -> None:
        self._settings: dict[str, Any] = {"preset": preset, **settings}
        self.tracker: Tracker | None = None
        """After `init`, for all that OpenCV has no call for."""

    @classmethod
    def create(cls, preset: str = "default", **settings: Any) -> "TrackerRCACF":
        """The constructor, as OpenCV spells it."""
        return cls(preset, **settings)

    def init(self, image: Image, boundingBox: Numbers) -> bool:
        """Starts anew on `(x, y, width, height)`. Returns True, which older scripts test for."""
        self.tracker = Tracker(_readable(image), boundingBox, **self._settings)
        return True

    def update(self, image: Image) -> tuple[bool, tuple[int, int, int, int]]:
        """Whether the target is surely tracked, and the best guess at its box in whole pixels.

        After a False, keep calling: the target may be found again.
        """
        if self.tracker is None:
            raise Error("call init before update")
        estimate = self.tracker.update(_readable(image))
        x, y, width, height = map(round, estimate.bbox)
        return estimate.status is Status.TRACKING, (x, y, width, height)


def _readable(image: Image) -> Image:
    """The image itself if `Tracker` can borrow it, or else a copy that it can."""
    if type(image).__name__ == "UMat":
        image = image.get()  # type: ignore[attr-defined]
    if not isinstance(image, np.ndarray) or image.ndim not in (2, 3) or image.size == 0:
        return image  # `Tracker` says what is wrong with it.
    if image.dtype != np.uint8 and image.shape[2:] == (4,):
        image = image[..., :3]
    if image.dtype not in (np.uint8, np.uint16) and image.dtype.kind in "uif":
        image = _sixteen_bits(image)
    row = image[0]
    has_packed_rows = row.flags.c_contiguous and image.strides[0] >= row.nbytes
    return image if has_packed_rows and image.flags.aligned else image.copy(order="C")


def _sixteen_bits(image: Image) -> Image:
    """Values of any range, spread over 16 bits. The tracker stretches their contrast anyway."""
    values = image.astype(np.float64)
    finite = values[np.isfinite(values)]
    low, high = (finite.min(), finite.max()) if finite.size else (0.0, 0.0)
    shares = np.nan_to_num((values - low) / (high - low or 1.0)).clip(0, 1)
    return np.asarray(shares * np.iinfo(np.uint16).max, np.uint16)
