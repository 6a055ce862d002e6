"""A clustering's graph in the form of scanpy's neighbours, in time and memory linear in its edges."""

from typing import Any

import numpy as np
import scipy.sparse
from sklearn.preprocessing import normalize

from .stored import Array

NEIGHBOURS = 14  # scanpy's default, less the cell itself; with far fewer, its `ingest` misses the nearest cells
VALUES_AT_ONCE = 1 << 21


def connectivities(affinity: Any, same_as: Array, labels: Array) -> scipy.sparse.csr_matrix:
    """The affinity, with each copy tied to its first as strongly as that is to any point.

    Unassigned points keep no edges. A loop would give each of them one of the diffusion map's leading eigenvectors.
    """
    copies = np.flatnonzero((same_as != np.arange(len(labels))) & (labels >= 0))
    weights = affinity.max(axis=1).toarray().ravel()[same_as[copies]]
    ties = scipy.sparse.csr_matrix((np.where(weights > 0, weights, 1), (copies, same_as[copies])), affinity.shape)
    return affinity + ties + ties.T


def neighbours(graph: Any, labels: Array) -> Array:
    """Equally many for each point, as scanpy's `ingest` needs: its links, strongest first, then theirs, and so on.

    A point whose component is too small fills up with other points, from its own cluster first.
    """
    size, count = len(labels), min(NEIGHBOURS, len(labels) - 1)
    rows = np.repeat(np.arange(size), np.diff(graph.indptr))
    links = graph.indices[np.lexsort((-graph.data, rows))]
    by_cluster = np.argsort(labels, kind="stable")
    ends = np.searchsorted(labels[by_cluster], labels, "right")
    spares = np.minimum(np.argsort(by_cluster), ends - count - 1).clip(0)
    table = np.empty((size, count), int)
    for point, spare in enumerate(spares):
        found = [point]
        for reached in found:
            offered = links[graph.indptr[reached] : graph.indptr[reached + 1]][: count + 1]
            found += [other for other in offered.tolist() if other not in found]
            if len(found) > count:
                break
        else:
            found += [other for other in by_cluster[spare : spare + count + 1][::-1] if other not in found]
        table[point] = found[1 : count + 1]
    return np.sort(table, axis=1)


def distances(graph: Any, labels: Array, points: Any) -> scipy.sparse.csr_matrix:
    """The cosine distance from each point to its neighbours. A missing value counts as zero."""
    table = neighbours(graph, labels)
    is_sparse = scipy.sparse.issparse(points)
    points = points.tocsr() if is_sparse else points

    def directions(rows: Array) -> Any:
        part = points[rows].astype(float)
        np.nan_to_num(part.data if is_sparse else part, copy=False)
        return normalize(part, copy=False)

    values = np.empty(table.shape)
    for rows in np.array_split(np.arange(len(table)), min(1 + points.size // VALUES_AT_ONCE, len(table))):
        own = directions(rows)
        for place, others in enumerate(map(directions, table[rows].T)):
            values[rows, place] = 1 - np.ravel((own.multiply(others) if is_sparse else own * others).sum(axis=1))
    pointers = np.arange(0, table.size + 1, table.shape[1])
    return scipy.sparse.csr_matrix((values.clip(0).ravel(), table.ravel(), pointers), graph.shape)
