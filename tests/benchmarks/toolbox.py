"""Times the authors' toolbox on a sample of points, on one core. Prints milliseconds per point.

It runs as a process of its own, so that the thread limits reach its BLAS.
"""

import argparse
import importlib
import sys
import time
import warnings
from collections.abc import Iterable, Iterator

import h5py
import numpy as np


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("toolbox")
    parser.add_argument("input")
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--lambda", dest="tau", type=float, default=0.9)
    parser.add_argument("--alpha", type=float, default=50)
    parser.add_argument("--method")
    parser.add_argument("--nonzeros", type=int, default=10)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    sys.path.insert(0, args.toolbox)
    toolbox = importlib.import_module("cluster.selfrepresentation")
    with h5py.File(args.input) as file:
        points = file["X"][:].astype(np.float64)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    times: list[float] = []

    def timed_sample(everything: Iterable[int]) -> Iterator[int]:
        """Stands in for the toolbox's progress bar, which wraps its loop over the points."""
        for point in np.random.default_rng(0).permutation(list(everything)):
            start = time.perf_counter()
            yield int(point)
            times.append(time.perf_counter() - start)
            if sum(times) > args.seconds:
                return

    toolbox.progressbar.progressbar = timed_sample
    if args.method == "omp":
        toolbox.sparse_subspace_clustering_orthogonal_matching_pursuit(points, n_nonzero=args.nonzeros)
    else:
        toolbox.elastic_net_subspace_clustering(
            points, gamma=args.alpha, tau=args.tau, algorithm="spams", active_support_params={"maxiter": 1000}
        )
    print(1000 * float(np.mean(times)))


if __name__ == "__main__":
    main()
