"""Coefficients without clustering."""

from typing import Any

import numpy as np
import scipy.sparse

from . import engine
from .native import native
from .points import as_points, feature_names, without_foreign_text


def solve(
    X: Any, *, n_jobs: int | None = None, comm: Any = None, verbose: bool | None = None, **options: Any
) -> scipy.sparse.csr_matrix:
    """Row i expresses point i, at unit length, by the other points.

    `options` are those of SubspaceClustering that come before the graph, such as `alpha` (default 50) and `l1_ratio`.
    """
    run = engine.Run(n_jobs, comm, verbose)
    return run(native.solve, as_points(X), engine.as_given("solve", options)).matrix("coefficients")


def regress(
    atoms: Any,
    targets: Any,
    *,
    n_jobs: int | None = None,
    comm: Any = None,
    verbose: bool | None = None,
    **options: Any,
) -> scipy.sparse.csr_matrix:
    """Row i expresses target i by the rows of `atoms`. `targets` may be one vector. Frames are matched by column.

    `options` are those of `ensc regress`, such as `penalty`, `p`, `normalize`, `alpha` or `gamma`, and `l1_ratio`.
    """
    if np.ndim(targets) == 1:
        targets = targets.to_frame().T if hasattr(targets, "to_frame") else np.atleast_2d(targets)
    points = as_points(atoms), as_points(without_foreign_text(targets, feature_names(atoms)))
    run = engine.Run(n_jobs, comm, verbose)
    return run(native.regress, *points, engine.as_given("regress", options)).matrix("coefficients")
