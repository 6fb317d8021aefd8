"""What the plots draw."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import factor_data

import efakit as ek

pytest.importorskip("matplotlib").use("agg")
plt = pytest.importorskip("matplotlib.pyplot")

SAMPLE = ek.datasets.holzinger_swineford()
FIT = ek.fit(SAMPLE, 3, rotation="oblimin")
OF_VARIABLES = [ek.plot.loadings, ek.plot.factor_plane, ek.plot.biplot, ek.plot.diagram]


@pytest.fixture(autouse=True)
def _closed():
    yield
    plt.close("all")


def texts(ax):
    return [text.get_text() for text in [*ax.texts, *ax.get_yticklabels()]]


@pytest.mark.parametrize("plot", OF_VARIABLES)
def test_names_are_drawn_as_they_are_on_the_given_axes(plot):
    names = ["$\\bad{$", "_hidden", *"abcdefg"]
    ax = plt.subplots()[1]
    assert plot(ek.pca(ek.Sample(SAMPLE.data, names=names), 2), ax=ax) is ax
    ax.figure.draw_without_rendering()
    assert set(names) <= set(texts(ax))


@pytest.mark.parametrize("plot", OF_VARIABLES)
def test_large_models_show_their_strongest_variables(plot):
    ax = plot(ek.fit(factor_data(60, 2000, 3), 3), max_variables=6)
    assert sum(text.startswith("x") for text in texts(ax)) == 6


def test_chinese_has_glyphs():
    from efakit._report.canvas import _cjk_font

    if not _cjk_font():
        pytest.skip("needs a CJK font")
    report = ek.analyze(SAMPLE.data, names=list("甲乙丙丁戊己庚辛壬"), language="zh")
    assert ek.plot.scree(report).get_ylabel() == "特征值"
    for plot in [ek.plot.scree, *OF_VARIABLES]:
        # A missing glyph is a warning, and so an error here.
        plot(report).figure.draw_without_rendering()


def test_scree():
    parallel = ek.parallel_analysis(SAMPLE)
    for source in SAMPLE.data, FIT, ek.pca(SAMPLE), parallel, ek.retention(SAMPLE), ek.analyze(SAMPLE):
        observed, kept, threshold = (line.get_ydata() for line in ek.plot.scree(source).lines)
        assert_allclose(observed, FIT.eigenvalues)
        assert len(kept) == 3
        assert_array_equal(threshold, parallel.threshold)
    assert ek.plot.scree(ek.Sample.from_matrix(SAMPLE.corr)).get_legend() is None
    assert ek.plot.scree(FIT, parallel=False).get_legend() is None


def test_heat_map_rows_follow_their_names():
    ax = ek.plot.loadings(FIT)
    rows = [FIT.names.index(label.get_text()) for label in ax.get_yticklabels()]
    assert_array_equal(ax.images[0].get_array(), FIT.loadings[rows])


def test_labels_sit_at_their_loadings_and_do_not_overlap():
    fit = ek.fit(ek.datasets.harman74(), 4)
    ax = ek.plot.factor_plane(fit, factors=("F3", 0))
    ax.figure.draw_without_rendering()
    labels = [text for text in ax.texts if text.get_text()]
    for label in labels:
        assert_array_equal(label.xy, fit.loadings[fit.names.index(label.get_text()), [2, 0]])
    assert not any(a.overlaps(b) for a, b in combinations([text.get_window_extent() for text in labels], 2))


def test_biplot_arrows_are_read_off_the_other_axes():
    pca = ek.pca(SAMPLE)
    ax = ek.plot.biplot(pca)
    assert_array_equal(ax.collections[0].get_offsets(), pca.scores()[:, :2])
    tip = next(text.xy for text in ax.texts if text.get_text() == pca.names[0])
    assert tip[0] / ax.get_xlim()[1] == pytest.approx(pca.eigenvectors[0, 0] / ax.child_axes[0].get_xlim()[1])


def test_diagram_writes_the_salient_numbers():
    numbers = np.r_[FIT.loadings[FIT.loadings >= 0.3], FIT.factor_correlations[np.triu_indices(3, 1)]]
    written = [text.get_text() for text in ek.plot.diagram(FIT).texts if text.get_text().startswith("0.")]
    assert sorted(written) == sorted(f"{value:.2f}" for value in numbers)


def test_diagram_says_which_correlations_it_leaves_out():
    fit = ek.fit(ek.datasets.harman74(), 7, method="pc", rotation="oblimin")
    ax, sizes = ek.plot.diagram(fit), np.sort(np.abs(fit.factor_correlations[np.triu_indices(7, 1)]))
    assert len(ax.lines) == 10
    assert f"11 of 21 factor correlations, at most {sizes[10]:.2f}" in " ".join(" ".join(texts(ax)).split())


@pytest.mark.parametrize("model", [ek.fit(SAMPLE, 3, rotation="bifactor"), ek.schmid_leiman(SAMPLE)])
def test_a_general_factor_stands_on_the_other_side(model):
    ax = ek.plot.diagram(model)
    across = {text.get_text(): text.get_position()[0] for text in ax.texts}
    general = "g" if "g" in across else "F1"
    assert across["F2"] < across["cubes"] < across[general]
    beyond = [
        text.get_text() for text in ax.texts if across["cubes"] < text.get_position()[0] < across[general]
    ]
    assert sorted(filter(None, beyond)) == sorted(f"{value:.2f}" for value in model.loadings[:, 0])


@pytest.mark.parametrize("plot", OF_VARIABLES)
@pytest.mark.parametrize("n_long", [1, 9])
def test_long_names_wrap_and_lose_nothing(plot, n_long):
    names = [
        f"How often in the last two weeks has problem {j} kept you from your work?" for j in range(n_long)
    ]
    factors = ["$\\bad{$", "_hidden", "Speed of perception and of simple arithmetic"]
    ax = plot(ek.fit(SAMPLE.data, 3, names=[*names, *SAMPLE.names[n_long:]]).rename(factors))
    ax.figure.draw_without_rendering()
    drawn = [text for text in ax.figure.findobj(plt.Text) if text.get_text() and text.get_visible()]
    words = " ".join(" ".join(text.get_text() for text in drawn).split())
    assert all(name in words for name in [*names, *factors[: 2 if plot is ek.plot.biplot else 3]])
    for text in (text for text in drawn if "problem" in text.get_text()):
        assert ax.figure.bbox.count_contains(text.get_window_extent().corners()) == 4


def test_chinese_wraps_between_characters_and_before_no_comma():
    from efakit._report.canvas import folded

    assert folded(["在过去的两个星期里，您有多少时候"], 18) == ["在过去的两个星期\n里，您有多少时候"]


def test_q_mode():
    result = ek.q_mode(SAMPLE.data[:20], 2, standardize=True, labels=list("abcdefghijklmnopqrst"))
    lines = ek.plot.profiles(result).lines
    assert_array_equal(np.transpose([line.get_xdata() for line in lines[:2]]), result.scores)
    for plot in ek.plot.loadings, ek.plot.factor_plane, ek.plot.diagram:
        assert set(result.labels) <= set(texts(plot(result)))
    with pytest.raises(ek.InputError, match="no scree plot"):
        ek.plot.scree(result)


def test_refusals():
    with pytest.raises(ek.InputError, match="two factors"):
        ek.plot.factor_plane(ek.fit(SAMPLE, 1))
    with pytest.raises(ek.InputError, match="two different"):
        ek.plot.biplot(FIT, factors=(1, 1))
    with pytest.raises(ek.InputError, match="result of fit"):
        ek.plot.loadings(SAMPLE)
