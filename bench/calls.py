"""The calls that several benchmarks time. Each starts from the bare array, so nothing is cached."""

import efakit as ek


def read(attribute, call):
    """`call`, with its main result read inside the timing, in case it is computed on first use."""

    def timed():
        result = call()
        getattr(result, attribute)
        return result

    return timed


def fit_matrix(corr, size, n_starts=1, **options):
    return read(
        "loadings", lambda: ek.fit(ek.Sample.from_matrix(corr, size.n), size.m, n_starts=n_starts, **options)
    )


def fit_data(data, size, n_starts=1, **options):
    return read("loadings", lambda: ek.fit(data, size.m, n_starts=n_starts, **options))


def fit_batch(matrices, size, n_starts=1, **options):
    return read("loadings", lambda: ek.fit_matrices(matrices, size.m, size.n, n_starts=n_starts, **options))


def correlate(data, **options):
    return read("corr", lambda: ek.Sample(data, **options))


def parallel_analysis(data, **options):
    return read("threshold", lambda: ek.parallel_analysis(data, n_replications=1000, **options))


def bootstrap(data, size, **options):
    return read(
        "standard_errors", lambda: ek.bootstrap(data, size.m, n_replications=1000, n_starts=1, **options)
    )
