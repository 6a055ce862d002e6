"""Files as users save them give the result of a clean one, and bad ones get one clear refusal."""

import fcntl
import os
import re
import shlex
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas
import pytest
import scipy.io
import scipy.sparse as sparse
from harness import BUILD, FIXED, ROOT, attributes, ensc, planes, read, refusal, run, save, unit, violation

X, Y = planes(30, 12)
MATLAB = b"MATLAB 7.3 MAT-file"


def coefficients(*arguments, ranks=1):
    ensc("cluster", *arguments, "-k", 3, *FIXED, "-o", "out.h5", "--force", ranks=ranks)
    return read("out.h5", "coefficients").toarray()


def edit(name, change):
    with h5py.File(name, "a") as file:
        change(file)
    return name


def stored(values=X, **options):
    return edit("in.h5", lambda file: file.create_dataset("X", data=values, **options))


def compressed(matrix, group="X", **attrs):
    def change(file):
        for part in ("data", "indices", "indptr"):
            file[f"{group}/{part}"] = getattr(matrix, part)
        file[group].attrs.update(attrs or {"encoding-type": f"{matrix.format}_matrix", "shape": matrix.shape})

    return edit("in.h5", change)


def tenx(group):
    compressed(sparse.csc_matrix(X.T.astype("i4")), group, note=0)
    return edit("in.h5", lambda file: file[group].update(shape=X.T.shape, barcodes=np.arange(90).astype("S")))


def matlab_sparse():
    matrix = sparse.csc_matrix(X)
    parts = {"fea__data": matrix.data, "fea__ir": matrix.indices.astype("u8"), "fea__jc": matrix.indptr.astype("u8")}
    save("in.mat", MATLAB, gnd=Y[None] + 1.0, **parts)
    return edit("in.mat", lambda file: file["fea"].attrs.update(MATLAB_sparse=np.uint64(90)))


def matlab_struct():
    save("in.mat", MATLAB, s__fea=X.T, s__names=np.full((5, 90), 65, "u2"), **{"#refs#__a": X})
    return edit("in.mat", lambda file: file["s/names"].attrs.update(MATLAB_class=np.bytes_("char")))


def unsorted_with_repeats():
    order = np.r_[11:-1:-1, 0:12]
    return compressed(sparse.csr_matrix(((X[:, order] / 2).ravel(), np.tile(order, 90), 24 * np.arange(91)), X.shape))


def virtual():
    os.mkdir("parts")
    layout = h5py.VirtualLayout(X.shape, "f8")
    for first in (0, 45):
        save(f"parts/{first}.h5", part=X[first : first + 45])
        layout[first : first + 45] = h5py.VirtualSource(f"{first}.h5", "part", (45, 12))
    return edit("parts/all.h5", lambda file: file.create_virtual_dataset("X", layout))


def cells(matrix=X, **columns):
    table = pandas.DataFrame(columns, index=np.arange(90).astype(str))
    anndata.AnnData(matrix.astype("f4"), obs=table).write_h5ad("in.h5ad")
    return "in.h5ad"


def raw(name, content):
    Path(name).write_bytes(content)
    return name


