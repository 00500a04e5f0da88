from typing import Any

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
        self.tracker = Tracker(image, boundingBox, **self._settings)
        return True

    def update(self, image: Image) -> tuple[bool, tuple[int, int, int, int]]:
        """Whether the target is surely tracked, and the best guess at its box in whole pixels.

        After a False, keep calling: the target may be found again.
        """
        if self.tracker is None:
            raise Error("call init before update")
        estimate = self.tracker.update(image)
        x, y, width, height = map(round, estimate.bbox)
        return estimate.status is Status.TRACKING, (x, y, width, height)
