"""Sparse and wide points, the local search, and points that are nearly parallel."""

import re

import h5py
import numpy as np
import pytest
from harness import attributes, ensc, read, save, save_sparse, unit, violation
from scipy import sparse


def documents(count, features=1500, seed=0):
    """Word counts on three topics, which share a third of their words."""
    random = np.random.default_rng(seed)
    topics = np.arange(count) % 3
    words = np.hstack(
        [random.integers(0, 60, (count, 20)) + 100 * topics[:, None], random.integers(0, features, (count, 10))]
    )
    rows = sparse.csr_matrix((np.ones(words.size), words.ravel(), np.arange(count + 1) * 30), (count, features))
    rows.sum_duplicates()
    return rows, topics


def true_violations(points, name, rows):
    points, lam = unit(points), attributes(name)["lambda"]
    found = read(name, "coefficients")[rows].toarray()
    pulls = read(name, "points/gamma")[rows, None] * (points[rows] - found @ points) @ points.T
    pulls[np.arange(len(rows)), rows] = 0
    return np.where(found == 0, abs(pulls) - lam, abs(pulls - (1 - lam) * found - lam * np.sign(found))).max(axis=1)


@pytest.mark.parametrize("model", [("--alpha", 2), ("--alpha", 30), ("--lambda", 1, "--alpha", 5)])
def test_sparse_points_are_solved_exactly_whatever_their_file(model):
    rows = documents(300)[0]
    answers = []
    for name, ranks in (
        (save_sparse("csr.h5", rows), 1),
        (save_sparse("csc.h5", rows.tocsc()), 3),
        (save("dense.h5", X=rows.toarray()), 2),
    ):
        assert (
            "as sparse uint8"
            in ensc("solve", name, "--points", "rows", *model, "-o", "out.h5", "--force", ranks=ranks).stderr
        )
        answers.append(read("out.h5", "coefficients").toarray())
    assert violation(rows.toarray(), "out.h5") < 1e-8
    assert (answers[0] == answers[1]).all() and (answers[0] == answers[2]).all()


def test_sparse_points_past_the_table_are_exact_and_cluster_and_predict():
    rows, topics = documents(10_500)
    ensc("cluster", save_sparse("in.h5", rows), "-k", 3, "--alpha", 3, "-o", "out.h5")
    assert true_violations(rows.toarray(), "out.h5", np.arange(0, 10_500, 100)).max() < 1e-8
    assert (read("out.h5", "labels") == topics).mean() > 0.99
    ensc("predict", save_sparse("new.h5", documents(90, seed=1)[0]), "--model", "out.h5", "-o", "new_out.h5")
    assert (read("new_out.h5", "labels") == topics[:90]).all()


@pytest.mark.parametrize("model", [("--alpha", 10), ("--penalty", "lp", "--p", 0)])
def test_regression_on_sparse_atoms_matches_that_on_the_same_atoms_without_empty_features(model):
    atoms = documents(200, 300)[0].toarray() * np.random.default_rng(0).lognormal(size=(200, 300))
    answers = []
    for padding in (0, 3000):
        padded = np.pad(atoms, ((0, 0), (0, padding)))
        ensc(
            "regress",
            save("in.h5", A=padded[20:], B=padded[:20]),
            "--points",
            "rows",
            "--dataset",
            "A",
            "--targets",
            "B",
            *model,
            "-o",
            "out.h5",
            "--force",
        )
        answers.append(read("out.h5", "coefficients").toarray())
    assert np.allclose(*answers, atol=1e-9) and answers[0].any()


def test_wide_dense_points_are_solved_exactly():
    points = np.random.default_rng(0).normal(size=(150, 6)) @ np.random.default_rng(1).normal(size=(6, 2000))
    points += 0.2 * np.random.default_rng(2).normal(size=points.shape)
    ensc("solve", save("in.h5", X=points), "--points", "rows", "--alpha", 300, "-o", "out.h5")
    assert violation(points, "out.h5") < 1e-8


