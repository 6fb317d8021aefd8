"""convention="spss" against what SPSS printed: the same digits, order of factors and signs."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import efakit as ek


def table(text):
    """A dash is a loading that SPSS was told to leave blank."""
    lines = text.strip().splitlines()
    return np.array([[np.nan if word == "-" else float(word) for word in line.split()] for line in lines])


def from_triangle(text, n_obs):
    p = len(text.strip().splitlines()) + 1
    lower = np.zeros((p, p))
    lower[np.tril_indices(p, -1)] = [float(word) for word in text.split()]
    return ek.Sample.from_matrix(lower + lower.T + np.eye(p), n_obs)


def assert_prints_as(found, printed, decimals):
    """Half a unit of the last digit, and 1e-5 for the rounding of the correlations to six decimals."""
    printed = np.asarray(printed)
    shown = ~np.isnan(printed)
    assert_allclose(np.asarray(found)[shown], printed[shown], rtol=0, atol=0.5 * 10**-decimals + 1e-5)
    assert (np.abs(found)[~shown] < 0.4).all()


# The 14 subtests of the IDS-2 (Grob and Hagmann-von Arx 2018; Grieder and Grob 2019), and SPSS 27's five
# principal axes, as Steiner and Grieder publish them in the R package EFAtools (SPSS_27).
IDS_2 = """
    .401112
    .353075 .260896
    .432300 .278134 .623757
    .388199 .295827 .354144 .335299
    .360273 .292389 .331459 .304586 .774861
    .307297 .231792 .262689 .265008 .336709 .319658
    .345737 .290398 .307359 .326961 .368108 .382067 .526379
    .465453 .359479 .381162 .382346 .395120 .368944 .340444 .402194
    .384075 .299104 .312147 .319320 .372683 .334849 .301726 .348295 .441161
    .406473 .269376 .325578 .314695 .432097 .410106 .281744 .309315 .392957 .368586
    .399333 .279856 .333478 .323712 .463535 .448407 .285674 .343071 .380572 .357001 .627612
    .310485 .254697 .333930 .309701 .366925 .379471 .289358 .325839 .360844 .327107 .477131 .510098
    .182060 .217650 .237363 .219373 .210286 .224659 .244288 .292293 .261013 .253768 .254873 .252042 .400014
"""
# Unrotated, varimax and promax, side by side.
IDS_2_LOADINGS = """
 .6287  .1466 -.0279 -.0024 -.3639    .1933  .1673  .6409  .1479  .2280   -.0263 -.0212  .7771 -.0520  .0387
 .4737  .0836  .0042  .0683 -.1940    .1528  .1342  .4151  .1969  .1456   -.0007 -.0005  .4653  .0875  .0017
 .5982  .3595 -.2571 -.1976  .1929    .1992  .1533  .1807  .1607  .7126    .0448  .0431 -.0546 -.0151  .7907
 .5998  .4078 -.2638 -.1646  .0781    .1476  .1156  .2914  .1537  .6965   -.0472 -.0179  .1429 -.0312  .7477
 .7210 -.4516 -.3124 -.0212  .0105    .2276  .8110  .2326  .1796  .1612   -.0158  .9004  .0193 -.0108  .0207
 .6891 -.4337 -.2556  .0032  .0556    .2467  .7558  .1859  .2130  .1392    .0375  .8325 -.0472  .0510  .0031
 .5209  .0451  .0534  .3794  .0956    .1385  .1618  .2093  .5736  .1054   -.0188  .0418  .0711  .6211 -.0445
 .6037  .0713  .0537  .4327  .1111    .1552  .1782  .2457  .6604  .1405   -.0300  .0365  .0868  .7127 -.0272
 .6374  .1244  .0265  .0843 -.1649    .2428  .1661  .4796  .2970  .2280    .0683 -.0155  .4817  .1662  .0580
 .5646  .0601  .0555  .0645 -.1137    .2565  .1688  .3865  .2645  .1699    .1292  .0148  .3600  .1525  .0148
 .6542 -.1014  .2821 -.2305 -.0481    .6305  .2200  .3215  .0983  .1200    .6918  .0273  .1917 -.1118 -.0578
 .6744 -.1359  .2718 -.2281 -.0022    .6478  .2617  .2849  .1185  .1259    .7122  .0827  .1154 -.0882 -.0476
 .6105 -.0267  .2925 -.1208  .2006    .6090  .1500  .1147  .2671  .1895    .7046 -.0332 -.1601  .1527  .0750
 .4088  .0677  .1809  .0699  .1844    .3268  .0438  .0640  .3280  .1517    .3496 -.0928 -.1330  .3148  .0780
