"""What only the headings and row labels of a frame show."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from .. import _core
from .._findings import CoreFinding, core_finding
from .names import Names

_SAVED_INDEX = core_finding(
    "saved_index",
    "data",
    "The first column, {names}, has no heading, like an index that was saved with the file. Unless it is a "
    "variable, drop it, or read the file with index_col=0.",
    "第一列 {names} 没有标题，像是随文件保存的索引。"
    "若它不是分析变量，请将其去掉，或用 index_col=0 读取文件。",
    [0],
)
_NO_HEADINGS = core_finding(
    "no_heading_row",
    "data",
    "The columns' headings are numbers like those below them, so the file's first observation may have been "
    "taken for a heading row. If so, read the file with header=None.",
    "各列的标题是与其取值相近的数字，文件的第一个个案可能被当成了标题行。"
    "若是如此，请用 header=None 读取文件。",
)
# A number, and what readers add to a heading that repeats.
_NUMERAL = re.compile(r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(\.\d+|_duplicated_\d+)?|Unnamed: \d+|")


def with_headings(
    found: list[CoreFinding], names: Names, index: Any, core: _core.Sample
) -> list[CoreFinding]:
    """The core's findings with a row called by its label, after those of the headings."""
    found = [
        each if index is None or "row" not in each["numbers"] else _labelled(each, index) for each in found
    ]
    if _NUMERAL.fullmatch(names[-1]) and _are_values(names, core):
        return [_NO_HEADINGS, *found]
    is_saved = names[0] in ("Unnamed: 0", "") and not any(0 in each["variables"] for each in found)
    return [_SAVED_INDEX, *found] if is_saved else found


def _labelled(finding: CoreFinding, index: Any) -> CoreFinding:
    row = int(finding["numbers"]["row"])
    label = f"'{index[row]}'".encode(errors="replace").decode()
    return finding | {"patterns": [text.replace(str(row), label, 1) for text in finding["patterns"]]}


def _are_values(names: Names, core: _core.Sample) -> bool:
    """Years, wavelengths and the numbers of items run in order, or are unlike the values below them."""
    matches = list(map(_NUMERAL.fullmatch, names))
    if len(names) < 3 or not all(matches):
        return False
    values = np.array([float(match[1] or "nan") for match in matches if match])
    known = values[~np.isnan(values)]
    steps = np.diff(known)
    repeats = not set(names).isdisjoint(f"{name}.1" for name in names)
    is_series = (steps > 0).all() or (steps < 0).all() or (np.diff(np.sort(known)) == 1).all()
    is_alike = (np.abs(values - core.mean) < 4 * core.std_dev).mean() > 0.7
    return bool(is_alike and (repeats or not is_series))
