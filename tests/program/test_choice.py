"""What the automatic choice must get right, and what it says about trust."""

import h5py
import numpy as np
import pytest
from harness import ensc, read, save
from scipy.optimize import linear_sum_assignment

SEEDS = range(2)


def union(dimensions, sizes, width, noise, seed=0):
    random = np.random.default_rng(seed)
    parts = []
    for dimension, size in zip(dimensions, sizes):
        inside = random.normal(size=(size, dimension))
        parts.append(
            inside
            / np.linalg.norm(inside, axis=1, keepdims=True)
            @ np.linalg.qr(random.normal(size=(width, dimension)))[0].T
        )
    points = np.vstack(parts)
    return points + noise / width**0.5 * random.normal(size=points.shape), np.repeat(range(len(sizes)), sizes)


def cluster(points, *options, ranks=1):
    """The labels, and the summary."""
    done = ensc(
        "cluster", save("in.h5", X=points), "--points", "rows", *options, "-o", "out.h5", "--force", ranks=ranks
    )
    return read("out.h5", "labels"), done.stdout


def right(labels, classes):
    counts = np.zeros((labels.max() + 1, classes.max() + 1))
    np.add.at(counts, (labels, classes), 1)
    return linear_sum_assignment(counts, maximize=True)[1][labels] == classes


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "case",
    [
        ([3, 3], [3000, 25], 20, 0.15),
        ([5, 2, 7, 3], [1500, 20, 400, 30], 40, 0.1),
        ([1, 4], [100, 300], 8, 0),
        ([6] * 4, [300] * 4, 9, 0),
    ],
    ids=["rare", "two rare", "line", "intersecting"],
)
def test_clean_unions_are_exact_whatever_their_sizes_with_or_without_k(case, seed):
    points, classes = union(*case, seed)
    for count in (classes.max() + 1, "auto"):
        labels, summary = cluster(points, "-k", count)
        assert (labels == classes).all() and "verdict          strong" in summary


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("times, jitter", [(2, 1e-5), (25, 3e-3), (range(1, 9), 1e-2)])
def test_near_copies_cluster_like_their_originals(times, jitter, seed):
    points, classes = union([4] * 4, [70] * 4, 9, 0.02, seed)
    random = np.random.default_rng(seed)
    repeats = random.choice(np.atleast_1d(times), len(points))
    points = np.repeat(points, repeats, axis=0)
    points += jitter / 3 * random.normal(size=points.shape)
    labels = cluster(points, "-k", 4)[0]
    assert right(labels, np.repeat(classes, repeats)).mean() > 0.98
    assert (np.diff(read("out.h5", "coefficients/indptr")) > 0).all()
    assert (cluster(points, "-k", 4, ranks=3)[0] == labels).all()


@pytest.mark.parametrize("dimension, width, noise", [(2, 20, 0.02), (4, 15, 0), (8, 50, 0.2), (3, 3, 0), (60, 60, 0)])
def test_one_subspace_or_noise_has_no_clear_structure(dimension, width, noise):
    points = union([dimension], [800], width, noise)[0]
    labels, summary = cluster(points, "-k", "auto")
    assert not labels.any() and "no clear structure" in summary
    assert "no clear structure" in cluster(points, "-k", 2)[1]


def test_blobs_inside_one_subspace_are_still_clusters():
    random = np.random.default_rng(0)
    classes = np.repeat(range(5), 120)
    points = (random.normal(size=(5, 6))[classes] + 0.03 * random.normal(size=(600, 6))) @ random.normal(size=(6, 40))
    assert (cluster(points, "-k", "auto")[0] == classes).all()


def test_levels_nest_and_confidence_tells_right_from_wrong():
    points, classes = union([4] * 8, [120] * 8, 16, 0.55)
    labels, _ = cluster(np.vstack([points, np.zeros(16)]), "-k", 8)
    levels, counts = read("out.h5", "levels/labels"), read("out.h5", "levels/clusters")
    assert list(counts[:7]) == [2, 3, 4, 6, 8, 11, 15] and counts[-1] > 100 and (levels[4] == labels).all()
    assert (levels[:, -1] == -1).all() and (levels.max(axis=1) + 1 == counts).all()
    for coarse, fine in zip(levels, levels[1:]):
        assert len(set(zip(coarse, fine))) == len(set(fine))
    confidence, is_right = read("out.h5", "points/confidence"), right(labels[:-1], classes)
    assert confidence[-1] == 0 and confidence.max() <= 1 and 0.6 < is_right.mean() < 0.99
    assert (confidence[:-1][is_right, None] > confidence[:-1][~is_right]).mean() > 0.75
    with h5py.File("out.h5") as result:
        assert result.attrs["stability"] == pytest.approx(
            np.average(result["clusters/stability"], weights=np.bincount(labels[:-1]))
        )