GOOD = {
    **{f"type {kind}": lambda kind=kind: [stored(X.astype(kind))] for kind in "<f2 >f4 >f8 i1 >i2 <i4 >i8 g".split()},
    **{f"scale {scale}": lambda scale=scale: [stored(X * scale)] for scale in (1e-200, 1e200, 2.0**-1050, 1001)},
    "tiny float32": lambda: [stored((X * 2.0**-140).astype("f4"))],
    "wider after the first piece": lambda: [
        stored(np.c_[np.r_[X[:89], X[89:] / 7], np.zeros((90, 6000))]),
        "--points",
        "rows",
    ],
    "gzip": lambda: [stored(X.astype("i2"), compression="gzip", shuffle=True, chunks=(7, 5))],
    "lzf": lambda: [stored(compression="lzf", shuffle=True)],
    "lzf with checksums": lambda: [stored(compression="lzf", fletcher32=True, chunks=(50, 12))],
    "chunked columns": lambda: [stored(X.T, compression="gzip", chunks=(5, 7)), "--points", "columns"],
    "images": lambda: [stored(X.reshape(90, 2, 3, 2))],
    "images along the last axis": lambda: [stored(X.T.reshape(3, 4, 90)), "--points", "columns"],
    "only matrix, aliased": lambda: [
        save("in.h5", a__b=X, a__v=Y[None], c=h5py.SoftLink("/a/b"), a__up=h5py.SoftLink("/"))
    ],
    "external link": lambda: [save("in.h5", X=h5py.ExternalLink(save("é 実.h5", Z=X), "Z"))],
    "external storage": lambda: [external()],
    "virtual": lambda: [virtual()],
    "axis by truth": lambda: [save("in.h5", X=X.T, y=Y[:, None]), "--truth", "y"],
    "MATLAB struct": lambda: [matlab_struct(), "--points", "columns"],
    "MATLAB sparse": lambda: [matlab_sparse(), "--truth", "gnd"],
    "AnnData dense": lambda: [cells()],
    "AnnData CSR": lambda: [cells(sparse.csr_matrix(X))],
    "AnnData CSC": lambda: [cells(sparse.csc_matrix(X))],
    "old AnnData": lambda: [compressed(sparse.csc_matrix(X), h5sparse_format="csc", h5sparse_shape=X.shape)],
    "unsorted repeats": lambda: [unsorted_with_repeats()],
    "10x": lambda: [tenx("matrix")],
    "10x version 2": lambda: [tenx("GRCh38")],
    "10x without barcodes": lambda: [edit(tenx("mm10"), lambda file: file.pop("mm10/barcodes"))],
    "loom": lambda: [save("in.loom", matrix=X.T, col_attrs__id=Y, row_attrs__id=np.arange(12))],
}


@pytest.mark.parametrize("ranks", [1, 4])
@pytest.mark.parametrize("case", GOOD)
def test_gives_the_clean_result(case, ranks):
    expected = coefficients(save("clean.h5", X=X))
    assert np.allclose(coefficients(*GOOD[case](), ranks=ranks), expected, atol=1e-9)
    assert (read("out.h5", "labels") == Y).all()


def test_booleans_read_as_zero_and_one():
    expected = coefficients(save("clean.h5", X=(X > 0) * 1.0))
    assert (coefficients(stored(X > 0)) == expected).all()
    with h5py.File("bits.h5", "w") as file:  # as Julia and PyTables store them
        dataset = h5py.h5d.create(file.id, b"X", h5py.h5t.STD_B8LE, h5py.h5s.create_simple(X.shape))
        dataset.write(h5py.h5s.ALL, h5py.h5s.ALL, (X > 0).astype("u1"), h5py.h5t.STD_B8LE)
    assert (coefficients("bits.h5") == expected).all()


def test_a_locked_read_only_input_is_read():
    os.chmod(stored(), 0o444)
    with open("in.h5") as holder:
        fcntl.flock(holder, fcntl.LOCK_EX)
        coefficients("in.h5")
    assert violation(X, "out.h5") < 1e-9


def with_gaps(values, gap):
    return [gap if point < 4 else value for point, value in enumerate(values)]


TRUTHS = {
    "negative integers": (lambda: save("in.h5", X=X, obs__y=Y - 1), 0),
    "huge unsigned": (lambda: save("in.h5", X=X, obs__y=np.uint64(2**64 - 3) + Y.astype("u8")), 0),
    "floats with NaN": (lambda: save("in.h5", X=X, obs__y=np.array([with_gaps(Y + 1, np.nan)])), 4),
    "fixed strings": (lambda: save("in.h5", X=X, obs__y=np.array([b"a", b"ab", b"abc"])[Y]), 0),
    "strings with blanks": (lambda: save("in.h5", X=X, obs__y=with_gaps(["αβγ"[c] for c in Y], "")), 4),
    "categorical": (lambda: cells(y=pandas.Categorical(with_gaps(Y.astype(str), None))), 4),
    "nullable": (lambda: cells(y=pandas.array(with_gaps(Y, None), dtype="Int64")), 4),
}


