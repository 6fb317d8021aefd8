"""The order, signs and names of factors."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import count

from .. import _core
from .._findings import InputError, listing
from .._input.names import Names, default_names, is_counting, positions_of
from .._input.reference import is_fit, shared_rows, variables_of
from .._input.rotation import as_loadings
from .._types import Data


def numbered_factors(n_factors: int) -> Names:
    return tuple(f"F{k}" for k in range(1, n_factors + 1))


def as_reference(source: Data, names: Names | None, n_variables: int) -> tuple[_core.Reference, Names | None]:
    """For the variables `names`, and with the names of its factors if it has any."""
    fit: Data = getattr(source, "fit", source)
    loadings = _core.reference_of(fit._core).loadings if is_fit(fit) else getattr(source, "loadings", source)
    matrix, labels = as_loadings(loadings, "The reference"), variables_of(source)
    names = names or default_names(n_variables)
    if labels and not set(labels).isdisjoint(names):
        matrix = shared_rows(matrix, labels, names)
    factors = fit.factor_names if is_fit(fit) else tuple(map(str, getattr(source, "columns", ())))
    are_named = len(set(factors)) == matrix.shape[1] and not is_counting(factors)
    return _core.Reference(matrix, is_fit(fit)), factors if are_named else None


def matched_names(matches: Sequence[int], theirs: Names | None, n_theirs: int) -> Names:
    """A matched factor takes the name of its match. Others are numbered on from the reference's last."""
    theirs = theirs or numbered_factors(n_theirs)
    spare = (name for k in count(n_theirs + 1) if (name := f"F{k}") not in theirs)
    return tuple(theirs[match] if match >= 0 else next(spare) for match in matches)


def renamed(own: Names, names: Iterable[str] | Mapping[str | int, str]) -> Names:
    """`own` with the changes in a mapping, or else `names` in their place."""
    if isinstance(names, Mapping):
        changes = dict(zip(positions_of(list(names), own, "names"), names.values(), strict=True))
        names = [changes.get(k, name) for k, name in enumerate(own)]
    elif isinstance(names, str) or not isinstance(names, Iterable):
        raise InputError(
            "names must be a list with a name for each factor, or a mapping from old names to new ones.",
            kind="option",
        )
    new = tuple(map(str, names))
    if len(new) != len(own):
        raise InputError(f"There are {len(new)} names for {len(own)} factors.", kind="mismatch")
    if len(set(new)) != len(new) or not all(name.strip() for name in new):
        raise InputError(f"Each factor needs a name of its own, but they are {listing(new)}.", kind="option")
    return new
