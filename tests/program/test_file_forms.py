"""NumPy files, shards, frames, names, and ensc-convert."""

import csv
import re
import resource
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas
import pytest
import scipy.io
import tables
from harness import BUILD, ROOT, ensc, planes, read, refusal, run, save
from scipy import sparse

X, Y = planes()
GENES = [f"gene{number}" for number in range(10)]
CELLS = [f"cell{number}" for number in range(90)]


def assert_clean_result(*arguments, points=X, **options):
    said = ensc("cluster", *arguments, "-k", 3, "-o", "out.h5", "--force", **options).stdout
    ensc("cluster", save("clean.h5", X=points), "-k", 3, "-o", "clean_out.h5", "--force")
    assert (read("out.h5", "coefficients") != read("clean_out.h5", "coefficients")).nnz == 0
    assert "--truth" not in arguments or "100.00%" in said


def convert(*arguments, status=0):
    return run([BUILD / "bin" / "ensc-convert", *arguments, "-o", "converted.h5"], status).stderr


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("kind", ["f2", ">f4", "f8", "g", "i1", ">i2", "i8"])
def test_npy_of_any_type_and_order(kind, order):
    np.save("in.npy", X.reshape(90, 5, 2).astype(kind, order))
    assert_clean_result("in.npy", ranks=3 if kind == "f8" else 1)


def test_bad_npy_files_are_refused():
    np.save("complex.npy", X + 1j)
    np.save("short.npy", X)
    Path("short.npy").write_bytes(Path("short.npy").read_bytes()[:-8])
    assert "complex" in refusal("solve", "complex.npy") and "cut short" in refusal("solve", "short.npy", ranks=2)


@pytest.mark.parametrize("truth", ["y.npy", "words.npy", "y.h5:a/b", "y.h5", "y.txt", "words.txt"])
def test_labels_from_other_files(truth):
    words = np.array(["α", "b c", "d"])[Y]
    np.save("y.npy", Y)
    np.save("words.npy", words)
    save("y.h5", a__b=Y)
    np.savetxt("y.txt", Y)
    Path("words.txt").write_text("\r\n".join(words) + "\r\n\r\n", encoding="utf-8-sig")
    assert_clean_result(save("in.h5", X=X), "--truth", truth)
    assert "100.00%" in ensc("evaluate", "out.h5", "--input", "in.h5", "--truth", truth).stdout


@pytest.mark.parametrize("ranks", [1, 3])
def test_shards_are_one_set_with_features_matched_by_name(ranks):
    names = []
    for part, rows in enumerate(np.split(np.arange(90), [7, 50])):
        order = np.roll(range(10), part)
        values = X[rows][:, order].astype("f4")
        cells = anndata.AnnData(sparse.csr_matrix(values) if part else values, {"y": Y[rows]})
        cells.obs_names, cells.var_names = np.array(CELLS)[rows], np.array(GENES)[order]
        cells.write_h5ad(f"{part}.h5ad")
        names.append(f"{part}.h5ad")
    assert_clean_result(*names, "--truth", "obs/y", ranks=ranks)
    assert list(read("out.h5", "names/points").astype(str)) == CELLS
    assert (
        read("out.h5", "names/files")[read("out.h5", "points/file")[52]].endswith(b"2.h5ad")
        and read("out.h5", "points/row")[52] == 2
    )
    assert "odd.h5" in refusal("cluster", *names, save("odd.h5", X=X[:, 1:]), "-k", 3, ranks=ranks)


def test_more_shards_than_files_may_be_open():
    names = [save(f"{point}.h5", X=X[point : point + 1]) for point in range(90)]
    assert_clean_result(*names, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (70, 70)))


@pytest.mark.parametrize("kind", ["f4", "f2"])
@pytest.mark.parametrize("library", ["blosc", "blosc:zstd"])
def test_blosc(library, kind):
    with tables.open_file("in.h5", "w") as file:
        file.create_carray("/", "X", obj=np.tile(X, 20).astype(kind), filters=tables.Filters(5, library))
    ensc("cluster", "in.h5", "--points", "rows", "-k", 3, "-o", "out.h5")
    assert (read("out.h5", "labels") == Y).all()


def test_zstd():
    raw = X.tobytes()  # in a frame of one block that is stored as it is
    frame = b"\x28\xb5\x2f\xfd\xa0" + len(raw).to_bytes(4, "little") + (8 * len(raw) + 1).to_bytes(3, "little") + raw
    with h5py.File("in.h5", "w") as file:
        dataset = file.create_dataset(
            "X", X.shape, X.dtype, chunks=X.shape, compression=32015, allow_unknown_filter=True
        )
        dataset.id.write_direct_chunk((0, 0), frame)
    assert_clean_result("in.h5")