@pytest.mark.parametrize("case", TRUTHS)
def test_truth(case):
    make, missing = TRUTHS[case]
    said = ensc("cluster", make(), "-k", 3, *FIXED, "--truth", "obs/y").stdout
    assert re.search(r"accuracy +100.00%", said)
    assert re.findall(r"missing labels +(\d+)", said) == ([str(missing)] if missing else [])


def virtual_without_source():
    name = virtual()
    os.remove("parts/45.h5")
    return name


def external(kept=X.nbytes):
    stored(external=[("values.bin", 0, h5py.h5f.UNLIMITED)])
    os.truncate("values.bin", kept)
    return "in.h5"


def damaged_chunk():
    with h5py.File(stored(compression="gzip", chunks=(30, 12))) as file:
        middle = file["X"].id.get_chunk_info(2).byte_offset + 40
    content = Path("in.h5").read_bytes()
    return raw("in.h5", content[:middle] + bytes(20) + content[middle + 20 :])


def unknown_filter(file):
    dataset = file.create_dataset("X", X.shape, "f8", chunks=X.shape, compression=32123, allow_unknown_filter=True)
    dataset.id.write_direct_chunk((0, 0), b"packed")


def old_matlab():
    scipy.io.savemat("it's.mat", {"X": X})
    return "it's.mat"


def with_entry(value):
    points = X.copy()
    points[71, 3] = value
    return points


def stray_index():
    matrix = sparse.csr_matrix(X)
    matrix.indices[matrix.indptr[71]] = 12
    return compressed(matrix)


BAD = {
    "absent": (lambda: ["absent.h5"], "absent.h5"),
    "folder": (lambda: ["."], "folder"),
    "empty": (lambda: [raw("in.h5", b"")], "empty"),
    "truncated": (lambda: [raw("in.h5", Path(stored()).read_bytes()[:5000])], "truncated"),
    "MATLAB v5": (lambda: [old_matlab()], "ensc-convert 'it'"),
    "damaged chunk": (lambda: [damaged_chunk()], "/X in in.h5.*corrupt"),
    "missing filter": (lambda: [edit("in.h5", unknown_filter)], "filter.*32123"),
    "missing source": (lambda: [virtual_without_source()], "lacks its source.*45.h5"),
    "external storage cut short": (lambda: [external(4000)], "values.bin.*cut short"),
    "external storage as output": (lambda: [external(), "-o", "values.bin", "--force"], "is an input"),
    "broken link": (lambda: [save("in.h5", X=h5py.ExternalLink("gone.h5", "X"), Z=X)], "/X in in.h5.*link"),
    "several": (lambda: [save("in.h5", a=X, b=X)], "/a, /b.*--dataset"),
    "no such dataset": (lambda: [stored(), "--dataset", "a/b"], "a/b.*/X"),
    "a group": (lambda: [save("in.h5", a__b=X), "--dataset", "a"], "group"),
    "a vector": (lambda: [stored(Y)], "vector"),
    "strings": (lambda: [stored(X.astype("S"))], "string"),
    "complex": (lambda: [stored(X + 1j)], "complex"),
    "wide": (lambda: [stored(X.T)], "rows for 12 points.*columns for 90 points"),
    "square with truth": (lambda: [save("in.h5", X=X[:12], y=Y[:12]), "--truth", "y"], "--points"),
    "MATLAB": (lambda: [save("in.mat", MATLAB, X=X)], "MATLAB.*--points"),
    "Julia": (lambda: [save("in.jld2", b"HDF5-based Julia Data Format", X=X)], "Julia.*--points"),
    "vector on columns": (lambda: [save("in.h5", X=X, y=Y[:12])], "/y.*--points"),
    "no points": (lambda: [stored(X[:0])], "0 points"),
    "all zero": (lambda: [stored(0 * X)], "zero"),
    "too few distinct": (lambda: [stored(np.tile(X[:2], (20, 1)))], "2 distinct"),
    "NaN": (lambda: [stored(with_entry(np.nan), chunks=(5, 12))], "/X in in.h5: point 71 .* feature 3"),
    "infinity in CSC": (lambda: [compressed(sparse.csc_matrix(with_entry(-np.inf))), "--reduce", 5], "point 71"),
    "stray index": (lambda: [stray_index()], "point 71 has the index 12"),
    "past memory": (
        lambda: [edit("in.h5", lambda f: f.create_dataset("X", (10**9, 10**4), "f4", chunks=True))],
        "TB.*--reduce",
    ),
    "past the limit": (
        lambda: [edit("in.h5", lambda f: f.create_dataset("X", (10**12, 3), "f4", chunks=True))],
        "limit",
    ),
    "short truth": (lambda: [save("in.h5", X=X, y=Y[:50]), "--truth", "y"], "50 labels"),
    "fractional truth": (lambda: [save("in.h5", X=X, y=Y / 2), "--truth", "y"], "point 1 .* 0.5"),
    "name with a newline": (lambda: [save("in.h5", a=X, **{"b\n\x1b[2J": X})], r"/b\\x0a\\x1b"),
}


