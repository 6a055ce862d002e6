"""No job computes on values that its file does not hold."""

import re
import resource
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import FIXED, attributes, command, ensc, planes, read, refusal, save, wait_for

X, Y = planes(30, 12)


def cluster(name, *options, **how):
    return ensc("cluster", name, "-k", 3, *FIXED, "-o", "out.h5", "--force", *options, **how)


def identity(name, **how):
    """The hash of the values as they were read."""
    cluster(name, **how)
    return attributes("out.h5")["input_identity"]


def dataset(values, name="in.h5", attrs={}, **options):
    with h5py.File(name, "w") as file:
        file.create_dataset("X", data=values, **options).attrs.update(attrs)
    return name


def written_in_part(place, values=X, **options):
    with h5py.File("in.h5", "w") as file:
        file.create_dataset("X", (100, 12), "f4", **options)[place] = values
    return "in.h5"


def created_with(change, shape):
    creation = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    change(creation)
    with h5py.File("in.h5", "w") as file:
        made = h5py.h5d.create(file.id, b"X", h5py.h5t.IEEE_F64LE, h5py.h5s.create_simple(*shape), dcpl=creation)
        if creation.get_layout() != h5py.h5d.VIRTUAL:
            h5py.Dataset(made)[:90] = X
    return "in.h5"


def never_filled(creation):
    creation.set_chunk((10, 5))
    creation.set_fill_time(h5py.h5d.FILL_TIME_NEVER)


def virtual(parts, shape=X.shape, attrs={}, **options):
    layout = h5py.VirtualLayout(shape, "f8")
    for number, (place, values) in enumerate(parts):
        name = dataset(values, f"part{number}.h5", **options)
        layout[place] = h5py.VirtualSource(name, "X", np.empty(shape)[place].shape)
    with h5py.File("in.h5", "w") as file:
        file.create_virtual_dataset("X", layout).attrs.update(attrs)
    return "in.h5"


def growing(series):
    """Sources that take turns in blocks of 15 rows, or a numbered series of files."""

    def rows(start, stride, count):
        space = h5py.h5s.create_simple((30, 12), (h5py.h5s.UNLIMITED, 12))
        space.select_hyperslab((start, 0), (count, 1), (stride, 1), (15, 12))
        return space

    def change(creation):
        endless = h5py.h5s.UNLIMITED
        if series:
            creation.set_virtual(rows(0, 15, endless), b"part%b.h5", b"X", h5py.h5s.create_simple((15, 12)))
        for turn in () if series else (0, 1):
            creation.set_virtual(rows(15 * turn, 30, endless), b"part%d.h5" % turn, b"X", rows(0, 15, endless))

    blocks = X.reshape(6, 15, 12)
    for number, part in enumerate(blocks if series else (blocks[::2], blocks[1::2])):
        dataset(part.reshape(-1, 12), f"part{number}.h5", maxshape=(None, 12))
    return created_with(change, ((30, 12), (h5py.h5s.UNLIMITED, 12)))


def packed_twice():
    virtual([(np.s_[:], 2 * X)], attrs={"scale_factor": 0.5})
    return dataset(2 * X, "part0.h5", {"scale_factor": 0.5}) and "in.h5"


def packed_sources():
    virtual([(np.s_[:45], X[:45]), (np.s_[45:], X[45:])])
    return dataset(X[45:] - 7, "part1.h5", {"add_offset": 7}) and "in.h5"


def raw_edge_chunks():
    import ctypes

    def change(creation):
        creation.set_chunk((40, 5))
        creation.set_deflate(1)
        set_options = ctypes.CDLL(h5py.h5p.__file__).H5Pset_chunk_opts  # which h5py does not wrap
        assert set_options(ctypes.c_int64(creation.id), 2) == 0

    return created_with(change, (X.shape,))


WHOLE = {
    "packed": lambda: dataset((4 * (X + 200)).astype("u2"), attrs={"scale_factor": 0.25, "add_offset": -200.0}),
    "unsigned": lambda: dataset((X + 128).astype("u1").view("i1"), attrs={"_Unsigned": "true", "add_offset": -128}),
    "unused fill": lambda: dataset(X, attrs={"_FillValue": -9999, "valid_range": [-200, 200]}, fillvalue=-9999),
    "raw edge chunks": raw_edge_chunks,
    "interleaved": lambda: virtual([(np.s_[::2], X[::2]), (np.s_[1::2], X[1::2])], compression="gzip"),
    "side by side": lambda: virtual([(np.s_[:, :5], X[:, :5]), (np.s_[:, 5:], X[:, 5:])]),
    "growing sources": lambda: growing(False),
    "a series of sources": lambda: growing(True),
    "packed sources": packed_sources,
    "packing copied from the sources": packed_twice,
}


@pytest.mark.parametrize("case", WHOLE)
def test_reads_the_clean_values(case):
    assert identity(WHOLE[case](), ranks=1 + len(case) % 2) == identity(save("clean.h5", X=X))


