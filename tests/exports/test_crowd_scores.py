"""`rcacf eval --crowd` beside TrackEval. This needs the `rcacf` command on the PATH."""

import subprocess

import numpy as np
import pytest
import trackeval
from pytest import approx

FRAMES = 60
SEQUENCES = "one", "two"


def write_sequence(root, name, rng):
    """Walkers and distractors, and a tracker that errs, misses, invents and swaps them."""
    truth, results = [], []
    for number in range(1, 13):
        first, last = sorted(rng.integers(1, FRAMES + 1, 2))
        start, velocity = rng.uniform(0, 150, 2), rng.normal(0, 2, 2)
        is_scored, track = number < 10, number
        kind = 1 if is_scored else rng.choice([3, 7, 12])
        for frame in range(first, last + 1):
            box = np.array([*(start + velocity * (frame - first)), 30, 60])
            truth.append([frame, number, *box, is_scored, kind, 1])
            track = rng.integers(1, 30) if rng.random() < 0.05 else track
            if rng.random() < 0.85 and not any(row[:2] == [frame, track] for row in results):
                results.append([frame, track, *(box + rng.normal(0, 4, 4)), 1, -1, -1, -1])
    for path, rows in (f"gt/{name}/gt/gt.txt", truth), (f"trackers/it/data/{name}.txt", results):
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        np.savetxt(root / path, rows, "%.6g", ",")


@pytest.mark.parametrize("seed", range(8))
def test_the_scores_are_trackevals(tmp_path, seed):
    rng = np.random.default_rng(seed)
    for name in SEQUENCES:
        write_sequence(tmp_path, name, rng)
    command = ["rcacf", "eval", "gt", "--crowd", "--no-run", "--results", "trackers/it/data"]
    overall = subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()[-1]

    dataset = trackeval.datasets.MotChallenge2DBox(
        {
            "GT_FOLDER": str(tmp_path / "gt"),
            "TRACKERS_FOLDER": str(tmp_path / "trackers"),
            "SKIP_SPLIT_FOL": True,
            "SEQ_INFO": dict.fromkeys(SEQUENCES, FRAMES),
        }
    )
    raw = {name: dataset.get_raw_seq_data("it", name) for name in SEQUENCES}
    data = {name: dataset.get_preprocessed_seq_data(raw[name], "pedestrian") for name in raw}
    scores = {}
    for metric in trackeval.metrics.HOTA(), trackeval.metrics.CLEAR(), trackeval.metrics.Identity():
        scores |= metric.combine_sequences(
            {name: metric.eval_sequence(data[name]) for name in data}
        )
    expected = [np.mean(scores[name]) for name in ("HOTA", "DetA", "AssA", "IDF1", "MOTA", "IDSW")]
    assert [float(cell) for cell in overall.split("|")[2:8]] == approx(expected, abs=2e-4)