@pytest.mark.parametrize("seed", SEEDS)
def test_lines_of_copies_are_clusters_beside_a_subspace(seed):
    points, classes = union([1, 1, 3], [50, 300, 200], 8, 0, seed)
    assert (cluster(points, "-k", 3)[0] == classes).all()


def noisy_classes(seed, shape):
    """Six overlapping classes, on which the plain spectral step fails."""
    random = np.random.default_rng(seed)
    classes = np.arange(1800) % 6
    points = random.normal(size=(6, 12))[classes] + 0.6 * random.normal(size=(1800, 12))
    if shape == "units":
        return (points + 5) * np.geomspace(1, 1e5, 12), classes
    rates = np.exp(0.9 * points @ random.normal(size=(12, 400)) / 12**0.5 + 2 * random.normal(size=400) - 3)
    return random.poisson(rates * random.lognormal(size=(1800, 1))), classes


@pytest.mark.parametrize("shape", ["units", "counts"])
def test_the_views_find_noisy_classes_in_any_order_and_predict_them(shape):
    points, classes = noisy_classes(0, shape)
    labels, summary = cluster(points[:1500], "-k", 6)
    fitted = right(labels, classes[:1500]).mean()
    assert fitted > 0.9 and "no clear structure" not in summary
    ensc("predict", save("new.h5", X=points[1500:]), "--points", "rows", "--model", "out.h5", "-o", "predicted.h5")
    assert right(read("predicted.h5", "labels"), classes[1500:]).mean() > fitted - 0.05
    order = np.random.default_rng(1).permutation(1500)
    assert right(cluster(points[order], "-k", 6, ranks=2)[0], labels[order]).all()
    assert right(cluster(points[:1500], "-k", 6, "--eigenvectors", 6)[0], classes[:1500]).mean() < fitted


@pytest.mark.parametrize("seed", SEEDS)
def test_noisy_lines_keep_both_their_halves(seed):
    points, classes = union([1] * 3, [100] * 3, 24, 0.1, seed)
    assert (cluster(points * np.random.default_rng(seed).normal(size=(300, 1)), "-k", 3)[0] == classes).all()


@pytest.mark.parametrize("centres", [[[6, 6], [-6, -6]], [[10, 10], [30, 30]], [[6, 6], [6, -6], [-6, 6], [-6, -6]]])
def test_blobs_are_found_wherever_they_lie(centres):
    classes = np.arange(600) % len(centres)
    points = np.array(centres)[classes] + np.random.default_rng(0).normal(size=(600, 2))
    labels = cluster(points, "-k", "auto")[0]
    assert labels.max() == classes.max() and right(labels, classes).mean() > 0.98


@pytest.mark.parametrize("seed", range(4))
def test_opposite_blobs_are_not_joined_into_lines(seed):
    classes = np.repeat(range(4), 80)
    centres = 20 * np.array([[1] * 8, [-1] * 8, [1, -1] * 4, [-1, 1] * 4])
    assert (cluster(centres[classes] + np.random.default_rng(seed).normal(size=(320, 8)), "-k", 4)[0] == classes).all()


def test_an_arbitrary_merge_of_separate_groups_is_not_strong():
    points = union([3] * 6, [100] * 6, 40, 0.02)[0]
    assert "strong" in cluster(points, "-k", 6)[1] and "strong" not in cluster(points, "-k", 3)[1]


def test_counts_that_are_about_as_good_are_named():
    points = np.random.default_rng(0).uniform(size=(1500, 2)) * [12, 1]
    summary = cluster(np.hstack([np.sin(points / 2), np.cos(points / 2)]), "-k", "auto")[1]
    others = read("out.h5", "cluster_counts/as_good")
    assert "k is not determined" in summary and f"about as good    k {', '.join(map(str, others))}" in summary


def test_predict_says_when_points_are_unlike_the_model():
    points = union([4] * 3, [200] * 3, 20, 0.1)[0]
    cluster(points[::2], "-k", 3)
    for new, is_like in ((points[1::2], True), (union([4] * 3, [100] * 3, 20, 0.1, seed=1)[0], False)):
        done = ensc("predict", save("new.h5", X=new), "--model", "out.h5", "-o", "predicted.h5", "--force")
        assert ("unlike" not in done.stdout + done.stderr) == is_like
        assert (np.median(read("predicted.h5", "points/confidence")) > 0.5) == is_like
