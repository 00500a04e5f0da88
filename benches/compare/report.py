"""The comparison's table and plot."""

from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean, median

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter
from tabulate import tabulate

from trackers import PRESETS

SPEED_REFERENCES = ("MOSSE", "CSRT", "Vit")


@dataclass
class Record:
    """One tracker's measurements: a time for each update, and the rest for each target."""

    aucs: list[float] = field(default_factory=list)
    precisions: list[float] = field(default_factory=list)
    init_seconds: list[float] = field(default_factory=list)
    update_seconds: list[float] = field(default_factory=list)

    @property
    def frames_per_second(self) -> float:
        return len(self.update_seconds) / sum(self.update_seconds)


def table(records: dict[str, Record]) -> str:
    references = [name for name in SPEED_REFERENCES if name in records]

    def row(name: str, record: Record) -> dict[str, str]:
        speed = record.frames_per_second
        return {
            "Tracker": label(name),
            "AUC": f"{fmean(record.aucs):.3f}",
            "Precision": f"{fmean(record.precisions):.3f}",
            "Frames/s": f"{speed:,.0f}",
            "Median µs": f"{1e6 * median(record.update_seconds):,.0f}",
            "99th pct. µs": f"{1e6 * np.percentile(record.update_seconds, 99):,.0f}",
            "Init µs": f"{1e6 * median(record.init_seconds):,.0f}",
            **{
                f"× {other}": ratio(speed, records[other].frames_per_second) for other in references
            },
        }

    rows = [row(name, record) for name, record in records.items()]
    alignment = ["left"] + ["right"] * (len(rows[0]) - 1)
    return tabulate(rows, "keys", "pipe", disable_numparse=True, colalign=alignment)


def plot(records: dict[str, Record], scope: str, path: Path) -> None:
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    for name, record in records.items():
        point = record.frames_per_second, fmean(record.aucs)
        axes.scatter(*point, s=60, zorder=2, color="#d55e00" if name in PRESETS else "#0072b2")
        # `fast` lies close to `default`, so its label goes on the other side.
        offset = 0, -16 if name == "fast" else 8
        axes.annotate(label(name), point, offset, textcoords="offset points", ha="center")
    axes.set(title=scope, xscale="log", ylabel="Success AUC")
    axes.set_xlabel("Frames a second on one thread (log scale)")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.margins(0.15)
    axes.grid(alpha=0.3)
    figure.savefig(path, metadata={"Date": None})


def ratio(speed: float, reference: float) -> str:
    return np.format_float_positional(speed / reference, precision=3, fractional=False, trim="-")


def label(name: str) -> str:
    return f"rcacf {name}" if name in PRESETS else name