@pytest.mark.parametrize("truth", ["number", "word"])
def test_a_pandas_frame(truth):
    frame = pandas.DataFrame(X, CELLS, GENES).astype({"gene1": "i4", "gene7": "f4"})
    frame.insert(3, "word", np.array(["a", "b", "c"])[Y])
    frame.insert(0, "when", pandas.Timestamp("2020-01-01"))
    frame["note"] = "text"
    if truth == "number":
        frame["number"] = Y
    frame.to_hdf("in.h5", key="table")
    assert_clean_result("in.h5", "--truth", truth, ranks=2)
    assert list(read("out.h5", "names/features").astype(str)) == GENES
    frame.drop(columns="number", errors="ignore").to_hdf("table.h5", key="table", format="table")
    assert "ensc-convert" in refusal("solve", "table.h5")
    convert("table.h5")
    assert_clean_result("converted.h5", "--truth", "word")


def test_the_label_table_keeps_names_as_text():
    names = ["=1+1", 'a "b", c', "@x", *CELLS[3:]]
    assert_clean_result(save("in.h5", X=X, names__points=np.array(names, "S")), "--labels-out", "labels.csv", ranks=2)
    rows = list(csv.reader(open("labels.csv")))
    assert rows[0] == ["name", "label", "confidence"] and [row[0] for row in rows[1:5]] == [
        "'=1+1",
        names[1],
        "'@x",
        "cell3",
    ]
    assert [int(row[1]) for row in rows[1:]] == list(Y)
    assert np.allclose([float(row[2]) for row in rows[1:]], read("out.h5", "points/confidence"))


TABLE = pandas.DataFrame(X / 8, CELLS, GENES).assign(label=Y)
SPREADSHEETS = {
    "plain": TABLE.to_csv(),
    "tabs": TABLE.to_csv(sep="\t"),
    "from R": TABLE.to_csv(index_label=False),
    "european": "\ufeffMy table;;;\n\n"
    + TABLE.to_csv(sep=";", decimal=",").replace("\ncell7;", "\n;;;;;;;;;;;\n\ncell7;"),
    "quoted commas": TABLE.to_csv(decimal=",").replace("\n", "\r\n"),
}


@pytest.mark.parametrize("form", SPREADSHEETS)
def test_tables_as_spreadsheets_save_them(form):
    Path("in.csv").write_bytes(SPREADSHEETS[form].encode("utf-16" if form == "tabs" else "utf-8"))
    convert("in.csv")
    assert (read("converted.h5", "X") == X / 8).all() and (read("converted.h5", "label") == Y).all()
    assert list(read("converted.h5", "names/points").astype(str)) == CELLS
    assert list(read("converted.h5", "names/features").astype(str)) == GENES


@pytest.mark.parametrize(
    "text, cause",
    [
        ("a;b\n1,234;5\n2,000;6\n", "thousands"),
        ("a,b\n1,2\n3,oops\n5,6\n", "'oops' in data row 2"),
        ("400,410,420,430,440\n1,5,2,4,3\n2,1,2,1,2\n", "--header"),
    ],
)
def test_ambiguous_tables_name_the_cause(text, cause):
    Path("in.csv").write_text(text)
    assert cause in convert("in.csv", status=2) and not Path("converted.h5").exists()


@pytest.mark.parametrize(
    "name, write",
    [
        ("in.mat", lambda name: scipy.io.savemat(name, {"fea": X, "gnd": Y})),
        ("in.mtx", lambda name: scipy.io.mmwrite(name, sparse.coo_matrix(X))),
        ("in.npz", lambda name: sparse.save_npz(name, sparse.csc_matrix(X))),
    ],
)
def test_other_formats_convert(name, write):
    write(name)
    assert f"ensc-convert '{name}' -o" in refusal("solve", name)
    convert(name)
    assert_clean_result("converted.h5")


@pytest.mark.parametrize("title", ["Image features", "A cube", "Cells"])
def test_the_walk_throughs(title, monkeypatch):
    random = np.random.default_rng(0)
    points, classes = planes(80, 120)
    for part in range(3):
        np.save(f"part{part}.npy", points[part::3])
    np.save("new.npy", points)
    np.savetxt("classes.txt", np.sort(classes))
    order = np.argsort(classes, kind="stable")
    save("scene.h5", cube=200 + points[order].reshape(24, 10, 120), gt=1 + classes[order].reshape(24, 10))
    anndata.AnnData(
        sparse.csr_matrix(random.poisson(random.lognormal(-1, 1, (3, 2500))[classes]).astype("f4"))
    ).write_h5ad("cells.h5ad")
    section = (ROOT / "docs" / "walk-throughs.md").read_text().partition(f"## {title}\n")[2].partition("\n## ")[0]
    lines = re.findall(r"^    (.*)", section, re.M)
    monkeypatch.setenv("PATH", str(BUILD / "bin"), prepend=":")
    assert "verdict" in run(["sh", "-ec", "\n".join(lines)]).stdout
    page = Path("report.html").read_text()
    assert "Most distinctive features" in page and ("Mean spectra" in page) == (title == "A cube")
