"""One column of a data frame as numbers, whichever library the frame is from."""

from __future__ import annotations

import datetime
import re
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._findings import InputError, listing
from .._types import Array, Integers

# For each ordered categorical variable, its categories from lowest to highest. They count as 1, 2, 3, ...
Categories: TypeAlias = dict[str, tuple[str, ...]]
# The numbers and labels that mean "no answer".
MissingCodes: TypeAlias = tuple[float | str, ...] | None

# How SPSS, SAS and Stata write a missing number as text.
_BLANKS = ("", ".")
# More whole numbers than this, held as text and all different, are identifiers.
_MOST_DISTINCT = 20


class Labelled(NamedTuple):
    """A column that does not hold plain numbers: for each row, a position in `labels`, or -1 if missing."""

    labels: list[Any]
    codes: Integers
    ordered: bool

    def spread(self, values: Any) -> Array:
        """One value for each label, as one for each row."""
        return np.append(np.asarray(values, dtype=np.float64), np.nan)[self.codes]

    def without(self, missing: MissingCodes) -> Labelled:
        absent = {*_BLANKS, *(code.strip() if isinstance(code, str) else code for code in missing or ())}
        kept = np.array(
            [absent.isdisjoint((str(each).strip(), number_of(each))) for each in self.labels], bool
        )
        codes = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)[self.codes]
        return Labelled([self.labels[j] for j in np.flatnonzero(kept)], codes, self.ordered)

    def numbers(self) -> Array | None:
        """The labels' own values, unless they are not numbers or were given some other order."""
        values: list[Any] = list(map(number_of, self.labels))
        is_text = all(isinstance(label, str) for label in self.labels)
        if None in values or (
            is_text and len(values) == len(self.codes) > _MOST_DISTINCT and "".join(self.labels).isdigit()
        ):
            return None
        is_sorted = values == sorted(values) or (is_text and self.labels == sorted(self.labels))
        return self.spread(values) if is_sorted or not self.ordered else None

    def coded(self, name: str, categories: tuple[str, ...]) -> Array:
        rank = {category: code for code, category in enumerate(categories, 1)}
        values = self.spread([rank.get(str(label), 0) for label in self.labels])
        if unknown := [str(self.labels[code]) for code in np.unique(self.codes[values == 0])]:
            raise InputError(
                f"Column '{name}' holds {listing(unknown)}, but its categories are {listing(categories)}.",
                kind="mismatch",
            )
        return values


Column: TypeAlias = "Array | Labelled"


def number_of(label: Any) -> float | None:
    """The real number that a label is, or spells."""
    try:
        if isinstance(label, str):
            return None if "_" in label else float(label.replace("−", "-"))
        return float(label) if np.asarray(label).dtype.kind in "biufO" else None
    except (TypeError, ValueError, OverflowError):
        return None


def refuse_text(columns: dict[int, Labelled], names: list[str]) -> InputError:
    """The error for columns, by position, that are neither numbers nor ordered categories."""
    position, column = next(iter(columns.items()))
    words = [label for label in column.labels if number_of(label) is None]
    example = (words or column.labels)[0]
    shown = repr(str(example)[:60])
    advice = (
        f"If it labels the rows, make it the index, as with frame.set_index({names[position][:60]!r}), or "
        "drop it; analyze and q_mode take its name as labels. "
    )
    if isinstance(example, datetime.date):
        advice = advice.partition(";")[0] + "."
    elif re.fullmatch(r"[-−\d.\s]*\d\s*[%％]", str(example)):
        advice = 'Remove the percent signs, as with frame.replace("[%％]", "", regex=True).'
    elif re.fullmatch(r"[-−\s]*\d*\.\d+\s*[*†‡]+", str(example)):
        advice = (
            'Remove the stars, as with frame.replace("[*†‡]", "", regex=True). A table of correlations then '
            "goes to Sample.from_matrix."
        )
    elif re.fullmatch(r"\([\d.,]+\)", str(example)):
        advice = "Write a negative number with a minus sign, and put ones for reliabilities on a diagonal."
    elif re.fullmatch(r"[-\d.\s]*\d(,\d+)+(\.\d+)?", str(example)):
        advice = 'Name the file\'s marks, as with pandas.read_csv(path, decimal=",") or thousands=",".'
    elif len(words) < len(column.labels):
        advice += (
            f"If {shown} stands for a missing value, list it in missing_codes, or in the reader's na_values. "
            "If it is a heading or a unit, read the file again with skiprows. "
            if words
            else "If it is a variable, convert it with pandas.to_numeric. "
        )
    else:
        advice += "If it should be numbers, check the separator and header row used to read the file. "
    if advice.endswith(" ") and words:
        advice += (
            "If it holds answers, read an SPSS or Stata file with convert_categoricals=False, or list them "
            "from lowest to highest in pandas.CategoricalDtype(labels, ordered=True) or polars.Enum."
        )
    noun = "column" if len(columns) == 1 else "columns"
    kind = "text" if isinstance(example, str) else f"values of type {type(example).__name__}"
    return InputError(
        f"The data must be numbers, but {noun} {listing([names[j] for j in columns])} "
        f"{'holds' if len(columns) == 1 else 'hold'} {kind}, such as {shown}. {advice.strip()}",
        list(columns),
    )