def test_sources_may_be_locked_and_more_than_the_file_limit():
    name = virtual([(np.s_[row : row + 1], X[row : row + 1]) for row in range(90)])
    save("link.h5", X=h5py.ExternalLink(save("clean.h5", X=X), "X"))
    with h5py.File("part7.h5", "r+"), h5py.File("clean.h5", "r+"):
        found = identity(name, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)))
        assert found == identity("link.h5")


def padded(value, dtype="f4"):
    return np.r_[X, np.full((10, 12), value)].astype(dtype)


MISSING_POINTS = {
    "NaN": lambda: dataset(padded(np.nan), chunks=(100, 5)),
    "fill value": lambda: dataset(padded(-9999, "i2"), attrs={"_FillValue": -9999, "scale_factor": 2.0}),
    "wider attribute": lambda: dataset(padded(1e20), attrs={"missing_value": [-1e9, 1e20]}),
    "out of range": lambda: dataset(padded(500), attrs={"valid_max": 400}),
    "fill of HDF5": lambda: written_in_part(np.s_[:90], fillvalue=9.96921e36),
    "unwritten chunks": lambda: written_in_part(np.s_[:90], chunks=(10, 5)),
    "unwritten compressed chunks": lambda: written_in_part(np.s_[:90], chunks=(30, 12), compression="gzip"),
    "never filled": lambda: created_with(never_filled, ((100, 12),)),
    "unmapped": lambda: virtual([(np.s_[:90], X)], (100, 12)),
    "fill in a source": lambda: virtual([(np.s_[:], padded(-9999))], (100, 12), fillvalue=-9999),
}


@pytest.mark.parametrize("case", MISSING_POINTS)
def test_wholly_missing_points_are_unassigned_and_counted(case):
    assert re.search(r"missing points +10,", cluster(MISSING_POINTS[case](), ranks=1 + len(case) % 3).stdout)
    assert list(read("out.h5", "labels")) == [*Y, *[-1] * 10]


@pytest.mark.parametrize("options", [["--affine"], ["--affine", "--reduce", 9]])
def test_missing_points_do_not_move_the_mean(options):
    cluster(save("clean.h5", X=X + 50), *options)
    expected = read("out.h5", "coefficients").toarray()
    cluster(dataset(padded(np.nan) + 50), *options, ranks=2)
    assert np.allclose(read("out.h5", "coefficients").toarray()[:90, :90], expected, atol=1e-6)
    assert (read("out.h5", "labels")[90:] == -1).all()


def one_fill():
    points = X.copy()
    points[71, 3] = -9999
    return dataset(points, attrs={"_FillValue": -9999.0})


REFUSED = {
    "one fill value": (one_fill, "point 71 has no value in feature 3"),
    "an unwritten chunk": (lambda: written_in_part(np.s_[:, :10], 1, chunks=(10, 5)), "point 0 .* feature 11.* 100 "),
    "never written": (lambda: dataset(None, shape=X.shape, dtype="f4"), "every point .* is missing"),
    "short source": (lambda: virtual([(np.s_[:], X[:80])], chunks=True), r"part0.h5.*\(80 x 12\)"),
    "text for a number": (lambda: dataset(X, attrs={"scale_factor": "0.5"}), "scale_factor .* not a number"),
    "no features": (lambda: dataset(X[:, :0]), "0 features"),
    "a timestamp": (lambda: dataset(np.c_[X, 1.7e12 + np.arange(90)]), "told apart.*feature 12"),
}


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize("case", REFUSED)
def test_is_refused(case, ranks, monkeypatch):
    monkeypatch.setenv("OMPI_MCA_odls_base_sigkill_timeout", "0")
    make, pattern = REFUSED[case]
    assert re.search(pattern, refusal("cluster", make(), "--points", "rows", "-k", 3, ranks=ranks))


@pytest.mark.parametrize("options", [[], ["--affine"], ["--reduce", 10]])
def test_a_swamping_feature_is_named(options):
    said = cluster(dataset(np.c_[X[:, :5], 1e5 + 2e3 * np.arange(90), X[:, 5:]]), *options).stderr
    assert "warning: feature 5 of /X" in said


@pytest.mark.parametrize("fill, dtype", [(-9999, "i2"), (-(2**63) + 2, "i8"), (9.96921e36, "f4")])
def test_a_fill_value_in_the_truth_is_no_class(fill, dtype):
    with h5py.File(
        save("in.h5", X=X, y=np.where(np.arange(90) < 4, np.array(fill, dtype), Y.astype(dtype))), "a"
    ) as file:
        file["y"].attrs["_FillValue"] = np.array(fill, dtype)
    assert re.search(r"accuracy +100.00%.*missing labels +4,", cluster("in.h5", "--truth", "y").stdout, re.S)


def test_an_input_that_changes_while_it_is_read_is_refused():
    name = dataset(np.random.default_rng(0).normal(size=(20_000, 300)).astype("f4"), compression="gzip")
    with open("log", "w") as log:
        job = subprocess.Popen(command("solve", name, "--reduce", 20, "--threads", 1), stderr=log)
    wait_for(lambda: "reading" in Path("log").read_text())
    Path(name).touch()
    assert job.wait() == 2 and "changed while it was read" in Path("log").read_text()
