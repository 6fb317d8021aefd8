"""The items of a batch that comes as a sequence, read and brought to the same variables."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._findings import InputError, listing
from .._types import Data
from .names import Names, as_names, difference, name_order
from .sample import Sample
from .tables import Table

# An error says why the item cannot be fitted.
Item: TypeAlias = Table | Sample | InputError


class Items(NamedTuple):
    items: list[Item]
    n_variables: int
    names: Names | None


def read_items(
    inputs: list[Data], read: Callable[[int], Table], names: Iterable[str] | None, *, square: bool
) -> Items:
    """`read` takes an input's position. `square` tables are matrices, whose rows are variables too."""
    items = [each if isinstance(each, Sample) else attempt(read, k) for k, each in enumerate(inputs)]
    readable = require_some(items)
    size = Counter(map(_width, readable)).most_common(1)[0][0]
    variables = _Variables([own for item in readable if (own := _names(item))], size, square)
    given = None if names is None else as_names(names, size)
    shared = given or variables.names

    items = [item if isinstance(item, InputError) else attempt(variables.match, item) for item in items]
    usual = _usual_categories(items, size)

    def matched(item: Table | Sample) -> Item:
        own = _categories(item, size)
        if differing := [name for j, (name, labels) in own.items() if usual[j] != labels]:
            raise InputError(
                f"The categories of {listing(differing)} are not those of the other items.", kind="mismatch"
            )
        if isinstance(item, Sample) or shared is None or _width(item) != size:
            return item
        return _renamed(item, shared) if given or item.names is None else item

    return Items(
        [item if isinstance(item, InputError) else attempt(matched, item) for item in items], size, shared
    )


def core_item(item: Item, options: dict[str, Any]) -> Any:
    """`options` are the sample's, for an item that is not one yet."""
    if isinstance(item, Table):
        return item.values, item.core_options(options)
    return item._core if isinstance(item, Sample) else item._finding


def attempt(make: Callable[..., Item], *arguments: object) -> Item:
    try:
        return make(*arguments)
    except InputError as error:
        return error.with_traceback(None)


def require_some(items: list[Item]) -> list[Table | Sample]:
    if readable := [item for item in items if not isinstance(item, InputError)]:
        return readable
    raise InputError(f"No item could be read. The first: {items[0]}" if items else "The batch is empty.")


class _Variables:
    """The commonest set of names is the batch's. Sets that share none, as of other waves, go by position."""

    def __init__(self, named: list[Names], size: int, square: bool) -> None:
        self._square = square
        # For each name, the set that it belongs to, in the order in which that first came.
        self._order_of: dict[str, Names] = {}
        counts = Counter(map(frozenset, named))
        for own in sorted(dict.fromkeys(named), key=lambda own: -counts[frozenset(own)]):
            if len(own) == size and self._order_of.keys().isdisjoint(own):
                self._order_of |= dict.fromkeys(own, own)
        self.names = next(iter(self._order_of.values()), None)

    def match(self, item: Table | Sample) -> Table | Sample:
        if (own := _names(item)) is None:
            return item
        order = next((self._order_of[name] for name in own if name in self._order_of), own)
        return item if own == order else self._reordered(item, own, order)

    def _reordered(self, item: Table | Sample, own: Names, order: Names) -> Table:
        if set(own) != set(order):
            raise InputError(
                f"This item's variables are not those of the others: {difference(own, order)}.",
                kind="mismatch",
            )
        if isinstance(item, Sample):
            raise InputError(
                "This sample has its variables in another order than the first item.", kind="mismatch"
            )
        positions = name_order(own, order, "this item")
        is_square = self._square and len(item.values) == len(own)
        values = item.values[np.ix_(positions, positions)] if is_square else item.values[:, positions]
        return item._replace(values=values, names=order)


def _categories(item: Item, size: int) -> dict[int, tuple[str, tuple[str, ...]]]:
    """By position, the name and the labels of each of the item's ordered categorical variables."""
    if isinstance(item, InputError) or _width(item) != size:
        return {}
    if not (known := item._categories if isinstance(item, Sample) else item.categories):
        return {}
    return {j: (name, known[name]) for j, name in enumerate(_names(item) or ()) if name in known}


def _usual_categories(items: list[Item], size: int) -> dict[int, tuple[str, ...]]:
    """By position, the commonest labels, and of equally common ones the first."""
    counts = Counter((j, labels) for item in items for j, (_, labels) in _categories(item, size).items())
    return dict(key for key, _ in reversed(counts.most_common()))


def _renamed(table: Table, names: Names) -> Table:
    if table.names is None or table.categories is None:
        return table._replace(names=names)
    new = dict(zip(table.names, names, strict=True))
    categories = {new[name]: labels for name, labels in table.categories.items()}
    return table._replace(names=names, categories=categories, headings=table.names)


def _names(item: Table | Sample) -> Names | None:
    return item._names if isinstance(item, Sample) else item.names


def _width(item: Table | Sample) -> int:
    return item.n_variables if isinstance(item, Sample) else int(item.values.shape[1])
