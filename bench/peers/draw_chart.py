"""Draws nbor beside its peers, from the tables that `make bench` prints.

Usage: draw_chart.py BENCHMARK_OUTPUT CHART.svg
"""

import re
import sys
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

# The title of each table to draw, and that of its panel.
PANELS = {
    "Melt in other engines, half list": "Lennard-Jones liquid",
    "Grains in 3D, radii spread 100:1": "Grains, radii spread 100:1",
    "SPH, clumps": "Clustered SPH cloud",
    "32 nearest, clumps": "32 nearest neighbors",
}
OURS, THEIRS = "#1f6feb", "#9aa4af"


def times_in(output: str, title: str) -> dict[str, float]:
    """Nanoseconds per particle by code, slowest first."""
    table = re.search(rf"^{re.escape(title)}: .*\n\n((?:\|.*\n)+)", output, re.MULTILINE)
    rows = [line.split("|") for line in table[1].splitlines()[2:]] if table else []
    if len(rows) < 2:
        sys.exit(f"draw_chart.py: no table '{title}' has both nbor and a peer")
    rows.sort(key=lambda cells: -float(cells[2]))
    return {cells[1].strip(): float(cells[2]) for cells in rows}


def draw(output: str, chart: str) -> None:
    tables = {label: times_in(output, title) for title, label in PANELS.items()}
    heights = [len(times) for times in tables.values()]
    figure = Figure(figsize=(7, 0.23 * sum(heights) + 0.4 * len(heights)), layout="constrained")
    grid = figure.add_gridspec(len(heights), height_ratios=heights)
    for row, (label, times) in enumerate(tables.items()):
        panel = figure.add_subplot(grid[row])
        colors = [OURS if name == "nbor" else THEIRS for name in times]
        bars = panel.barh(list(times), list(times.values()), color=colors)
        panel.bar_label(bars, [f"{time:,.0f} ns" for time in times.values()], padding=4)
        panel.set_title(label, loc="left", fontsize=10, fontweight="bold")
        panel.set(xticks=[], xlim=(0, 1.15 * max(times.values())), frame_on=False)
        panel.tick_params(left=False)
        panel.invert_yaxis()
    figure.supxlabel("Time per particle to build the list on one core", fontsize=10)
    # Text stays text, and the same figures give the same file.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "nbor"}):
        figure.savefig(chart, metadata={"Date": None})


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    draw(Path(sys.argv[1]).read_text(), sys.argv[2])
