"""How often the default test rejects a true model, and 95% intervals hold the true value, beside lavaan.

It prints the table of docs/uncertainty.md, and exits 1 if efakit rejects over 9% or its loadings' intervals
cover under 92%. lavaan fits the first of the same samples; 0 leaves it out.

Run: python bench/coverage.py [number of samples] [number for lavaan]
"""

import sys
import warnings
from dataclasses import dataclass, field
from statistics import NormalDist

import numpy as np
from peers import UnavailableError, in_r
from scipy.optimize import linear_sum_assignment

import efakit as ek

N_OBS, P, M = 400, 12, 3
LOADINGS = np.eye(M)[np.arange(P) % M] * np.linspace(0.5, 0.8, P)[:, None]
PAIRS = np.triu_indices(M, 1)
Z = NormalDist().inv_cdf(0.975)
FIVE_POINTS = (-1.3, -0.5, 0.3, 1.1)
ORDINAL = {"method": "polychoric", "missing": "pairwise"}
WLSMV = "ordered = TRUE, estimator = 'WLSMV', missing = 'pairwise'"


@dataclass(frozen=True)
class Kind:
    """A kind of sample, with each program's options for it."""

    name: str
    lavaan: str
    options: dict = field(default_factory=dict)
    heavy_tails: bool = False
    thresholds: tuple = ()
    blanks: bool = False
    design: str = ""
    factor_correlation: float = 0.3

    @property
    def phi(self):
        return np.where(np.eye(M), 1, self.factor_correlation)

    def draw(self, seed):
        """The variables, and after them a column of weights or clusters."""
        rng = np.random.default_rng(seed)
        corr = LOADINGS @ self.phi @ LOADINGS.T
        np.fill_diagonal(corr, 1)
        data, shared = rng.multivariate_normal(np.zeros(P), corr, (2, N_OBS), method="cholesky")
        extra = rng.lognormal(0, 0.7, N_OBS)
        if self.design == "clusters":
            extra = np.arange(N_OBS) // 10
            data = 0.7**0.5 * data + 0.3**0.5 * shared[extra]
        if self.heavy_tails:  # multivariate t with 10 degrees of freedom
            data *= np.sqrt(8 / rng.chisquare(10, (N_OBS, 1)))
        gaps = rng.random((N_OBS, P - M)) < self.blanks * np.where(data[:, :1] > 0, 0.2, 0.1)
        if self.thresholds:
            data = np.digitize(data, self.thresholds).astype(float)
        data[:, M:][gaps] = np.nan
        return np.c_[data, extra]


KINDS = [
    Kind("normal", "estimator = 'MLM'"),
    Kind("heavy tails", "estimator = 'MLM'", heavy_tails=True),
    Kind("15% missing, FIML", "missing = 'robust.two.stage'", {"missing": "fiml"}, blanks=True),
    Kind("sampling weights", "sampling.weights = 'x13'", design="weights"),
    Kind("40 clusters", "cluster = 'x13', estimator = 'MLR'", design="clusters"),
    Kind("5-point items", WLSMV, ORDINAL, thresholds=FIVE_POINTS),
    Kind("5-point items, extreme responders", WLSMV, ORDINAL, heavy_tails=True, thresholds=FIVE_POINTS),
    Kind("binary items", WLSMV, ORDINAL, thresholds=(0.3,)),
    Kind("5-point items, 15% missing", "", ORDINAL, thresholds=FIVE_POINTS, blanks=True),
    Kind("15% missing, pairwise", "", {"missing": "pairwise"}, blanks=True),
    Kind("normal, factors correlate 0.6", "", factor_correlation=0.6),
    Kind("binary items, factors correlate 0.6", "", ORDINAL, thresholds=(0.3,), factor_correlation=0.6),
]


def hits(kind, p_value, loadings, errors, lower, upper):
    """Whether the test rejects, and the shares of main loadings and factor correlations that are covered."""
    products = LOADINGS.T @ loadings
    rows, columns = linear_sum_assignment(-np.abs(products))
    order = np.zeros((M, M))
    order[rows, columns] = np.sign(products[rows, columns])
    truth, phi = LOADINGS @ order, order.T @ kind.phi @ order
    covered = np.abs(loadings - truth) <= Z * errors
    return p_value < 0.05, covered[truth != 0].mean(), ((lower <= phi) & (phi <= upper))[PAIRS].mean()