@pytest.mark.parametrize("ranks", [1, 4])
@pytest.mark.parametrize("case", BAD)
def test_is_refused(case, ranks, monkeypatch):
    monkeypatch.setenv("OMPI_MCA_odls_base_sigkill_timeout", "0")  # mpirun would wait two seconds after each
    make, pattern = BAD[case]
    assert re.search(pattern, refusal("cluster", *make(), "-k", 3, ranks=ranks))


@pytest.mark.parametrize(
    "suffix, write",
    [
        (".npz", lambda name, values: np.savez(name, y=Y, names=Y.astype(str), X=values)),
        (".csv", lambda *both: np.savetxt(*both, delimiter=",")),
    ],
)
def test_the_suggested_conversion_works(suffix, write):
    name = f"it's $(touch oops){suffix}"
    write(name, X)
    line = refusal("cluster", name, "-k", 3).partition("with: ")[2]
    run(["sh", "-c", f"{shlex.quote(str(BUILD))}/bin/{line}"])
    assert (read(name + ".h5", "X") == X).all() and not Path("oops").exists()


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
def test_reduce_finds_the_principal_axes(form):
    random = np.random.default_rng(2)
    points = (planes(400, 1000)[0] + random.normal(size=(1200, 1000))) * 10.0 ** random.integers(-200, 200, (1200, 1))
    name = stored(points, chunks=(600, 250)) if form is np.asarray else compressed(form(points))
    alone = coefficients(name, "--reduce", 9)
    assert (coefficients(name, "--reduce", 9, ranks=3) == alone).all()
    directions = unit(points / abs(points).max(1, keepdims=True))
    axes = read("out.h5", "preprocessing/projection")
    assert np.allclose(np.linalg.norm(directions @ axes, axis=0), np.linalg.svd(directions, compute_uv=False)[:9])
    assert violation(directions @ axes, "out.h5") < 1e-6


def test_reduce_never_expands_a_sparse_file():
    random = np.random.default_rng(3)
    classes = np.arange(30_000) % 3
    columns = (classes[:, None] * 300_000 + 7000 * np.arange(4)).ravel()
    matrix = sparse.csr_matrix((random.normal(size=120_000), columns, 4 * np.arange(30_001)), (30_000, 1_000_000))
    ensc(
        "cluster", compressed(matrix[:, :700_000]), "--points", "rows", "-k", 3, "--reduce", 12, *FIXED, "-o", "out.h5"
    )
    assert (read("out.h5", "labels") == classes).all()


@pytest.mark.parametrize(
    "name, options, features",
    [
        ("pbmc.h5ad", "--truth obs/bulk_labels", 765),
        ("pbmc.h5ad", "--truth obs/bulk_labels --dataset raw/X", 765),
        ("smtp_v73.mat", "--truth y --lambda 1", 3),
    ],
)
def test_real_files(name, options, features):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"{name} is not beside the checkout")
    assert "accuracy" in ensc("cluster", path, *options.split(), "-k", 2, *FIXED, "-o", "out.h5").stdout
    assert attributes("out.h5")["features"] == features
