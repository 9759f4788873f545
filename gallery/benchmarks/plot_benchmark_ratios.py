"""
Every race
==========

The saved benchmark, a mark for each race. Run it from a checkout of the book.
"""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.ticker import NullLocator

from benchmarks.race import EARLIER
from benchmarks.report import MAIN_PEER, ratios
from mlbook.plotting import BLUE, GREY, INK, RED, subplots

races = ratios()
races = races[~races["library"].isin(["floor", EARLIER])].copy()
races["job"] = races["work"].where(races["step"] != "predict", "every predict")
jobs = races.groupby("job")["ratio"].median().sort_values().index
height = jobs.get_indexer(races["job"])
ratio, main = races["ratio"].clip(0.1, 1000), races["library"] == MAIN_PEER

figure, ax = subplots(height=0.7 + 0.13 * len(jobs))
ax.axvspan(0.08, 1, color=RED, alpha=0.1, linewidth=0)
ax.axvline(2, color=GREY, linestyle="--", linewidth=1)
for rows, shift, marker, colour, name in [
    (main, 0.15, "o", BLUE, "against scikit-learn"),
    (~main, -0.15, "x", INK, "against another library"),
]:
    style = {"marker": marker, "color": colour, "alpha": 0.55, "linewidths": 0.8}
    ax.scatter(ratio[rows], height[rows] + shift, s=9, label=name, **style)
ax.set(xscale="log", xlim=(0.08, 1200), ylim=(-0.7, len(jobs) - 0.3))
ax.set_xticks(
    [0.1, 0.3, 1, 2, 10, 100, 1000], ["≤0.1", "0.3", "1", "2", "10", "100", "≥1000"]
)
ax.xaxis.set_minor_locator(NullLocator())
ax.set_yticks(np.arange(len(jobs)), jobs, fontsize=7.5)
ax.set_xlabel("the peer's time divided by ours")
figure.legend(loc="outside upper right", ncols=2, markerscale=1.6)
plt.show()