def test_a_local_search_says_that_it_is_approximate_and_measures_a_sample():
    ensc(
        "generate",
        "--subspaces",
        6,
        "--dimension",
        12,
        "--features",
        36,
        "--size",
        2000,
        "--noise",
        0.05,
        "-o",
        "in.h5",
    )
    job = ("cluster", "in.h5", "-k", 6, "--search", "local", "--alpha", 20, "--truth", "labels")
    summary = ensc(*job, "-o", "out.h5").stdout
    assert "approximate" in summary and "100.00%" in summary and attributes("out.h5")["search"] == "local"
    recorded = read("out.h5", "points/violation")
    measured = np.flatnonzero(np.isfinite(recorded))
    assert len(measured) == 128 and attributes("out.h5")["worst_violation"] == recorded[measured].max() > 1e-3
    assert np.allclose(recorded[measured], true_violations(read("in.h5", "X"), "out.h5", measured), atol=1e-7)
    ensc(*job, "-o", "three.h5", ranks=3)
    assert (read("three.h5", "coefficients") != read("out.h5", "coefficients")).nnz == 0
    assert "estimated time" in ensc(*job, "--dry-run").stdout
    ensc("cluster", "in.h5", "-k", 6, "--coefficients", "out.h5", "-o", "again.h5")
    assert attributes("again.h5")["search"] == "local" and not attributes("again.h5")["converged"]


def test_a_local_search_of_sparse_points_is_the_same_on_any_ranks():
    rows, topics = documents(8100, features=5000)
    job = ("cluster", save_sparse("in.h5", rows), "-k", 3, "--alpha", 3, "--search", "local")
    ensc(*job, "-o", "out.h5")
    assert (read("out.h5", "labels") == topics).mean() > 0.99
    recorded = read("out.h5", "points/violation")
    measured = np.flatnonzero(np.isfinite(recorded))
    assert np.allclose(recorded[measured], true_violations(rows.toarray(), "out.h5", measured), atol=1e-7)
    ensc(*job, "-o", "two.h5", ranks=2)
    assert (read("two.h5", "coefficients") != read("out.h5", "coefficients")).nnz == 0


def test_a_local_search_tells_apart_subspaces_that_share_their_strongest_directions():
    """As with faces under many lights, a point's nearest neighbours are mostly of other classes."""
    random = np.random.default_rng(0)
    classes = np.arange(9000) % 20
    bases = random.normal(size=(7, 100)) + 0.15 * random.normal(size=(20, 7, 100))
    points = unit(np.einsum("nd,ndf->nf", random.normal(size=(9000, 7)), bases[classes]))
    nearest = np.argsort(-abs(points[:300] @ points.T))[:, 1:6]
    assert (classes[nearest] == classes[:300, None]).mean() < 0.5
    job = ("cluster", save("in.h5", X=points, labels=classes), "-k", 20, "--search", "local", "--truth", "labels")
    assert "100.00%" in ensc(*job, "-o", "out.h5").stdout


def test_noisy_lines_are_solved_exactly_with_short_rows():
    ensc(*"generate --subspaces 3 --dimension 1 --features 10 --size 1200 --noise 1e-4 -o in.h5".split())
    ensc("cluster", "in.h5", "-k", 3, "-o", "out.h5")
    assert (read("out.h5", "labels") == read("in.h5", "labels")).all()
    assert read("out.h5", "coefficients").nnz < 40 * 3600
    assert true_violations(read("in.h5", "X"), "out.h5", np.arange(0, 3600, 9)).max() < 1e-9


def test_a_large_set_has_local_views_and_one_exact_solve():
    ensc(
        "generate", "--subspaces", 8, "--dimension", 4, "--features", 32, "--size", 4000, "--noise", 0.1, "-o", "in.h5"
    )
    said = ensc("cluster", "in.h5", "-k", 8, "-o", "out.h5").stderr
    assert "ensc: local solve" in said and len(re.findall(r"ensc: solve at alpha [0-9.]+: 32000 points", said)) == 1
    assert (read("out.h5", "labels") == read("in.h5", "labels")).all() and attributes("out.h5")["converged"]
    points, rows = read("in.h5", "X"), np.arange(0, 32_000, 400)
    assert true_violations(points, "out.h5", rows).max() < 1e-8
    nearest = np.sort(abs(unit(points)[rows] @ unit(points).T))[:, -2]
    assert np.allclose(read("out.h5", "points/gamma")[rows], attributes("out.h5")["alpha"] * 0.9 / nearest)


def test_nearly_parallel_points_get_a_larger_lambda_unless_one_is_given():
    ensc("generate", "--subspaces", 3, "--dimension", 3, "--features", 20, "--size", 200, "-o", "in.h5")
    with h5py.File("in.h5", "r+") as file:
        file["X"][:] += 50
    ensc("cluster", "in.h5", "-k", 3, "-o", "out.h5")
    assert attributes("out.h5")["lambda"] > 0.99 and read("out.h5", "coefficients").nnz < 40 * 600
    assert violation(read("in.h5", "X"), "out.h5") < 1e-6
    ensc("cluster", "in.h5", "-k", 3, "--lambda", 0.9, "-o", "given.h5")
    assert attributes("given.h5")["lambda"] == 0.9
