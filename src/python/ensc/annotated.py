"""Clustering an AnnData object, as scanpy's tools do."""

from typing import Any

import numpy as np
import pandas

from .estimator import SubspaceClustering


def cluster_anndata(
    adata: Any,
    n_clusters: int | str = "auto",
    *,
    use_rep: str | None = None,
    layer: str | None = None,
    key_added: str = "ensc",
    copy: bool = False,
    **parameters: Any,
) -> Any:
    """Clusters the cells by `X`, by `obsm[use_rep]` or by a layer. `parameters` are those of SubspaceClustering.

    It writes `obs[key_added]`, `obs[key_added + "_confidence"]`, `obsp[key_added + "_connectivities"]` and
    `uns[key_added]`. An unassigned cell has no category. With `copy` it returns a changed copy, and otherwise None.
    """
    if layer is not None and use_rep not in (None, "X"):
        raise ValueError("give `use_rep` or `layer`, not both")
    for name, key, holder in (("layer", layer, adata.layers), ("use_rep", use_rep, ["X", *adata.obsm])):
        if key is not None and key not in holder:
            raise ValueError(f"`{name}` cannot be {key!r}; the choices are {list(holder)}")
    adata = adata.copy() if copy else adata
    points = adata.layers[layer] if layer is not None else adata.X if use_rep in (None, "X") else adata.obsm[use_rep]
    model = SubspaceClustering(n_clusters, **parameters).fit(
        points.to_memory() if hasattr(points, "to_memory") else points
    )
    adata.obs[key_added] = pandas.Categorical.from_codes(
        model.labels_, [str(label) for label in range(model.n_clusters_)]
    )
    adata.obs[f"{key_added}_confidence"] = model.confidence_
    adata.obsp[f"{key_added}_connectivities"] = model.affinity_matrix_
    given = {"use_rep": use_rep, "layer": layer, **model.get_params()}
    adata.uns[key_added] = {
        "params": {name: value for name, value in given.items() if isinstance(value, (int, float, str, np.generic))},
        "connectivities_key": f"{key_added}_connectivities",
        "distances_key": f"{key_added}_distances",  # there are none, but scanpy's tools look the name up
        "stability": model.stability_,
        "verdict": model.verdict_,
    }
    return adata if copy else None
