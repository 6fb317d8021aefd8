"""What stress.py does next with a converged fit. Each route takes the fit, its input and its options."""

import json
import pickle

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import efakit as ek


def unless_refused(kinds, function, *arguments, **options):
    try:
        return function(*arguments, **options)
    except ek.InputError as error:
        if error.kind not in kinds.split():
            raise
        return None


def common(fit):
    """The standardised L Phi L', after a check that the rotation kept it."""
    units = 1 if fit.standardize else fit.sample.std[:, None]
    unrotated, pattern = fit.unrotated_loadings / units, fit.loadings / units
    found = pattern @ fit.factor_correlations @ pattern.T
    assert np.isfinite(found + fit.uniquenesses).all(), "a result is not finite"
    assert not fit.converged or np.abs(found - unrotated @ unrotated.T).max() < 1e-6, "rotation changed LL'"
    return found


def assert_same_model(other, fit):
    """Rounding may choose between tied optima, and moves one that is nearly flat."""
    if other.converged and not np.abs(common(other) - common(fit)).max() < 1e-4:
        assert_allclose(other.objective, fit.objective, rtol=1e-6, atol=1e-6, equal_nan=False)


def stored(fit, values, options, rng):
    for copy in ek.Fit.from_dict(json.loads(json.dumps(fit.to_dict()))), pickle.loads(pickle.dumps(fit)):
        assert_array_equal(copy.loadings, fit.loadings)
        assert_array_equal(copy.score_weights(), fit.score_weights())
        assert (copy.statistics.chi2, copy.findings) == (fit.statistics.chi2, fit.findings)


def aligned(fit, values, options, rng):
    fixed = int(fit.rotation.name.startswith("bi"))  # A general factor stays first.
    order, flipped = np.r_[:fixed, fixed + rng.permutation(fit.n_factors - fixed)], fit.flip(0)
    assert_array_equal(flipped.loadings[:, 0], -fit.loadings[:, 0])
    moved = flipped.align(fit.loadings[:, order])
    assert_allclose(common(moved), common(fit), atol=1e-6)
    if (np.abs(np.triu(np.nan_to_num(ek.congruence(fit, fit), nan=1), 1)) < 0.999).all():
        assert_array_equal(moved.loadings, fit.loadings[:, order])


def compared(fit, values, options, rng):
    others = {name: value for name, value in options.items() if name != "n_factors"}
    comparison = ek.compare(fit.sample, [fit.n_factors], **others)
    assert_array_equal(comparison[fit.n_factors].loadings, fit.loadings)


def reliabilities(fit, values, options, rng):
    scales = ek.reliability(fit)
    for alpha, name in zip(scales.alpha, scales.factor_names, strict=True):
        if not np.isnan(alpha):
            items = [fit.names.index(item) for item in scales.items[name]]
            keys = fit.sample.std[items] * np.where(np.isin(scales.items[name], scales.reversed[name]), -1, 1)
            keys /= np.abs(keys).max()
            total = keys @ fit.sample.corr[np.ix_(items, items)] @ keys
            assert_allclose(alpha, (1 - keys @ keys / total) / (1 - 1 / len(items)), rtol=1e-6, atol=1e-9)
    assert not (np.abs(scales.omega - 0.5) > 0.5).any(), "omega is no share"


def as_spss(fit, values, options, rng):
    other = unless_refused("option", ek.fit, fit.sample, **options, convention="spss")
    if other is not None:
        common(other)
        if fit.method == "pc":
            assert_allclose(other.communalities, fit.communalities, atol=1e-7 * fit.communalities.max())


def counted(fit, values, options, rng):
    rule = (ek.nest, ek.hull, ek.cross_validate)[rng.integers(3)]
    limits = {"max_factors": 3} | ({"n_replications": 16} if rule is ek.nest else {})
    found = unless_refused("undefined needs_rows too_few_rows", rule, fit.sample, **limits)
    if found is not None:
        curve = {ek.nest: "observed", ek.hull: "goodness"}.get(rule, "log_likelihoods")
        assert 0 <= found.n_factors <= 3
        assert np.isfinite(getattr(found, curve)).all(), "the curve is not finite"


def batched(fit, values, options, rng):
    if fit.sample.data is None:
        fits = ek.fit_matrices([values] * 2, n_obs=fit.n_obs, **options)
    else:
        fits = ek.fit_many([values] * 2, **options)
    assert_same_model(fits[1], fit)
    if (np.diff(np.sort(fit.variance)) > 1e-6 * fit.variance.max()).all():  # Ties have no order.
        assert_allclose(fits.loadings[1], fit.loadings, atol=1e-5 * np.abs(fit.loadings).max())


def rolled(fit, values, options, rng):
    """Both windows hold the same rows."""
    fits = ek.fit_rolling(np.vstack([values, values[:1]]), window=len(values), **options)
    assert not fits.errors, fits.errors
    assert_same_model(fits[0], fit)
    if fit.n_optima == 1 and options["n_starts"] == "auto":
        assert_same_model(fits[1], fit)


def thinned(fit, values, options, rng):
    rows = np.where(rng.random(values.shape) < 0.3, 0, values)
    dense = unless_refused("constant singular scale option", ek.fit, rows, **options)
    if dense is not None and dense.converged:
        assert_same_model(ek.fit(sparse.csr_array(rows), **options), dense)


def as_items(fit, values, options, rng):
    items = values.argsort(0).argsort(0) * rng.integers(2, 6) // len(values)
    options = options | {"method": "dwls", "standardize": True, "correlation": "polychoric"}
    other = unless_refused("too_many_factors too_few_rows option", ek.fit, items, **options)
    if other is not None:
        excess = np.diag(common(other)) + other.uniquenesses - 1
        assert not other.converged or np.abs(excess[~other.heywood]).max(initial=0) < 1e-4, "variances"


def with_gaps(fit, values, options, rng):
    """The first two variables are never seen together, so the model is fitted to the rows."""
    rows = np.where(np.arange(values.shape[1]) == np.arange(len(values))[:, None] % 2, np.nan, values)
    options = options | {"method": "ml", "missing": "fiml", "n_starts": 1}
    other = unless_refused("too_many_factors too_few_rows constant scale option", ek.fit, rows, **options)
    if other is None:
        return
    sigma = common(other) + np.diag(other.uniquenesses / (1 if other.standardize else other.sample.std**2))
    z = ((rows[0] - other.sample.mean) / other.sample.std)[1:]
    density = np.linalg.slogdet(2 * np.pi * sigma[1:, 1:])[1] + z @ np.linalg.solve(sigma[1:, 1:], z)
    expected = -density / 2 - np.log(other.sample.std[1:]).sum()
    assert_allclose(other.log_likelihood(rows[:1]), expected, rtol=1e-5, atol=1e-5)


FOR_ANY = (stored, aligned, compared, reliabilities, as_spss, counted, batched)
FOR_ROWS = (*FOR_ANY, rolled, thinned, as_items, with_gaps)
