"""Cells: their kinds of feature, and the graph that scanpy's tools take."""

from pathlib import Path

import anndata
import numpy as np
import pandas
import pytest
import scipy.io
from harness import BUILD, planes, read, run, snapshot
from scipy import sparse
from sklearn.metrics.pairwise import cosine_distances

import ensc

X, Y = planes(60)
# Points 180 to 182 are copies, and the last two are zero.
UNTIDY = np.vstack([X + np.random.default_rng(0).normal(0, 9, X.shape), np.zeros((5, 10))]).astype("f4")
UNTIDY[180:183] = UNTIDY[[0, 0, 4]]
KINDS = ["Gene Expression"] * 10 + ["Antibody Capture"] * 10
BY_ANTIBODY = np.sort(Y)
TWO_KINDS = np.hstack([X, planes(60, seed=1)[0][np.argsort(Y, kind="stable")]]).astype("f4")


def clustered(form=np.array):
    cells = anndata.AnnData(form(UNTIDY))
    ensc.cluster_anndata(cells, 3)
    return cells


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix, sparse.csc_matrix])
def test_the_graph_has_the_form_of_scanpys_neighbours(form):
    cells = clustered(form)
    about, labels = cells.uns["ensc"], cells.obs["ensc"].cat.codes.to_numpy()
    graph, distances = cells.obsp[about["connectivities_key"]], cells.obsp[about["distances_key"]]
    assert (graph != graph.T).nnz == 0 and not graph.diagonal().any() and graph[180, 0] == graph[0].max()
    assert list(np.flatnonzero(graph.getnnz(axis=1) == 0)) == list(np.flatnonzero(labels < 0)) == [183, 184]
    count = about["params"]["n_neighbors"] - 1
    table = np.stack(distances.tolil().rows)
    assert table.shape == (185, count) and count == 14 and about["params"]["metric"] == "cosine"
    expected = np.take_along_axis(cosine_distances(UNTIDY.astype(float)), table, axis=1)
    assert np.allclose(distances.data, expected.ravel())
    for cell, weights in enumerate(graph.toarray()):
        assert cell not in table[cell] and (np.sort(weights[table[cell]]) == np.sort(weights)[-count:]).all()
    assert set(graph[4].indices) - {182} <= set(table[182])


def test_scanpys_tools_take_the_graph():
    scanpy = pytest.importorskip("scanpy")
    clustered().write_h5ad("cells.h5ad")
    cells, key = anndata.read_h5ad("cells.h5ad"), {"neighbors_key": "ensc"}
    cells.uns["iroot"] = 0
    scanpy.tl.leiden(cells, flavor="igraph", **key)
    for model in ("v1.0", "v1.2"):
        scanpy.tl.paga(cells, "leiden", model=model, **key)
    for tool in (scanpy.tl.umap, scanpy.tl.diffmap, scanpy.tl.dpt, scanpy.tl.draw_graph):
        tool(cells, **key)
    assert len(cells.obsm) == 3 and all(np.isfinite(layout).all() for layout in cells.obsm.values())
    assert np.isfinite(cells.obs["dpt_pseudotime"][:180][Y == 0]).all()
    assert list(cells.obs["leiden"][180:183]) == list(cells.obs["leiden"].iloc[[0, 0, 4]])
    assert scanpy.pl.umap(cells, color="ensc", edges=True, show=False, **key).collections
    assigned = cells[cells.obs["ensc"].notna()].copy()
    scanpy.tl.paga(assigned, "ensc", **key)
    assert assigned.uns["paga"]["connectivities"].shape == (3, 3)
    new = anndata.AnnData(X.astype("f4"))
    scanpy.tl.ingest(new, cells, obs="ensc", embedding_method=(), **key)
    assert np.mean(new.obs["ensc"] == Y.astype(str)) > 0.9


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
def test_cells_are_clustered_by_their_genes(form):
    cells = anndata.AnnData(form(TWO_KINDS), layers={"counts": form(TWO_KINDS)})
    cells.var["feature_types"] = pandas.Categorical(KINDS)
    with pytest.warns(UserWarning, match="left out 10 of Antibody Capture"):
        ensc.cluster_anndata(cells, 3)
    assert (cells.obs["ensc"].cat.codes == Y).all()
    ensc.cluster_anndata(cells, 3, layer="counts", feature_type="Antibody Capture")
    assert (cells.obs["ensc"].cat.codes == BY_ANTIBODY).all()
    ensc.cluster_anndata(cells, 3, feature_type="all")
    assert (cells.obsp["ensc_connectivities"] != ensc.SubspaceClustering(3).fit(cells.X).affinity_matrix_).nnz == 0
    with pytest.raises(ValueError, match="the choices are.*Antibody Capture"):
        ensc.cluster_anndata(cells, 3, feature_type="Peaks")


def test_several_kinds_without_genes_need_a_choice():
    cells = anndata.AnnData(TWO_KINDS)
    cells.var["feature_types"] = [kind.replace("Gene Expression", "Peaks") for kind in KINDS]
    with pytest.raises(ValueError, match="Gene Expression.*`feature_type`(?=.*Peaks)(?=.*Antibody Capture)"):
        ensc.cluster_anndata(cells, 3)
    assert "ensc" not in cells.obs
    ensc.cluster_anndata(cells, 3, feature_type="all")
    ensc.cluster_anndata(cells, 3, feature_type="Peaks")
    assert (cells.obs["ensc"].cat.codes == Y).all()
    peaks = ensc.cluster_anndata(cells[:, cells.var["feature_types"] == "Peaks"], 3, copy=True)
    assert (peaks.obs["ensc"].cat.codes == Y).all()


def test_the_converter_carries_the_kinds_and_spares_the_lists():
    scipy.io.mmwrite("matrix.mtx", sparse.coo_matrix(TWO_KINDS.T))
    Path("barcodes.tsv").write_text("".join(f"cell{i}\n" for i in range(180)))
    features = pandas.DataFrame({"id": range(20), "name": [f"F{i}" for i in range(20)], "kind": KINDS})
    features.to_csv("features.tsv.gz", sep="\t", header=False, index=False)
    convert = [BUILD / "bin" / "ensc-convert", "matrix.mtx", "--force", "-o"]
    run([*convert, "cells.h5"])
    assert list(read("cells.h5", "names/feature_types").astype(str)) == KINDS
    assert list(read("cells.h5", "names/features").astype(str)) == list(features["name"])
    before = snapshot()
    for name in ("barcodes.tsv", "features.tsv.gz"):
        assert "is the input" in run([*convert, name], status=2).stderr
    assert snapshot() == before
