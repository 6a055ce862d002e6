"""Clustering an AnnData object, as scanpy's tools do."""

import warnings
from typing import Any

import numpy as np
import pandas
import scipy.sparse

from .estimator import SubspaceClustering
from .neighbours import connectivities, distances
from .points import plain

GENES = "Gene Expression"


def of_one_kind(points: Any, kinds: pandas.Series, wanted: str | None) -> Any:
    """The columns of the wanted kind. Of several kinds, the default is the genes."""
    counts = kinds.astype(str).value_counts()
    if wanted not in (None, "all", *counts.index):
        raise ValueError(f"`feature_type` cannot be {wanted!r}; the choices are {[*counts.index, 'all']}")
    kind = wanted or GENES
    if kind == "all" or len(counts) == 1:
        return points
    if kind not in counts:
        raise ValueError(f"no features are of {GENES}; give `feature_type` one of {[*counts.index, 'all']}")
    if wanted is None:
        others = ", ".join(f"{count} of {name}" for name, count in counts.drop(kind).items())
        warnings.warn(f"kept the features of {kind}, and left out {others}; `feature_type` chooses", stacklevel=3)
    return points[:, np.flatnonzero(kinds.astype(str) == kind)]


def cluster_anndata(
    adata: Any,
    n_clusters: int | str = "auto",
    *,
    use_rep: str | None = None,
    layer: str | None = None,
    feature_type: str | None = None,
    key_added: str = "ensc",
    copy: bool = False,
    **parameters: Any,
) -> Any:
    """Clusters the cells by `X`, by `obsm[use_rep]` or by a layer. `parameters` are those of SubspaceClustering.

    If `var["feature_types"]` has several kinds, only the genes count. `feature_type` names another kind, or "all".

    It writes `obs[key_added]`, `obs[key_added + "_confidence"]`, `obsp[key_added + "_connectivities"]`,
    `obsp[key_added + "_distances"]` and `uns[key_added]`. An unassigned cell has no category. With `copy` it returns a
    changed copy, and otherwise None.
    """
    if layer is not None and use_rep not in (None, "X"):
        raise ValueError("give `use_rep` or `layer`, not both")
    for name, key, holder in (("layer", layer, adata.layers), ("use_rep", use_rep, ["X", *adata.obsm])):
        if key is not None and key not in holder:
            raise ValueError(f"`{name}` cannot be {key!r}; the choices are {list(holder)}")
    adata = adata.copy() if copy else adata
    points = adata.layers[layer] if layer is not None else adata.X if use_rep in (None, "X") else adata.obsm[use_rep]
    points = plain(points.to_memory() if hasattr(points, "to_memory") else points)
    points = points if scipy.sparse.issparse(points) else np.asarray(points)
    if use_rep in (None, "X") and "feature_types" in adata.var:
        points = of_one_kind(points, adata.var["feature_types"], feature_type)
    elif feature_type not in (None, "all"):
        raise ValueError('`feature_type` needs `var["feature_types"]`, and serves only `X` and the layers')
    model = SubspaceClustering(n_clusters, **parameters).fit(points)
    graph = connectivities(model.affinity_matrix_, model.result_.arrays["points/same_as"], model.labels_)
    nearest = distances(graph, model.labels_, points)
    adata.obs[key_added] = pandas.Categorical.from_codes(
        model.labels_, [str(label) for label in range(model.n_clusters_)]
    )
    adata.obs[f"{key_added}_confidence"] = model.confidence_
    adata.obsp[f"{key_added}_connectivities"] = graph
    adata.obsp[f"{key_added}_distances"] = nearest
    given: dict[str, Any] = {"use_rep": use_rep, "layer": layer, "feature_type": feature_type, **model.get_params()}
    given.update(n_neighbors=1 + int(nearest.indptr[1]), metric="cosine")  # scanpy counts the cell itself
    adata.uns[key_added] = {
        "params": {name: value for name, value in given.items() if isinstance(value, (int, float, str, np.generic))},
        "connectivities_key": f"{key_added}_connectivities",
        "distances_key": f"{key_added}_distances",
        "stability": model.stability_,
        "verdict": model.verdict_,
    }
    return adata if copy else None