def by_efakit(kind, n_samples):
    """Per sample: hits(), then the coverage of phi by 1.96 standard errors, and normal theory's rejection."""
    for seed in range(n_samples):
        values = kind.draw(seed)
        design = {kind.design: values[:, P]} if kind.design else {}
        fit = ek.fit(ek.Sample(values[:, :P], **kind.options, **design), M, rotation="oblimin")
        test = fit.statistics
        classical = np.nan if test.classical_p_value is None else test.classical_p_value < 0.05
        if fit.heywood.any():
            yield test.p_value < 0.05, np.nan, np.nan, np.nan, classical
            continue
        estimates = kind, test.p_value, fit.loadings, fit.standard_errors()
        phi, reach = fit.factor_correlations, Z * fit.factor_correlation_standard_errors()
        plain = hits(*estimates, phi - reach, phi + reach)[2]
        yield *hits(*estimates, *fit.factor_correlation_interval()), plain, classical


def by_lavaan(kind, n_samples):
    """hits() for each sample that lavaan solves."""
    factors = " + ".join(f'efa("all")*f{k + 1}' for k in range(M))
    variables = " + ".join(f"x{j + 1}" for j in range(P))
    call = f"""t(apply(samples, 1, function(values) tryCatch({{
        frame <- setNames(data.frame(values), paste0('x', 1:{P + 1}))[1:{P + bool(kind.design)}]
        fit <- cfa('{factors} =~ {variables}', frame, rotation = 'oblimin',
                   rotation.args = list(rstarts = 0), baseline = FALSE, {kind.lavaan})
        rows <- standardizedSolution(fit)
        pattern <- rows[rows$op == '=~', ]
        phi <- rows[rows$op == '~~' & rows$lhs != rows$rhs, ]
        c(tail(lavInspect(fit, 'test'), 1)[[1]]$pvalue, pattern$est.std, pattern$se, phi$est.std, phi$se)
    }}, error = function(error) rep(NA_real_, {1 + 2 * P * M + M * (M - 1)}))))"""
    samples = np.array([kind.draw(seed) for seed in range(n_samples)])
    _, answer = in_r(
        "lavaan", call, {"rows": "replace(result, !is.finite(result), -9)"}, samples=samples
    ).run()
    for row in answer.rows[(answer.rows != -9).all(1)]:
        loadings, errors = row[1 : 1 + 2 * P * M].reshape(2, M, P).transpose(0, 2, 1)
        phi, reach = np.zeros((2, M, M))
        phi[PAIRS], reach[PAIRS] = row[1 + 2 * P * M :].reshape(2, -1) * [[1], [Z]]
        yield hits(kind, row[0], loadings, errors, phi - reach, phi + reach)


def shares(rows, width):
    rows = np.array(list(rows), float).reshape(-1, width)
    return np.ma.masked_invalid(rows).mean(0).filled(np.nan)


def main(n_samples=1000, n_for_lavaan=100):
    warnings.simplefilter("ignore")
    print(f"{n_samples} samples of {N_OBS} x {P}, {M} factors, oblimin; {n_for_lavaan} for lavaan\n")
    print("| Sample | Rejects | Classical | lavaan | Loadings | lavaan | Φ | Φ by errors | lavaan |")
    print("| --- " * 9 + "|")
    holds = True
    for kind in KINDS:
        rejects, loadings, phi, plain_phi, classical = shares(by_efakit(kind, n_samples), 5)
        try:
            peer = shares(by_lavaan(kind, n_for_lavaan) if kind.lavaan and n_for_lavaan else [], 3)
        except UnavailableError as error:
            raise SystemExit(f"{error}. Give 0 as the number for lavaan to leave it out.") from error
        cells = rejects, classical, peer[0], loadings, peer[1], phi, plain_phi, peer[2]
        print(
            f"| {kind.name} |",
            " | ".join("" if np.isnan(each) else f"{100 * each:.1f}" for each in cells),
            "|",
        )
        holds &= rejects <= 0.09 and loadings >= 0.92
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
