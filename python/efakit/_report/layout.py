"""How wide text is, where it breaks, and which columns fit on a line."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from unicodedata import category, east_asian_width

from .grid import Grid, one_line

# A line may break after a space, or after a Chinese character that no punctuation follows.
_PIECE = re.compile(r"[\u3400-\u9fff][，。；：、）？！]*|[^ \u3400-\u9fff]+ *| +")
# In Computer Modern at 9 points, or Times at 10: an r, a bold digit and a W.
_NARROW, _USUAL, WIDE = 3.7, 5.4, 9.5
# In columns of text: where a heading wraps, and the longest word that is never broken.
LONGEST_HEADING, _LONGEST_WORD = 20, 24


def width(text: str) -> int:
    """In a terminal's columns, of which a Chinese character takes two."""
    if text.isascii():
        return len(text)
    return sum(1 + (east_asian_width(c) in "WF") for c in text if category(c) not in ("Mn", "Me", "Cf"))


def points(text: str) -> float:
    """A generous guess at the printed width: a label that wraps needlessly does no harm."""
    narrow = sum(char in " .,:;()fijlrt" for char in text)
    wide = sum(char.isupper() or char in "mwжмфшщыю%@+-<=>—…" for char in text)
    return _USUAL * (width(text) - narrow - wide) + _NARROW * narrow + WIDE * wide


def wrapped(text: str, limit: int) -> list[str]:
    """Lines of at most `limit` columns, or of one word."""
    lines, used = [""], 0
    for piece in _pieces(one_line(text), max(limit, _LONGEST_WORD)):
        size = width(piece)
        if used + size > limit and used:
            lines.append("")
            used = 0
        lines[-1] += piece
        used += size
    return [line.rstrip() for line in lines]


def least_room(labels: float, line: float) -> float:
    """What labels of this width keep, however many columns there are: 30% of the line, up to 160 points."""
    return min(labels, 0.3 * line, 160)


def panels(grid: Grid, widths: Sequence[float], line: float) -> Iterator[tuple[Grid, list[float]]]:
    """The labels, each time with as many columns as fit beside them, and the widths of both.

    A group stays together if it can. Labels that get less than their width have to wrap.
    """
    least = least_room(widths[0], line)
    runs: list[list[int]] = [[]]
    for group, members in groupby(range(1, len(widths)), grid.groups.__getitem__):
        columns = list(members)
        stays_together = group and sum(widths[j] for j in columns) <= line - least
        for added in [columns] if stays_together else [[j] for j in columns]:
            if runs[-1] and sum(widths[j] for j in runs[-1] + added) > line - least:
                runs.append([])
            runs[-1] += added
    for run in runs:
        own = [widths[j] for j in run]
        part = grid if len(runs) == 1 else grid.part([0, *run])
        yield part, [min(widths[0], max(line - sum(own), least)), *own]


def _pieces(text: str, limit: int) -> Iterator[str]:
    """A word that is longer than a line breaks after its marks, as an identifier does, or else anywhere."""
    for word in _PIECE.findall(text):
        for part in [word] if width(word.rstrip()) <= limit else re.split(r"(?<=[_./-])", word):
            yield from [part] if width(part.rstrip()) <= limit else part
