"""Turns users' objects into matrices that the engine reads in place."""

from collections.abc import Collection
from typing import Any

import numpy as np
import scipy.sparse

from .native import native
from .stored import as_name


def feature_names(points: Any) -> list[str]:
    """A frame's columns, such as genes or wavelengths, unless they only count from 0."""
    columns = list(getattr(points, "columns", []))
    return [] if columns == list(range(len(columns))) else list(map(as_name, columns))


def without_foreign_text(points: Any, wanted: Collection[str]) -> Any:
    """The engine ignores a frame's columns that are not wanted, so those need not even be numbers."""
    if not hasattr(points, "columns") or not feature_names(points) or len(wanted) == 0:
        return points
    kinds = zip(feature_names(points), points.infer_objects().dtypes)
    kept = [kind.kind in "biuf" or name in wanted for name, kind in kinds]
    return points if all(kept) else points.iloc[:, kept]


def frame_values(frame: Any) -> Any:
    frame = frame.infer_objects() if any(kind == object for kind in frame.dtypes) else frame
    for name, kind in frame.dtypes.items():
        if kind.kind not in "biuf":
            raise ValueError(f"the column {name!r} holds {kind}, not real numbers; convert it, or leave it out")
    is_plain = all(isinstance(kind, np.dtype) and kind.kind in "iuf" for kind in frame.dtypes)
    return frame.to_numpy() if is_plain else frame.astype(float).to_numpy()


def compressed(matrix: Any) -> Any:
    """A sparse matrix as CSR or CSC. The engine checks those, but SciPy converts the other formats on trust."""
    if matrix.ndim != 2:
        raise ValueError(f"the points must be a matrix with one in each row, not an array of shape {matrix.shape}")
    if matrix.format in ("csr", "csc"):
        return matrix
    if matrix.format == "lil":
        lengths = list(map(len, matrix.rows))
        if len(lengths) != matrix.shape[0] or lengths != list(map(len, matrix.data)):
            raise ValueError("the sparse matrix is malformed: its `rows` and `data` differ in length")
    checked = matrix.copy()  # a copy goes through the constructor's checks
    if matrix.format == "bsr":
        checked.check_format()
    return checked.tocsr()


def plain(points: Any) -> Any:
    """An array or a sparse matrix, with NaN for masked values. It is a copy only if it has to be."""
    if hasattr(points, "obsm"):
        raise ValueError("give an AnnData's `X` or one of its `obsm`, or use ensc.cluster_anndata")
    if scipy.sparse.issparse(points):
        return compressed(points)
    if hasattr(points, "iloc") and points.ndim == 2:
        return frame_values(points)
    if np.ma.is_masked(points):
        return np.ma.filled(points.astype(float), np.nan)
    return np.asarray(points) if isinstance(points, np.matrix) else points


def readable(values: Any) -> Any:
    """The same array, unless the engine cannot read its type in place."""
    if values.dtype.kind not in "biuf":
        raise ValueError(f"the points must be real numbers, not {values.dtype}")
    is_common = values.dtype.isnative and values.dtype.char not in "eg" and values.flags.aligned
    return values if is_common else values.astype(np.float32 if values.dtype.char == "e" else np.float64)


def as_points(points: Any, names: list[str] | None = None, grid_columns: int = 0) -> Any:
    """The engine's view of a matrix with a point in each row."""
    names = feature_names(points) if names is None else names
    if scipy.sparse.issparse(points):
        lines = compressed(points)
        parts = (readable(np.ascontiguousarray(part)) for part in (lines.indptr, lines.indices, lines.data))
        view = native.sparse_points(*parts, lines.format == "csr", *lines.shape)
    else:
        values = np.asarray(plain(points))
        if values.ndim != 2:
            raise ValueError(f"the points must be a matrix with one in each row, not an array of shape {values.shape}")
        view = native.dense_points(readable(values), grid_columns)
    view.name_features(names)
    return view
