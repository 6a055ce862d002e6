"""Coefficients without clustering."""

from typing import Any

import numpy as np
import scipy.sparse

from . import engine


def solve(
    X: Any, *, n_jobs: int | None = None, comm: Any = None, verbose: bool | None = None, **options: Any
) -> scipy.sparse.csr_matrix:
    """Row i expresses point i, at unit length, by the other points.

    `options` are those of SubspaceClustering that come before the graph, such as `alpha` (default 50) and `l1_ratio`.
    """
    return engine.solve(engine.as_points(X), options, engine.Run(n_jobs, comm, verbose)).matrix("coefficients")


def regress(
    atoms: Any,
    targets: Any,
    *,
    n_jobs: int | None = None,
    comm: Any = None,
    verbose: bool | None = None,
    **options: Any,
) -> scipy.sparse.csr_matrix:
    """Row i expresses target i by the rows of `atoms`. `targets` may be one vector.

    `options` are those of `ensc regress`, such as `penalty`, `p`, `normalize`, `alpha` or `gamma`, and `l1_ratio`.
    """
    rows = np.atleast_2d(targets) if np.ndim(targets) == 1 else targets
    run = engine.Run(n_jobs, comm, verbose)
    return engine.regress(engine.as_points(atoms), engine.as_points(rows), options, run).matrix("coefficients")
