"""Puts the last runs with AVX-512 and AVX2 into docs/performance.md, between its two marker comments."""

import re
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from results import TARGETS, Results

PAGE = Path(__file__).parents[1] / "docs/performance.md"
START, END = "<!-- results -->", "<!-- end of results -->"
MET, SHORT = "#0072B2", "#E69F00"


def chart(comparisons):
    figure = Figure(figsize=(10, 1.2 + 0.24 * len(comparisons)), layout="constrained")
    axes = figure.subplots()
    places = range(len(comparisons))
    colors = [SHORT if each.falls_short else MET for each in comparisons]
    axes.barh(places, [each.ratio - 1 for each in comparisons], left=1, height=0.65, color=colors)
    target = {"marker": "|", "markersize": 11, "markeredgewidth": 1.5, "color": "black", "linestyle": ""}
    axes.plot([each.target for each in comparisons], places, **target)
    for place, each in enumerate(comparisons):
        label = f"  {each.cells()['ratio']} {each.peer.partition(' (')[0]}"
        axes.text(max(each.ratio, each.target), place, label, va="center", fontsize=8)
    axes.set_yticks(places, [each.work for each in comparisons], fontsize=8)
    axes.set(xscale="log", xlabel="Times faster than the peer, on one thread", ylim=(len(places) - 0.4, -0.6))
    axes.set_xlim(right=8 * max(max(each.ratio, each.target) for each in comparisons))
    axes.xaxis.set_major_formatter("{x:,g}x")
    axes.spines[["top", "right"]].set_visible(False)
    keys = [Patch(color=MET), Patch(color=SHORT), Line2D([], [], **target)]
    labels = ["meets its target", "falls short", "target"]
    figure.legend(keys, labels, loc="outside upper right", ncols=3, frameon=False)
    return figure


def main():
    results = Results.load("avx512")
    narrower = {(each.row, each.work): each for each in Results.load("avx2").section(TARGETS)}
    for each in results.section(TARGETS):
        each.with_avx2 = narrower[each.row, each.work]
    image = PAGE.with_suffix(".png")
    block = f"{START}\n![Speed ratios and their targets]({image.name})\n\n{results.to_markdown()}{END}"
    text, found = re.subn(f"{START}.*{END}", lambda _: block, PAGE.read_text(), flags=re.DOTALL)
    if not found:
        raise SystemExit(f"{PAGE} needs the lines {START} and {END}.")
    PAGE.write_text(text)
    chart([each for each in results.section(TARGETS) if each.ratio]).savefig(image, dpi=110)


if __name__ == "__main__":
    main()
