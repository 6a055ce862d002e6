"""What a file marks as no data, or as another kind of feature, is never clustered. Names go with their matrix."""

import re
from pathlib import Path

import anndata
import h5py
import numpy as np
import pytest
from harness import ENSC, FIXED, attributes, ensc, may_run, planes, read, refusal, run, save
from scipy import sparse

X, Y = planes(40, 12)
CELLS = np.array([f"cell{number}" for number in range(120)], "S")
GENES = np.array([f"gene{number}" for number in range(12)], "S")


def with_attributes(name, attrs, path="X"):
    with h5py.File(name, "a") as file:
        file[path].attrs.update(attrs)
    return name


def cluster(name, *options, **how):
    return ensc("cluster", name, "-k", 3, *FIXED, "-o", "out.h5", "--force", *options, **how)


@pytest.mark.parametrize(
    "attrs",
    [
        {"Data_Ignore_Value": -9999.0, "Scale_Factor": 10000.0},
        {"data ignore value": "-9999", "reflectance scale factor": "10000"},
        {"nodata": -9999},
        {"GDAL_NODATA": "-9999"},
        {"NoDataValue": [-9999.0]},
        {"nodatavals": "(-9999.0, -9999.0)"},
        {"missing_value": "-9999", "_FillValue": "none"},
    ],
)
def test_attributes_that_name_no_data(attrs):
    cluster(with_attributes(save("in.h5", X=np.r_[X, np.full((5, 12), -9999)].astype("i2")), attrs), "--affine")
    assert (read("out.h5", "labels")[120:] == -1).all()
    scale = 1e-4 if 10000 in attrs.values() or "10000" in attrs.values() else 1
    assert np.allclose(read("out.h5", "preprocessing/mean"), scale * X.mean(axis=0), rtol=1e-9, atol=0)


@pytest.mark.parametrize("marker", ["-3.40282347e+38", "-3.40282e+38", -3.4028235e38])
def test_the_least_float_is_no_data_however_it_is_rounded(marker):
    stored = np.r_[X, np.full((5, 12), np.finfo("f4").min)].astype("f4")
    cluster(with_attributes(save("in.h5", X=stored), {"data ignore value": marker}))
    assert list(read("out.h5", "labels")) == [*Y, *[-1] * 5]


@pytest.mark.parametrize("scale", [0.01, -0.01])
def test_a_real_range_of_packed_values_is_in_unpacked_units(scale):
    stored = np.r_[25 * X, np.full((5, 12), 3001)].astype("i2")
    cluster(with_attributes(save("in.h5", X=stored), {"scale_factor": np.float32(scale), "valid_range": [-30.0, 30.0]}))
    assert list(read("out.h5", "labels")) == [*Y, *[-1] * 5]


@pytest.mark.parametrize("word", ["True", "TRUE", 1])
def test_unsigned_in_any_spelling(word):
    stored = (X + 128).astype("u1").view("i1")
    cluster(with_attributes(save("in.h5", X=stored), {"_Unsigned": word, "add_offset": -128}))
    assert (read("out.h5", "labels") == Y).all()


@pytest.mark.parametrize("fill, ranks, layout", [(-9999, 1, "last"), (0, 3, "first"), (65535, 2, "first")])
def test_flat_pixels_stay_out_of_smoothing_and_the_mean(fill, ranks, layout):
    scene = np.dstack([500 + X[np.argsort(Y, kind="stable")].reshape(12, 10, 12), np.full((12, 10), np.nan)])
    options = ["--cube", f"bands-{layout}", "--affine", "--smooth", 1]
    turned = (lambda cube: cube) if layout == "last" else (lambda cube: np.moveaxis(cube, 2, 0))
    cluster(save("clean.h5", X=turned(scene)), *options)
    labels, mean = read("out.h5", "map"), read("out.h5", "preprocessing/mean")
    framed = np.pad(scene, ((2, 2), (2, 2), (0, 0)), constant_values=fill)
    said = cluster(save("in.h5", X=turned(framed)), *options, ranks=ranks).stderr
    assert "104 pixels have one and the same value" in said
    assert (read("out.h5", "map") == np.pad(labels, 2, constant_values=-1)).all()
    assert np.allclose(read("out.h5", "preprocessing/mean"), mean)
    ensc("predict", save("border.h5", X=turned(framed[:2])), "--model", "out.h5", "-o", "new.h5")
    assert (read("new.h5", "map") == -1).all()


def test_a_grey_pixel_of_few_bands_is_data():
    scene = 500 + X[:, :7].reshape(12, 10, 7)
    scene[3, 3] = 500
    cluster(save("in.h5", X=scene), "--cube", "bands-last", "--affine")
    assert read("out.h5", "map")[3, 3] >= 0


