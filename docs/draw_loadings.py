"""Draws the README's plot: python docs/draw_loadings.py"""

from pathlib import Path

import matplotlib.pyplot as plt

import efakit as ek

fit = ek.fit(ek.datasets.holzinger_swineford(), "parallel", rotation="oblimin")
figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.2), width_ratios=(1.1, 1), layout="constrained")
figure.get_layout_engine().set(wspace=0.06)
ek.plot.scree(fit, left)
ek.plot.loadings(fit, right)
figure.savefig(Path(__file__).with_name("loadings.png"), dpi=130)