"""
IDS_2_PROMAX_CORRELATIONS = """
    1.0000  .6030  .6690  .5521  .5275
     .6030 1.0000  .6022  .5025  .4416
     .6690  .6022 1.0000  .6054  .6224
     .5521  .5025  .6054 1.0000  .5131
     .5275  .4416  .6224  .5131 1.0000
"""


@pytest.mark.parametrize(("part", "rotation"), list(enumerate([None, "varimax", "promax"])))
def test_principal_axes(part, rotation):
    fit = ek.fit(from_triangle(IDS_2, 1991), 5, method="paf", rotation=rotation, convention="spss")
    assert_prints_as(fit.loadings, np.hsplit(table(IDS_2_LOADINGS), 3)[part], 4)
    phi = table(IDS_2_PROMAX_CORRELATIONS) if rotation == "promax" else np.eye(5)
    assert_prints_as(fit.factor_correlations, phi, 4)


# Six items of the synthetic survey in Yannick Diehl's R package mariposa, under pairwise deletion, and SPSS
# 29's three components from that package's tests (efa_output.txt and efa_ml_promax_output.txt).
SURVEY = """
    -.586972
    -.001010 -.003623
    -.055410 .061256 .006381
    .002451 .003770 .021121 .008923
    .038020 -.012115 -.014260 .030337 .021232
"""
# Unrotated, varimax and promax, side by side.
SURVEY_LOADINGS = """
    -.885    -    -   -.887    -    -   -.887    -    -
     .885    -    -    .884    -    -    .885    -    -
        -    - .809       -    - .789       -    - .789
        - .547    -       - .566    -       - .565    -
        - .524 .448       -    - .620       -    - .621
        - .672    -       - .762    -       - .763    -
"""


@pytest.mark.parametrize(
    ("part", "rotation", "sums_of_squares", "correlations"),
    [
        (0, None, [1.600, 1.041, 1.017], [0, 0, 0]),
        (1, "varimax", [1.598, 1.039, 1.021], [0, 0, 0]),
        (2, "promax", [1.599, 1.039, 1.021], [-0.002, 0.020, -0.012]),
    ],
)
def test_components(part, rotation, sums_of_squares, correlations):
    fit = ek.fit(from_triangle(SURVEY, 2500), 3, method="pc", rotation=rotation, convention="spss")
    assert_prints_as(fit.eigenvalues, [1.600, 1.041, 1.017, 0.980, 0.949, 0.412], 3)
    assert_prints_as(fit.communalities, [0.786, 0.783, 0.668, 0.347, 0.475, 0.598], 3)
    assert_prints_as(fit.loadings, np.hsplit(table(SURVEY_LOADINGS), 3)[part], 3)
    assert_prints_as((fit.structure**2).sum(0), sums_of_squares, 3)
    assert_prints_as(fit.factor_correlations[np.triu_indices(3, 1)], correlations, 3)


# The same items in the survey's western region, and SPSS 29's output from the same two files.
WEST = """
    -.583546
    -.003135 -.006968
    -.072486 .064506 .008284
    -.016850 -.002087 .040651 .014894
    .045474 -.006667 -.007176 .034177 .010330