def tenx(kinds):
    """Cells whose genes follow Y, and whose six far larger antibody counts follow other classes."""
    antibodies = 1000 * np.tile(np.eye(3), 2)[np.arange(120) // 40] + np.random.default_rng(0).poisson(9, (120, 6))
    counts = sparse.csr_matrix(np.c_[antibodies[:, :2], X, antibodies[:, 2:]])
    names = np.r_[[b"a0", b"a1"], GENES, [b"a2", b"a3", b"a4", b"a5"]]
    types = np.array([kinds[name.startswith(b"a")] for name in names], "S")
    parts = {"data": counts.data, "indices": counts.indices, "indptr": counts.indptr, "shape": [18, 120]}
    parts |= {"barcodes": CELLS, "features__name": names, "features__feature_type": types}
    return save("in.h5", **{f"matrix__{path}": values for path, values in parts.items()})


def test_cells_are_clustered_by_their_genes_unless_another_kind_is_asked_for():
    name = tenx(["Gene Expression", "Antibody Capture"])
    assert "leaving out 6 of 'Antibody Capture'" in cluster(name, ranks=2).stderr
    assert (read("out.h5", "labels") == Y).all() and (read("out.h5", "names/features") == GENES).all()
    cluster(name, "--feature-type", "all")
    assert attributes("out.h5")["features"] == 18
    cluster(name, "--feature-type", "Antibody Capture")
    assert (read("out.h5", "labels") == np.arange(120) // 40).all()
    ensc("predict", name, "--model", "out.h5", "-o", "new.h5")
    assert (read("new.h5", "labels") == np.arange(120) // 40).all()
    ensc("cluster", name, "-k", 3, "--coefficients", "out.h5", "-o", "again.h5")
    assert "12 of 'Gene Expression'" in refusal("cluster", name, "-k", 3, "--feature-type", "Peaks", ranks=2)


def test_several_kinds_without_genes_are_refused():
    assert "--feature-type" in refusal("cluster", tenx(["Peaks", "Antibody Capture"]), "-k", 3)


def test_a_model_from_before_feature_types_still_reads_all_of_them():
    name = tenx(["Gene Expression", "Antibody Capture"])
    cluster(name, "--feature-type", "all")
    with h5py.File("out.h5", "a") as file:
        del file.attrs["feature_type"]
        file.attrs["format_version"] = 2
    ensc("predict", name, "--model", "out.h5", "-o", "new.h5")
    assert (read("new.h5", "labels") == read("out.h5", "labels")).all()


def cells(name, order=slice(None), transposed=False):
    data = anndata.AnnData(X.astype("f4"))
    data.obs_names, data.var_names = CELLS.astype(str)[order], GENES.astype(str)
    (data.T if transposed else data).write_h5ad(name)
    return name


def test_a_modality_has_its_own_names():
    with h5py.File(cells("in.h5mu", np.s_[::-1]), "a") as file, h5py.File(cells("part.h5ad")) as part:
        file.copy(part["/"], "mod/protein")
    cluster("in.h5mu", "--dataset", "mod/protein/X")
    assert (read("out.h5", "names/points") == CELLS).all() and (read("out.h5", "names/features") == GENES).all()


def test_names_turn_with_the_axes():
    cluster(cells("in.h5ad", transposed=True), "--points", "columns")
    assert (read("out.h5", "names/points") == CELLS).all() and (read("out.h5", "names/features") == GENES).all()


def test_loom_escapes_are_undone():
    names = np.r_[[b"TNF-&#945; & &#xyz;"], GENES[1:]]
    cluster(save("in.loom", matrix=X.T, row_attrs__Gene=names, col_attrs__CellID=CELLS))
    assert read("out.h5", "names/features")[0].decode() == "TNF-α & &#xyz;"


@pytest.mark.parametrize("path", ["names__points", "names__features"])
def test_names_of_the_wrong_length_are_mentioned_even_when_quiet(path):
    assert re.search("warning: /names.* has 7 names", cluster(save("in.h5", X=X, **{path: CELLS[:7]}), "-q").stderr)


def test_damaged_names_are_refused_before_the_solve():
    with h5py.File(save("in.h5", X=X), "a") as file:
        file.create_dataset("names/points", data=CELLS, fletcher32=True)
    Path("in.h5").write_bytes(Path("in.h5").read_bytes().replace(b"cell77", b"cellXX"))
    said = cluster("in.h5", status=2, ranks=2).stderr
    assert "/names/points" in said and "solve" not in said


@pytest.mark.skipif(not may_run("strace", "true"), reason="needs strace")
def test_a_numpy_file_in_fortran_order_is_opened_a_few_times():
    np.save("in.npy", np.asfortranarray(np.tile(X, 30)))
    traced = ["strace", "-f", "-e", "trace=openat", "-o", "calls", ENSC]
    run([*traced, "cluster", "in.npy", "--points", "rows", "-k", 3, *FIXED, "-o", "out.h5"])
    assert (read("out.h5", "labels") == Y).all() and Path("calls").read_text().count("in.npy") < 20
