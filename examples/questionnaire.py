"""A questionnaire of Likert items with blanks: from the answers to scales, with their uncertainty.

Needs pandas. It writes questionnaire.html to the current folder, with a scree plot if matplotlib is there.
"""

import numpy as np
import pandas as pd

import efakit as ek

SCALES = ("worry", "sociability", "order")
REVERSE_KEYED = ["worry_5", "sociability_5", "order_5"]


def simulated_answers(n: int = 600) -> pd.DataFrame:
    """Five items for each of three correlated traits, answered from 1 to 5, with 3% left blank."""
    rng = np.random.default_rng(1)
    traits = rng.multivariate_normal([0, 0, 0], [[1, -0.3, 0.1], [-0.3, 1, 0.35], [0.1, 0.35, 1]], n)
    answers = {}
    for scale, trait in zip(SCALES, traits.T, strict=True):
        for number, loading in enumerate([0.8, 0.75, 0.7, 0.6, -0.65], 1):
            opinion = loading * trait + np.sqrt(1 - loading**2) * rng.standard_normal(n)
            answers[f"{scale}_{number}"] = 1 + np.digitize(opinion, [-1.6, -0.9, -0.2, 0.7])
    return pd.DataFrame(answers).mask(rng.random((n, len(answers))) < 0.03)


answers = simulated_answers()  # or pd.read_csv of your own

# Say once that the items are ordinal and what to do with blanks. Every later step follows.
sample = ek.Sample(answers, method="polychoric", missing="pairwise")
print(ek.adequacy(sample), end="\n\n")
parallel = ek.parallel_analysis(sample)
print(parallel, end="\n\n")

# Traits correlate, so the rotation is oblique.
report = ek.analyze(sample, parallel.n_factors, rotation="oblimin", blank=0.3)
print(report["loadings"], report["factor_correlations"], sep="\n\n", end="\n\n")
report.to_html("questionnaire.html")

# Normal-theory standard errors do not hold for polychoric correlations. The bootstrap does.
boot = ek.bootstrap(sample, parallel.n_factors, rotation="oblimin", n_replications=500)
lower, upper = boot.interval(0.95)
print("Each item's main loading, with its 95% interval")
for item, factor in enumerate(boot.fit.groups):
    at = item, factor
    interval = f"[{lower[at]:5.2f}, {upper[at]:5.2f}]"
    print(f"{sample.names[item]:15}{boot.fit.factor_names[factor]}  {boot.fit.loadings[at]:5.2f}  {interval}")

print("\nThe reliability of each scale's sum score")
for scale in SCALES:
    items = answers.filter(like=scale)
    reverse = [name for name in REVERSE_KEYED if name in items]
    found = ek.reliability(ek.Sample(items, missing="pairwise"), reverse=reverse)
    print(f"{scale:15}alpha {found.alpha:.2f}  omega {found.omega_total:.2f}")

# Respondents who skipped items are scored from the answers that they gave.
print("\nFactor scores", boot.fit.scores(answers).head().round(2), sep="\n")
