"""Rank regions by a composite of rotated principal components, as is usual in regional economics.

Needs pandas. It writes regions.html and, in Chinese, regions_zh.html to the current folder.
"""

import pandas as pd

import efakit as ek

states = ek.datasets.us_states()
frame = pd.DataFrame(states.data, index=ek.datasets.us_state_names(), columns=states.names)

# Keep the indicators of well-being. A state is not better off for its size or its weather.
frame = frame.drop(columns=["population", "frost", "area"])

# The sign of a component is arbitrary, so say which indicators count against a state.
study = {"n_factors": 0.8, "method": "pc", "less_is_better": ["illiteracy", "murder"]}
report = ek.analyze(frame, **study, max_rows=20)
for key in ("adequacy", "variance", "loadings", "composite"):
    print(report[key], end="\n\n")

# Another weighting shows how far the ranks depend on that choice.
first = ek.pca(frame).composite(frame, weights="first", less_is_better=study["less_is_better"])
ranks = pd.DataFrame({"by variance": report.composite.rank, "by the first component": first.rank})
print(ranks.sort_values("by variance").head())

ek.analyze(frame, **study).to_html("regions.html")
ek.analyze(frame, **study, language="zh").to_html("regions_zh.html")
