"""Follows objects through video, on one CPU core.

>>> tracker = rcacf.Tracker(first_image, (128, 79, 64, 78))
>>> estimate = tracker.update(next_image)
>>> if estimate.status == rcacf.Status.TRACKING:
...     x, y, width, height = estimate.bbox
"""

from ._label import Review, Row, Track, label
from ._native import MultiTracker, Tracker
from ._opencv import TrackerRCACF
from ._values import Box, Error, Estimate, Status

__all__ = [
    "Box",
    "Error",
    "Estimate",
    "MultiTracker",
    "Review",
    "Row",
    "Status",
    "Track",
    "Tracker",
    "TrackerRCACF",
    "label",
]
