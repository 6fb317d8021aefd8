"""Seeded awkward problems through every method and rotation, each checked against the dense route.

Some fits then go on by one of stress_routes.py.

As a script: python tests/stress.py [problems] [first seed]
"""

import sys
import warnings
from collections import Counter

import numpy as np
from definitions import bounds_of, distance_from_minimum
from stress_routes import FOR_ANY, FOR_ROWS
from support import draw, implied, model_loadings

import efakit as ek

METHODS = ("ml", "paf", "pc", "uls", "gls", "alpha", "image")
ROTATIONS = (
    *(
        None,
        "varimax",
        "quartimax",
        "equamax",
        "parsimax",
        "geomin_orthogonal",
        "bifactor",
        "bifactor_oblique",
        "bigeomin",
        "bigeomin_orthogonal",
        "target_orthogonal",
    ),
    *("promax", "oblimin", "geomin", "crawford_ferguson", "target"),
)
KINDS = (
    *("plain", "nearly singular", "singular", "indefinite", "Heywood", "noise", "tied", "exact"),
    *("extreme scales", "mixed scales", "tiny n", "wide", "odd strides"),
)
MATRICES = ("indefinite", "tied", "exact")
N_OF_MATRICES = 200
SHARE_THAT_GO_ON = 0.4


def awkward_input(kind, rng):
    """Rows of data, or for the kinds in MATRICES a correlation matrix."""
    p = int(rng.integers(3, 70 if rng.random() < 0.05 else 20))
    true = int(rng.integers(1, max(2, p // 3 + 1)))
    loadings = model_loadings(p, true, rng)
    if kind == "Heywood":
        rows = rng.choice(p, int(rng.integers(1, p + 1)), replace=False)
        loadings[rows] *= (1 - 10 ** rng.uniform(-7, -2)) / np.linalg.norm(
            loadings[rows], axis=1, keepdims=True
        )
    n = {"tiny n": rng.integers(3, p + 4), "wide": rng.integers(3, p + 1)}.get(kind, rng.integers(p + 2, 300))
    data = draw(loadings * (kind != "noise"), int(n), rng)
    if kind in ("nearly singular", "singular"):
        noise = 10 ** rng.uniform(-7, -1) * (kind != "singular") * rng.standard_normal(len(data))
        data[:, -1] = data[:, : rng.integers(1, p)].sum(1) + noise
    elif kind == "indefinite":
        error = np.triu(rng.normal(0, 0.3, (p, p)), 1)
        return np.clip(np.corrcoef(data.T) + error + error.T, -1, 1)
    elif kind == "tied":
        blocks = np.arange(p) % true
        within = rng.choice([0, 0.3, 0.5, 0.9])
        return implied(np.sqrt(within) * np.eye(true)[blocks])
    elif kind == "exact":
        return implied(loadings)
    elif kind == "extreme scales":
        data *= 10.0 ** rng.choice([-170, -30, 0, 30, 170], p)
    elif kind == "mixed scales":
        data *= 10 ** rng.uniform(-2, 2, p)
    elif kind == "odd strides":
        data = np.repeat(data.astype(rng.choice(["f4", "f8"])), 3, axis=1)[::-1, ::-3]
    return data


def random_options(p, rng):
    m = int(rng.integers(1, max(2, min(p // 2 + 1, 9))))
    rotation = ROTATIONS[rng.integers(len(ROTATIONS))]
    if rotation is not None and rotation.startswith("target"):
        own = np.nan if m > 1 and rng.random() < 0.5 else 0.6
        rotation = ek.Rotation(rotation, target=np.where(np.eye(m)[np.arange(p) % m] > 0, own, 0))
    return {
        "n_factors": m,
        "method": METHODS[rng.integers(len(METHODS))],
        "rotation": rotation,
        "standardize": bool(rng.random() < 0.8),
        "n_starts": "auto" if rng.random() < 0.5 else 1,
    }


def check(fit, categories):
    unrotated, pattern, phi = fit.unrotated_loadings, fit.loadings, fit.factor_correlations
    for values in (
        pattern,
        phi,
        fit.structure,
        fit.uniquenesses,
        fit.variance,
        fit.score_weights(),
        fit.statistics.srmr,
    ):
        assert np.isfinite(values).all(), "a result is not finite"
    assert fit.converged != (ek.ConvergenceWarning in categories), "converged and the warnings disagree"
    assert fit.heywood.any() == (ek.HeywoodWarning in categories), "heywood and the warnings disagree"
    units = np.ones(len(pattern)) if fit.standardize else fit.sample.std
    if not fit.converged:
        return
    common = unrotated @ unrotated.T
    assert np.abs(pattern @ phi @ pattern.T - common).max() <= 1e-8 * np.abs(common).max(), (
        "rotation changed LL'"
    )
    if fit.method == "pc":
        values = np.linalg.eigvalsh(fit.sample.corr * np.outer(units, units))[::-1]
        found = (unrotated**2).sum(0)
        assert np.abs(found - np.maximum(values[: fit.n_factors], 0)).max() < 1e-9 * values[0], (
            "wrong components"
        )
    elif fit.method != "image":
        assert (fit.uniquenesses / units**2 / bounds_of(fit)).min() >= 1 - 1e-4, (
            "a uniqueness is under its bound"
        )
        distance = distance_from_minimum(fit)
        assert distance < 1e-4, f"converged, but {distance:.2g} from a minimum"


def described(values, is_matrix):
    """The correlations, the deviations and the number of rows, without efakit."""
    if is_matrix:
        return values, np.ones(len(values)), N_OF_MATRICES
    largest = np.abs(values).max(0).astype(float)
    return np.corrcoef((values / largest).T), (values / largest).std(0, ddof=1) * largest, len(values)


def causes(corr, std, n, options):
    """The kinds of refusal that a problem deserves, by the limits that the core states."""
    p, m, method = len(corr), options["n_factors"], options["method"]
    in_units = not options["standardize"]
    inverts = method in ("gls", "image") or (method == "ml" and n > p)
    values, vectors = np.linalg.eigh(corr)
    # The least share of a variable's variance that the others leave, 1 / max(diag(R^-1)).
    unexplained = 1 / (vectors**2 / np.maximum(values, 1e-300)).sum(1).max()
    is_indefinite = values[0] < -1e-8
    holds = {
        "too_many_factors": m > min(n - 1, p) - (method != "pc")
        or (method not in ("pc", "image") and (p - m) ** 2 < p + m),
        "too_few_rows": inverts and n <= p,
        "indefinite": inverts and is_indefinite,
        "singular": inverts and not is_indefinite and unexplained < (1e-6 if method == "gls" else 1e-11),
        "scale": in_units
        and (np.abs(np.log10(std)).max() > 70 or (method in ("uls", "paf") and std.max() > 1000 * std.min())),
    }
    return {kind for kind, is_so in holds.items() if is_so}


def promax_merges_factors(sample, options):
    fit = ek.fit(sample, **options | {"rotation": "varimax"})
    varimax = fit.loadings / (1 if fit.standardize else sample.std[:, None])
    varimax = varimax[:, varimax.any(0)]
    transformation = np.linalg.lstsq(varimax, varimax * np.abs(varimax) ** 3, rcond=None)[0]
    # The trace of the inverse of the factor correlations, which sums their variance inflation factors.
    return (transformation**2).sum(0) @ (np.linalg.inv(transformation) ** 2).sum(1) > 1e7


def check_refusal(error, sample, description, options):
    deserved = causes(*description, options)
    if not deserved and options["rotation"] == "promax" and promax_merges_factors(sample, options):
        deserved = {"option"}
    assert error.kind in deserved, f"refused as {error.kind}, with cause for {deserved or None}: {error}"


def go_on(fit, values, options, rng):
    routes = FOR_ANY if fit.sample.data is None else FOR_ROWS
    route = routes[rng.integers(len(routes))]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            route(fit, values, options, rng)
        except Exception as error:
            raise AssertionError(f"{route.__name__}, {fit!r}: {type(error).__name__}: {error}") from error


def run(seed):
    """The outcome of one problem. Raises AssertionError if it is not an acceptable one."""
    rng, kind = np.random.default_rng(seed), KINDS[seed % len(KINDS)]
    values, is_matrix = awkward_input(kind, rng), kind in MATRICES
    options = random_options(values.shape[1], rng)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        sample = ek.Sample.from_matrix(values, N_OF_MATRICES) if is_matrix else ek.Sample(values)
        try:
            fit = ek.fit(sample, **options)
        except ek.InputError as error:
            check_refusal(error, sample, described(values, is_matrix), options)
            return "refused"
    check(fit, {warning.category for warning in caught})
    if fit.converged:
        if rng.random() < SHARE_THAT_GO_ON:
            go_on(fit, values, options, rng)
        return "verified"
    stage = (
        "rotation" if fit._core.extraction.converged else "alpha" if fit.method == "alpha" else "extraction"
    )
    return f"{stage} warned"


if __name__ == "__main__":
    n_problems, first = (int(word) for word in [*sys.argv[1:], *["100000", "0"][len(sys.argv) - 1 :]])
    outcomes = Counter()
    for seed in range(first, first + n_problems):
        try:
            outcomes[run(seed)] += 1
        except AssertionError as error:
            outcomes["FAILED"] += 1
            print(f"seed {seed} ({KINDS[seed % len(KINDS)]}): {error}")
    print(dict(outcomes))
    sys.exit("FAILED" in outcomes)
