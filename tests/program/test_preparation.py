"""Cubes, transforms and missing values, against NumPy, SciPy and scikit-learn."""

import numpy as np
import pandas
import pytest
from harness import FIXED, attributes, ensc, planes, read, refusal, save, save_sparse, violation
from scipy import ndimage, sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import StandardScaler

COUNTS = np.random.default_rng(0).poisson(np.random.default_rng(1).lognormal(-1, 1.2, (3, 240))[np.arange(120) % 3])


def cube():
    points, classes = planes(40, 9)
    order = np.argsort(classes, kind="stable")
    return points[order].reshape(12, 10, 9), classes[order].reshape(12, 10)


def equal_totals(counts):
    totals = counts.sum(axis=1, keepdims=True)
    return counts / totals * np.median(totals)


TRANSFORMS = {
    "log-counts": lambda counts: np.log1p(equal_totals(counts)),
    "tfidf": lambda counts: TfidfTransformer().fit_transform(counts).toarray(),
    "standardize": lambda counts: StandardScaler().fit_transform(counts),
}


@pytest.mark.parametrize("name", TRANSFORMS)
def test_a_transform_is_the_usual_one_for_any_file_and_ranks_and_predict_repeats_it(name):
    job = ("-k", 3, "--points", "rows", "--transform", name, *FIXED)
    ensc("cluster", save("in.h5", X=COUNTS), *job, "-o", "out.h5")
    assert violation(TRANSFORMS[name](COUNTS), "out.h5") < 1e-8
    for form in (sparse.csr_matrix, sparse.csc_matrix):
        ensc("cluster", save_sparse("sparse.h5", form(COUNTS)), *job, "-o", "other.h5", "--force", ranks=3)
        assert (read("other.h5", "coefficients") != read("out.h5", "coefficients")).nnz == 0
    ensc("predict", save("few.h5", X=COUNTS[:7]), "--model", "out.h5", "-o", "new.h5")
    assert np.allclose(read("new.h5", "points/distance"), read("out.h5", "points/distance")[:7])


def test_tfidf_gives_unit_rows_before_the_mean_and_the_choice_of_features():
    job = ("--points", "rows", "--transform", "tfidf", "--top-features", 40, "--affine")
    ensc("cluster", save("in.h5", X=COUNTS), "-k", 3, *FIXED, *job, "-o", "out.h5", ranks=2)
    weighted = TRANSFORMS["tfidf"](COUNTS)
    kept = np.sort(np.argsort(-weighted.std(axis=0))[:40])
    assert (read("out.h5", "preprocessing/features") == kept).all()
    assert np.allclose(read("out.h5", "preprocessing/mean"), weighted[:, kept].mean(axis=0))
    ensc("predict", save("few.h5", X=COUNTS[:7]), "--model", "out.h5", "-o", "new.h5")
    assert np.allclose(read("new.h5", "points/distance"), read("out.h5", "points/distance")[:7])


def test_top_features_are_the_most_dispersed_for_their_mean():
    scaled = pandas.DataFrame(equal_totals(COUNTS))
    genes = pandas.DataFrame({"level": np.log1p(scaled.mean()), "dispersion": np.log(scaled.var() / scaled.mean())})
    bins = genes.groupby(pandas.cut(genes.level, 20)).dispersion
    scores = ((genes.dispersion - bins.transform("mean")) / bins.transform("std")).mask(bins.transform("count") == 1, 1)
    ensc(
        "solve",
        save("in.h5", X=COUNTS),
        "--points",
        "rows",
        "--transform",
        "log-counts",
        "--top-features",
        40,
        "-o",
        "out.h5",
    )
    kept = read("out.h5", "preprocessing/features")
    assert list(kept) == sorted(scores.nlargest(40).index)
    assert violation(np.log1p(scaled.to_numpy())[:, kept], "out.h5") < 1e-8


def test_advice_and_refusals():
    assert "--transform log-counts" in ensc("solve", save("in.h5", X=COUNTS), "--points", "rows", "-o", "out.h5").stderr
    points = planes(features=20)[0]
    assert "--transform" not in ensc("solve", save("plain.h5", X=points), "-o", "plain_out.h5").stderr
    assert "negative" in refusal("solve", "plain.h5", "--transform", "tfidf", ranks=2)
    assert "cube" in refusal("solve", "plain.h5", "--smooth", 1)
    points[:, :2] *= 30
    assert "--transform standardize" in ensc("solve", save("units.h5", X=points), "-o", "units_out.h5").stderr


def test_partly_missing_points_can_be_skipped():
    points, classes = planes()
    points[[40, 50], [1, 2]] = np.nan
    assert "--missing skip" in refusal("cluster", save("in.h5", X=points), "-k", 3)
    ensc("cluster", "in.h5", "-k", 3, "--missing", "skip", "-o", "out.h5", ranks=2)
    ensc("predict", "in.h5", "--model", "out.h5", "-o", "new.h5")
    classes[[40, 50]] = -1
    assert (read("out.h5", "labels") == classes).all() and (read("new.h5", "labels") == classes).all()


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize("layout", ["bands-last", "bands-first"])
def test_a_cube_is_clustered_by_pixel(layout, ranks):
    values, classes = cube()
    values = np.dstack([values, np.full(classes.shape, np.nan)])
    values[2, 3] = np.nan
    truth = classes + 1
    truth[2:4] = 0
    save("in.h5", cube=values if layout == "bands-last" else np.moveaxis(values, 2, 0), gt=truth)
    assert "--cube" in refusal("cluster", "in.h5", "--dataset", "cube", "-k", 3)
    done = ensc("cluster", "in.h5", "-k", 3, "--truth", "gt", "--ignore-label", 0, "-o", "out.h5", ranks=ranks)
    classes[2, 3] = -1
    assert (read("out.h5", "map") == classes).all() and attributes("out.h5")["cube"] == layout
    assert "100.00%" in done.stdout and "feature 9" in done.stderr
    ensc("predict", "in.h5", "--dataset", "cube", "--model", "out.h5", "-o", "new.h5")
    assert (read("new.h5", "map") == classes).all()


def test_smoothing_averages_the_valid_pixels():
    values = cube()[0]
    values[5, 5] = np.nan
    ensc("solve", save("in.h5", X=values), "--cube", "bands-last", "--smooth", 1, "-o", "out.h5", ranks=2)
    sums = ndimage.uniform_filter(np.nan_to_num(values), (3, 3, 1), mode="constant").reshape(120, 9)
    valid = np.arange(120) != 55
    ensc("solve", save("smooth.h5", X=sums * valid[:, None]), "-o", "expected.h5")
    assert abs(read("out.h5", "coefficients") - read("expected.h5", "coefficients")).max() < 1e-8
