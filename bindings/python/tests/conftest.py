import cv2
import numpy as np
import pytest


@pytest.fixture(scope="session")
def canvas():
    noise = np.random.default_rng(1).integers(0, 256, (60, 80, 3), np.uint8)
    return cv2.resize(noise, (640, 480), interpolation=cv2.INTER_CUBIC)


@pytest.fixture
def pan(canvas):
    """Slices of the canvas, in which everything moves right by 2 pixels a frame."""
    return [canvas[100:340, 200 - 2 * time : 520 - 2 * time] for time in range(12)]
