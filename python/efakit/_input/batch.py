"""The items of a batch that comes as a sequence, read and brought to the same variables."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._findings import InputError, listing
from .._types import Data
from .columns import Categories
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
    inputs: Iterable[Data], read: Callable[[Data], Table], names: Iterable[str] | None, *, square: bool
) -> Items:
    """`square` says that the tables are matrices, whose rows are variables too."""
    items = [each if isinstance(each, Sample) else attempt(read, each) for each in inputs]
    readable = require_some(items)
    size = Counter(map(_width, readable)).most_common(1)[0][0]
    variables = _Variables([own for item in readable if (own := _names(item))], size, square)
    given = None if names is None else as_names(names, size)
    shared = given or variables.names

    def matched(item: Table | Sample) -> Item:
        item = variables.match(item)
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
        self._size, self._square = size, square
        # For each name, the set that it belongs to, in the order in which that first came.
        self._order_of: dict[str, Names] = {}
        # For each position, the categories of the first item that had any there.
        self._categories: dict[int, tuple[str, ...]] = {}
        counts = Counter(map(frozenset, named))
        for own in sorted(dict.fromkeys(named), key=lambda own: -counts[frozenset(own)]):
            if len(own) == size and self._order_of.keys().isdisjoint(own):
                self._order_of |= dict.fromkeys(own, own)
        self.names = next(iter(self._order_of.values()), None)

    def match(self, item: Table | Sample) -> Table | Sample:
        if (own := _names(item)) is None:
            return item
        order = next((self._order_of[name] for name in own if name in self._order_of), own)
        if own != order:
            item = self._reordered(item, own, order)
        categories = item._categories if isinstance(item, Sample) else item.categories
        if categories and len(order) == self._size:
            self._check_categories(categories, order)
        return item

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

    def _check_categories(self, categories: Categories, order: Names) -> None:
        own = {j: categories[name] for j, name in enumerate(order) if name in categories}
        if differing := [order[j] for j, labels in own.items() if self._categories.get(j, labels) != labels]:
            raise InputError(
                f"The categories of {listing(differing)} are not those of the earlier items.", kind="mismatch"
            )
        self._categories |= own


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
