"""The documented commands for the papers' methods, against their mathematics."""

import re

import numpy as np
import pytest
from harness import ROOT, ensc, planes, read, save, unit
from sklearn.cluster import KMeans
from sklearn.linear_model import ElasticNet, LassoLars, orthogonal_mp
from sklearn.metrics import adjusted_rand_score

# There are more points than any default keeps in a row.
X = unit(planes(40, 30)[0] + np.random.default_rng(0).normal(0, 9, (120, 30)))


def weight(atoms, point, lam):
    """1 / gamma at alpha 50, for scikit-learn's mean of squares."""
    return abs(atoms.T @ point).max() / (50 * lam) / len(point)


def elastic_net(atoms, point):
    solver = ElasticNet(weight(atoms, point, 0.9), l1_ratio=0.9, fit_intercept=False, tol=1e-13, max_iter=100_000)
    return solver.fit(atoms, point).coef_


METHODS = {
    "EnSC": elastic_net,
    "SSC": lambda atoms, point: LassoLars(weight(atoms, point, 1), fit_intercept=False).fit(atoms, point).coef_,
    "SSC-OMP": lambda atoms, point: orthogonal_mp(atoms, point, n_nonzero_coefs=10),
    "LSR": lambda atoms, point: np.linalg.solve(atoms.T @ atoms + np.eye(atoms.shape[1]) / 10, atoms.T @ point),
}


@pytest.mark.parametrize("method", METHODS)
def test_the_documented_command_is_the_papers_method(method):
    flags = re.search(rf"^\| {method} \| `ensc cluster data.h5 (.*?)`", (ROOT / "docs/usage.md").read_text(), re.M)[1]
    words = [{"K": 3, "N": len(X)}.get(word, word) for word in flags.split()]
    ensc("cluster", save("data.h5", X=X), *words, "-o", "out.h5")
    rows = np.array([np.insert(METHODS[method](np.delete(X, i, 0).T, X[i]), i, 0) for i in range(len(X))])
    assert abs(read("out.h5", "coefficients") - rows).max() < 1e-5
    graph = (abs(unit(rows)) + abs(unit(rows)).T) / 2
    assert abs(read("out.h5", "affinity") - graph).max() < 1e-5
    values, vectors = np.linalg.eigh(graph / np.sqrt(np.outer(graph.sum(0), graph.sum(0))))
    assert np.allclose(read("out.h5", "eigenvalues"), values[:-4:-1], atol=1e-4)
    labels = KMeans(3, n_init=20, random_state=0).fit_predict(unit(vectors[:, -3:]))
    assert adjusted_rand_score(labels, read("out.h5", "labels")) == 1
