"""Coefficients without clustering."""

from collections import Counter
from typing import Any

import numpy as np
import scipy.sparse

from . import engine
from .points import as_points, feature_names, spelled_as


def solve(
    X: Any, *, n_jobs: int | None = None, comm: Any = None, verbose: bool | None = None, **options: Any
) -> scipy.sparse.csr_matrix:
    """Row i expresses point i, at unit length, by the other points.

    `options` are those of SubspaceClustering that come before the graph, such as `alpha` (default 50) and `l1_ratio`.
    """
    return engine.solve(as_points(X), options, engine.Run(n_jobs, comm, verbose)).matrix("coefficients")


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
    wanted = feature_names(atoms)
    names = spelled_as(wanted, feature_names(targets))
    if wanted and names and wanted != names:
        counts = Counter(names)
        if absent := [name for name in wanted if counts[name] != 1]:
            raise ValueError(f"`targets` must have the column {absent[0]!r} of `atoms`, and only once")
        targets = targets.set_axis(names, axis=1)[wanted]
    run = engine.Run(n_jobs, comm, verbose)
    return engine.regress(as_points(atoms), as_points(targets), options, run).matrix("coefficients")
