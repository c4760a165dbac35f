#!/usr/bin/env python3
"""Plots frame time against count: `sparkfield bench --json | benches/plot.py plot.png`. It needs matplotlib."""

import json
import sys
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

LINES: dict[str, str] = {"frame_ms": "whole frame", "step_ms": "spawn and step", "floor_ms": "plain read and write"}


def plot_measurements(measurements: list[dict[str, Any]], path: str) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for key, label in LINES.items():
        axes.loglog([row["live"] for row in measurements], [row[key] for row in measurements], marker="o", label=label)
    axes.axhline(1000 / 60, color="grey", linestyle="--", label="60 fps")
    axes.set(title=measurements[0]["adapter"], xlabel="live particles", ylabel="ms")
    axes.xaxis.set_major_formatter(EngFormatter(sep=" "))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    figure.savefig(path)


if __name__ == "__main__":
    plot_measurements(sorted(map(json.loads, sys.stdin), key=lambda row: row["live"]), sys.argv[1])