"""
# Components after oblimin and after promax, and maximum likelihood after varimax.
WEST_LOADINGS = """
    -.887    -    -   -.886    -    -   -.797    - -
     .881    -    -    .881    -    -    .732    - -
        - .740    -       - .737    -       -    - -
        -    - .624       -    - .626       -    - -
        - .693    -       - .695    -       -    - -
        -    - .788       -    - .785       - .999 -
"""


@pytest.mark.parametrize(
    ("part", "rotation", "correlations"),
    [(0, "oblimin", [0.033, 0.052, 0.035]), (1, "promax", [0.028, 0.016, -0.001])],
)
def test_oblique_factors_keep_their_signs(part, rotation, correlations):
    fit = ek.fit(from_triangle(WEST, 1749), 3, method="pc", rotation=rotation, convention="spss")
    assert_prints_as(fit.loadings, np.hsplit(table(WEST_LOADINGS), 3)[part], 3)
    assert_prints_as(fit.factor_correlations[np.triu_indices(3, 1)], correlations, 3)


def test_a_heywood_communality_is_held_at_999():
    with pytest.warns(ek.HeywoodWarning):
        fit = ek.fit(from_triangle(WEST, 1749), 3, method="ml", convention="spss")
    assert_prints_as(fit.communalities, [0.638, 0.539, 0.023, 0.012, 0.072, 0.999], 3)
    assert_prints_as(fit.loadings, np.hsplit(table(WEST_LOADINGS), 3)[2], 3)
    assert_prints_as(fit.variance, [1.179, 1.004, 0.101], 3)


# Three components, and what SPSS's quartimax and oblimin made of them, from course notes of the University of
# Nebraska (psych.unl.edu/psycrs/statpage/pc_rot.pdf) as the authors of the R package GPArotation typed them.
NEBRASKA = """
     .758  .413   .001164    .814   .285  -.0499    .241    .787  -.0136
     .693  .489  -.199       .856   .08321 -.135    .01783  .848  -.119
     .362  .656  -.204       .746  -.203   .07244  -.240    .779   .06824
     .826  .06589 .235       .576   .634  -.0873    .608    .507  -.0252
     .540 -.510   .441      -.061   .850  -.142     .858   -.163  -.0726
     .654 -.335   .507       .129   .882  -.0386    .896    .0305  .03954
    -.349  .539   .669       .02063 -.0415 .927     .09405  .07397 .949
    -.580  .450   .551      -.181  -.220   .873    -.0861  -.113   .875
"""


@pytest.mark.parametrize(("part", "rotation"), [(1, "quartimax"), (2, "oblimin")])
def test_rotations_of_printed_loadings(part, rotation):
    """Both the input and the output are rounded to three decimals. Converged oblimin is 0.002 away."""
    parts = np.hsplit(table(NEBRASKA), 3)
    assert_allclose(ek.rotate(parts[0], rotation, convention="spss").loadings, parts[part], atol=1e-3)


@pytest.mark.parametrize("rotation", ["varimax", "quartimax", "equamax", "promax", "oblimin"])
@pytest.mark.parametrize("method", ["pc", "paf"])
def test_covariances_rotate_as_their_standardised_loadings(method, rotation):
    units = np.geomspace(1, 12, 14)
    sample = ek.Sample.from_matrix(from_triangle(IDS_2, 1991).corr * np.outer(units, units), 1991)
    options = {"method": method, "standardize": False, "convention": "spss"}
    fit = ek.fit(sample, 3, rotation=rotation, **options)
    expected = ek.rotate(fit.unrotated_loadings / units[:, None], rotation, convention="spss")
    assert_allclose(fit.loadings, expected.loadings * units[:, None], atol=1e-10)
    assert_allclose(fit.factor_correlations, expected.factor_correlations, atol=1e-10)
    assert_allclose(fit.variance, (fit.loadings * fit.structure).sum(0))
    assert_allclose(ek.fit(sample, 3, rotation=None, **options).rotate(rotation).loadings, fit.loadings)
    assert_allclose(ek.fit_many([sample] * 2, 3, rotation=rotation, **options).loadings[1], fit.loadings)
