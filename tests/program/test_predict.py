"""ensc predict."""

import re
import shutil
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas
import pytest
import scipy.sparse as sparse
from harness import FIXED, ensc, planes, read, refusal, save, unit

X, Y = planes(60, 40)
GENES = np.array([f"gene{number}" for number in range(40)])


def fit(name, *options):
    ensc("cluster", name, "-k", 3, *options, "-o", "model.h5", "--force")
    return read("model.h5", "labels")


def predict(name, **how):
    done = ensc("predict", name, "--model", "model.h5", "-o", "out.h5", "--force", **how)
    return read("out.h5", "labels"), done


def union(dimensions, size=200, features=20, noise=0.01):
    random = np.random.default_rng(0)
    parts = [unit(random.normal(size=(size, rank)) @ random.normal(size=(rank, features))) for rank in dimensions]
    return np.vstack(parts) + noise * random.normal(size=(3 * size, features)), np.arange(3 * size) // size


def test_clusters_that_are_no_subspaces_are_predicted():
    turn = np.random.default_rng(0).permutation(900) * 2 * np.pi / 900
    classes = np.arange(900) % 3
    rings = np.c_[np.cos(turn), np.sin(turn), 0.6 * classes + 0.2]
    assert (
        fit(save("old.h5", X=rings[:600]), "--alpha", 3, "--lambda", 0.5, "--affinity", "top:20") == classes[:600]
    ).all()
    Path("old.h5").unlink()
    for ranks in (1, 3):
        assert (predict(save("new.h5", X=rings), ranks=ranks)[0] == classes).all()


@pytest.mark.parametrize(
    "options", [[], ["--method", "omp"], ["--lambda", 0, "--gamma", 5], ["--affine", "--reduce", 9]]
)
def test_fitted_points_keep_their_labels(options):
    name = save("noise.h5", X=np.random.default_rng(0).normal(size=(300, 12)))
    assert (fit(name, *options) == predict(name)[0]).all()


SPOILED = {
    "a zero feature": lambda points: np.c_[points, np.zeros(600)],
    "many zero features": lambda points: np.c_[points, np.zeros((600, 90))],
    "centred rows": lambda points: (points - points.mean(1, keepdims=True)).astype("f4"),
    "a rounded total": lambda points: np.c_[points, points.sum(1).round(4)],
    "a feature that one class lacks": lambda points: points * ((np.arange(600) >= 200)[:, None] | (np.arange(20) > 0)),
}


@pytest.mark.parametrize("case", SPOILED)
def test_constant_and_dependent_features_leave_the_subspaces_alone(case):
    fit(save("in.h5", X=SPOILED[case](union([3, 4, 5])[0])), *FIXED)
    assert list(read("model.h5", "subspaces/dimensions")) == [3, 4, 5]
    assert 0.03 < read("model.h5", "points/distance").mean() < 0.06


def test_a_model_is_bounded_and_keeps_sparse_points_sparse():
    ensc(
        "generate", "--subspaces", 3, "--dimension", 3, "--features", 9, "--size", 20_000, "--noise", 0, "-o", "big.h5"
    )
    labels = fit("big.h5", *FIXED, "--lambda", 1)
    assert len(read("model.h5", "exemplars/labels")) < 50_010 and (predict("big.h5")[0] == labels).all()
    fit(save("wide.h5", X=np.c_[X, np.zeros((180, 200))]), "--points", "rows", *FIXED)
    assert read("model.h5", "exemplars/points").nnz == np.count_nonzero(X) and (predict("wide.h5")[0] == Y).all()


def cells(name, points, genes):
    anndata.AnnData(points.astype("f4"), var=pandas.DataFrame(index=genes)).write_h5ad(name)
    return name


def tenx(name, points, genes):
    matrix = sparse.csc_matrix(points.T)
    parts = {f"matrix__{part}": getattr(matrix, part) for part in ("data", "indices", "indptr", "shape")}
    symbols = np.array([b"unknown"] * len(genes))
    return save(name, matrix__features__id=genes.astype("S"), matrix__features__name=symbols, **parts)


def loom(name, points, genes):
    return save(name, matrix=points.T, row_attrs__Gene=genes.astype("S"), col_attrs__n=np.arange(len(points)))


@pytest.mark.parametrize("form", [cells, tenx, loom])
def test_features_are_matched_by_name(form):
    fit(cells("old.h5ad", X, GENES), *FIXED)
    order = np.random.default_rng(0).permutation(40)[:38]
    points = np.c_[X[:, order], np.full(180, np.nan)]
    points[-1] = np.nan
    labels, done = predict(form("new.h5", points, np.r_[GENES[order], ["other"]]), ranks=2)
    assert list(labels) == [*Y[:-1], -1] and "2 of the model's 40 features are missing" in done.stderr
    said = refusal("predict", form("few.h5", X[:, 10:], GENES[10:]), "--model", "model.h5", "-o", "no.h5")
    assert re.search("lacks 10 of .* gene0, gene1", said)


def test_numbers_are_no_names():
    fit(cells("old.h5ad", X, np.arange(40).astype(str)), *FIXED)
    wider = cells("new.h5ad", np.c_[X, X], np.arange(80).astype(str))
    assert "40 features" in refusal("predict", wider, "--model", "model.h5", "-o", "no.h5")


def test_the_summary_has_every_cluster_and_evaluate_knows_the_data():
    fit(save("old.h5", X=X), *FIXED)
    assert re.search(r"cluster sizes +60 0 0\n", predict(save("new.h5", X=X[::3], y=Y[::3]))[1].stdout)
    ensc("evaluate", "out.h5", "--input", "new.h5", "--truth", "y")
    assert "other data" in refusal("evaluate", "out.h5", "--input", save("no.h5", X=X[:60], y=Y[:60]), "--truth", "y")


@pytest.mark.parametrize("dimensions, stored", [([4, 4, 4], [20, 20, 20]), ([4, 4, 4], [4, 19, 6]), ([1, 5, 12],) * 2])
def test_a_format_1_model_compares_like_with_like(dimensions, stored):
    points, classes = union(dimensions)
    points = unit(np.c_[points, np.zeros(600)])
    bases = [np.linalg.svd(points[classes == c])[2][:rank] for c, rank in enumerate(stored)]
    distances = np.array([np.linalg.norm(points - points @ basis.T @ basis, axis=1) for basis in bases]).T
    own = np.eye(3, dtype=bool)[classes]
    shutil.copy(Path(__file__).parent / "stored/format1/result.h5", "model.h5")
    with h5py.File("model.h5", "a") as model:
        del model["subspaces"], model["points"]
        model.update({"subspaces/bases": np.vstack(bases), "subspaces/dimensions": stored})
        model.update({"points/distance": distances[own], "points/next_distance": np.where(own, 2, distances).min(1)})
        model.attrs["features"] = 21
    assert (predict(save("new.h5", X=points))[0] == classes).all()
