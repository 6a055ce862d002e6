"""Times other people's programs on one core, and prints the figures.

It runs as a process of its own, so that the thread limits reach their BLAS.
"""

import argparse
import importlib
import sys
import time
import warnings
from collections.abc import Iterable, Iterator

import h5py
import numpy as np
import scipy.sparse as sparse
from numpy.typing import NDArray
from scipy.sparse.linalg import eigsh


def read_csr(group: h5py.Group) -> sparse.csr_matrix:
    return sparse.csr_matrix((group["data"][:], group["indices"][:], group["indptr"][:]), shape=group.attrs["shape"])


def violation(found: NDArray[np.float64], pulls: NDArray[np.float64], tau: float) -> float:
    """The worst optimality condition, from the atoms' products with the oracle point."""
    on_support = abs(pulls - (1 - tau) * found - tau * np.sign(found))
    return float(np.where(found == 0, abs(pulls) - tau, on_support).max())


def toolbox(args: argparse.Namespace, file: h5py.File) -> None:
    """Milliseconds per point of the authors' toolbox on a random sample, then the share that it solves exactly."""
    sys.path.insert(0, args.toolbox)
    module = importlib.import_module("cluster.selfrepresentation")
    stored = file["X"]
    points = (read_csr(stored).toarray() if isinstance(stored, h5py.Group) else stored[:]).astype(np.float64)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    times: list[float] = []
    answers: list[tuple[float, NDArray[np.float64]]] = []
    exact: list[bool] = []
    solve = module.active_support_elastic_net

    def recorded_solve(atoms: object, target: object, penalty: float, *more: object, **options: object) -> object:
        answers.append((1 / penalty, solve(atoms, target, penalty, *more, **options)))
        return answers[-1][1]

    def timed_sample(everything: Iterable[int]) -> Iterator[int]:
        """Stands in for the toolbox's progress bar, which wraps its loop over the points."""
        for point in np.random.default_rng(0).permutation(list(everything)):
            start = time.perf_counter()
            yield int(point)
            times.append(time.perf_counter() - start)
            if answers:
                gamma, found = answers.pop()
                pulls = points @ (gamma * (points[point] - found @ points))
                pulls[point] = 0
                exact.append(violation(found, pulls, args.tau) <= 1e-6)
            if len(times) >= 200 and sum(times) > 2 or sum(times) > 15:
                return

    module.progressbar.progressbar = timed_sample
    vars(module)["active_support_elastic_net"] = recorded_solve
    if args.method == "omp":
        module.sparse_subspace_clustering_orthogonal_matching_pursuit(points, n_nonzero=10)
    else:
        module.elastic_net_subspace_clustering(
            points, gamma=args.alpha, tau=args.tau, algorithm="spams", active_support_params={"maxiter": 1000}
        )
    print(1000 * np.mean(times), np.mean(exact) if exact else np.nan)


def spectral(args: argparse.Namespace, file: h5py.File) -> None:
    """Seconds for eigsh and k-means on a result's graph, then the adjusted Rand index against its labels."""
    from sklearn.cluster import KMeans
    from sklearn.metrics import adjusted_rand_score

    weights = read_csr(file["affinity"])
    start = time.perf_counter()
    scales = sparse.diags(1 / np.sqrt(np.maximum(weights.sum(axis=1).A1, 1e-300)))
    vectors = eigsh(scales @ weights @ scales, int(file.attrs["eigenvectors"]), which="LA", tol=1e-6)[1]
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-300)
    labels = KMeans(int(file.attrs["clusters"]), n_init=int(file.attrs["restarts"]), random_state=0).fit_predict(
        vectors
    )
    print(time.perf_counter() - start, adjusted_rand_score(file["labels"][:], labels))


def prepared(counts: sparse.csr_matrix, result: h5py.File) -> NDArray[np.float64]:
    from sklearn.preprocessing import normalize

    fitted = result["preprocessing"]
    if "factors" in fitted:
        values = counts @ sparse.diags(fitted["factors"][:])
    else:
        values = (normalize(counts, "l1") * result.attrs["count_total"]).log1p()[:, fitted["features"][:]]
    return np.asarray(normalize(values @ fitted["projection"][:]))


def clusterers(args: argparse.Namespace, file: h5py.File) -> None:
    """The accuracy of k-means, then of Leiden on the 15 nearest neighbours with the resolution bisected for k.

    A result gives the known classes and, for sparse counts, the same transform and projection.
    """
    import random

    import igraph
    from scipy.optimize import linear_sum_assignment
    from sklearn.cluster import KMeans
    from sklearn.metrics.cluster import contingency_matrix
    from sklearn.neighbors import kneighbors_graph

    with h5py.File(args.result) as result:
        classes = result["truth/classes"][:]
        points = prepared(read_csr(file["X"]), result) if "preprocessing" in result else file["X"][:].astype(np.float32)
    count = classes.max() + 1
    graph = igraph.Graph(len(points), np.transpose(kneighbors_graph(points, 15).nonzero()).tolist()).simplify()
    random.seed(0)
    low, high = 1e-4, 100.0
    for _ in range(20):
        resolution = (low * high) ** 0.5
        communities = graph.community_leiden("modularity", None, resolution)
        if len(communities) == count:
            break
        low, high = (resolution, high) if len(communities) < count else (low, resolution)
    for labels in (KMeans(count, n_init=10, random_state=0).fit_predict(points), communities.membership):
        counts = contingency_matrix(classes, labels)
        print(100 * counts[linear_sum_assignment(counts, maximize=True)].sum() / len(classes))


def elastic_net(args: argparse.Namespace, file: h5py.File) -> None:
    """Seconds per target for scikit-learn's ElasticNet, on the first few, then its worst optimality condition."""
    from sklearn.linear_model import ElasticNet

    atoms, times, worst = np.asfortranarray(file["A"][:].T), [], 0.0
    for target in file["B"][:3]:
        start = time.perf_counter()
        model = ElasticNet(
            1 / (args.gamma * len(target)),
            l1_ratio=args.tau,
            fit_intercept=False,
            tol=1e-6,
            max_iter=10**5,
            copy_X=False,
        )
        found = model.fit(atoms, target, check_input=False).coef_
        times.append(time.perf_counter() - start)
        worst = max(worst, violation(found, args.gamma * (target - atoms @ found) @ atoms, args.tau))
    print(np.mean(times), worst)


def package(args: argparse.Namespace, file: h5py.File) -> None:
    """Seconds for our own estimator to read and fit the points, then the share of a result's labels that it gives."""
    import ensc

    with h5py.File(args.result) as result:
        labels = result["labels"][:]
    model = ensc.SubspaceClustering(n_clusters=labels.max() + 1, n_jobs=1, verbose=False)
    start = time.perf_counter()
    model.fit(file["X"][:])
    print(time.perf_counter() - start, (model.labels_ == labels).mean())


def main() -> None:
    peers = {
        "toolbox": toolbox,
        "spectral": spectral,
        "clusterers": clusterers,
        "elastic-net": elastic_net,
        "package": package,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=peers)
    parser.add_argument("file")
    parser.add_argument("--toolbox")
    parser.add_argument("--lambda", dest="tau", type=float, default=0.9)
    parser.add_argument("--alpha", type=float, default=50)
    parser.add_argument("--gamma", type=float)
    parser.add_argument("--method")
    parser.add_argument("--result")
    parser.add_argument("--search", help="ignored: the toolbox has one")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    with h5py.File(args.file) as file:
        peers[args.peer](args, file)


if __name__ == "__main__":
    main()
