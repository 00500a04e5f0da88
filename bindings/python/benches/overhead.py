"""What a call from Python costs over one from Rust.

An update takes 100 times as long, and varies by more. So this times the same way in and out with no
tracking between: an update of no targets, which borrows the image and releases the GIL, and the making
of one estimate.
"""

from timeit import repeat

import numpy as np

import rcacf

CALLS = 20_000

canvas = np.random.default_rng(0).integers(0, 256, (800, 1400, 3), np.uint8)
tracker, empty = rcacf.Tracker(canvas, (40, 40, 64, 64)), rcacf.MultiTracker("paper")
for name, image in ("contiguous", canvas), ("slice", canvas[40:760, 60:1340]):
    scope = {"empty": empty, "tracker": tracker, "image": image}
    seconds = min(repeat("empty.update(image); tracker.estimate", number=CALLS, globals=scope))
    print(f"{name}: {1e6 * seconds / CALLS:.2f} µs")
