"""The Python package."""

import os
import pickle
import signal
import sys
import threading
import time
import tracemalloc
import warnings
from pathlib import Path

import anndata
import h5py
import harness
import joblib
import numpy as np
import pandas
import pytest
from harness import planes, read, run, save
from scipy import sparse
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer
from sklearn.utils.estimator_checks import parametrize_with_checks

import ensc

X, Y = planes()
NOISY = X + 40 * np.random.default_rng(0).normal(size=X.shape)


@parametrize_with_checks([ensc.SubspaceClustering(2)])
def test_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "parameters, flags",
    [
        ({"n_clusters": "auto"}, "-k auto"),
        ({"n_clusters": 4, "random_state": 3, "affine": True, "reduce": 6}, "-k 4 --seed 3 --affine --reduce 6"),
        (
            {"n_clusters": 3, "l1_ratio": 0.5, "alpha": 9, "affinity": "knn:4"},
            "-k 3 --lambda 0.5 --alpha 9 --affinity knn:4",
        ),
        ({"n_clusters": 3, "method": "omp", "preprocess": "standardize"}, "-k 3 --method omp --transform standardize"),
    ],
)
def test_gives_the_result_of_the_command_and_loads_it(parameters, flags):
    harness.ensc("cluster", save("in.h5", X=NOISY), *flags.split(), "-o", "out.h5")
    harness.ensc("predict", save("new.h5", X=X), "--model", "out.h5", "-o", "new_out.h5")
    for model in (ensc.SubspaceClustering(**parameters).fit(NOISY), ensc.load("out.h5")):
        assert (model.labels_ == read("out.h5", "labels")).all() and (
            model.confidence_ == read("out.h5", "points/confidence")
        ).all()
        assert (model.representation_matrix_ != read("out.h5", "coefficients")).nnz == 0
        assert (model.affinity_matrix_ != read("out.h5", "affinity")).nnz == 0
        assert (pickle.loads(pickle.dumps(model)).predict(X) == read("new_out.h5", "labels")).all()
        assert "Verdict" in ensc.report(model)._repr_html_()


@pytest.mark.parametrize("folder", sorted((Path(__file__).parent / "stored").iterdir()), ids=lambda path: path.name)
def test_stored_results_load_and_predict(folder):
    with h5py.File(folder / "result.h5"):  # as a notebook may have left it
        model = ensc.load(folder / "result.h5")
    assert (model.predict(read(folder / "points.h5", "X")) == model.labels_).all()


@pytest.mark.parametrize("flags", ["--method omp --nonzeros 4", "--lambda 0 --gamma 5", "--alpha 9 --seed 5"])
def test_a_loaded_result_fits_again_without_a_warning(flags):
    harness.ensc("cluster", save("in.h5", X=X), "-k", 3, *flags.split(), *harness.FIXED[2:], "-o", "out.h5")
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        model = ensc.load("out.h5").fit(X)
    assert (model.representation_matrix_ != read("out.h5", "coefficients")).nnz == 0
    assert (model.labels_ == read("out.h5", "labels")).all() and model.eigenvectors == 3


def test_a_loaded_clean_union_is_found_again():
    harness.ensc("generate", "--subspaces", 4, "--size", 100, "--noise", 0.05, "-o", "in.h5")
    harness.ensc("cluster", "in.h5", "-k", 4, "-o", "out.h5")
    model = ensc.load("out.h5").fit(read("in.h5", "X"))
    assert model.eigenvectors == "auto" and model.verdict_ == "strong"
    assert (model.labels_ == read("out.h5", "labels")).all()


def test_points_go_in_as_they_are():
    np.save("in.npy", X)
    forms = [X.astype(kind, order) for kind in ("f2", "f4", ">f8", "i1", "i8") for order in "CF"]
    forms += [np.load("in.npy", "r"), X[::-1].copy()[::-1], X.tolist(), pandas.DataFrame(X)]
    forms += [form(X) for form in (sparse.csr_matrix, sparse.csc_array, sparse.coo_matrix)]
    expected = ensc.solve(X)
    assert all((ensc.solve(form) != expected).nnz == 0 for form in forms) and expected.nnz > 0


@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, sparse.csr_matrix])
def test_python_makes_no_copy_of_the_points(form):
    def peak_of(points):
        tracemalloc.start()
        ensc.SubspaceClustering(3, reduce=9).fit(points)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    points = planes(400, 2000)[0].astype(np.float32)
    assert peak_of(form(points)) < points.nbytes / 3 < peak_of(points.astype(np.float16))  # which must be widened


def test_the_estimator_has_every_option_of_the_engine():
    from ensc.engine import RENAMED
    from ensc.native import native

    options = {RENAMED.get(name, name) for name in native.options["cluster"]}
    assert options == ensc.SubspaceClustering().get_params().keys() - {"cube", "n_jobs", "comm", "verbose"}


def test_frames_are_matched_by_name_and_regression_solves():
    frame = pandas.DataFrame(X, columns=list("abcdefghij"))
    assert (ensc.SubspaceClustering(3).fit(frame).predict(frame.iloc[:, ::-1]) == Y).all()
    assert np.allclose(ensc.regress(X[1:], X[0], penalty="min-norm") @ X[1:], X[0])


def test_frames_as_users_have_them():
    frame = pandas.DataFrame(X, columns=np.linspace(400, 800, 10))
    model = ensc.SubspaceClustering(3).fit(frame)
    assert (model.predict(frame.iloc[:, ::-1].assign(sample="A")) == Y).all() and model.verdict_ == "strong"
    expected = ensc.regress(X[3:], X[:3], alpha=50)
    assert (ensc.regress(frame[3:], frame.iloc[:3, ::-1], alpha=50) != expected).nnz == 0
    assert (ensc.regress(frame[3:], frame.iloc[0, ::-1], alpha=50) != expected[0]).nnz == 0
    for form in (
        frame.convert_dtypes(),
        frame.astype(object),
        frame.assign(flag=False),
        sparse.csr_matrix(X).todense(),
    ):
        assert abs(ensc.solve(form) - ensc.solve(X)).max() < 1e-12
        assert (ensc.SubspaceClustering(3).fit_predict(form) == Y).all()


def test_a_whole_wavelength_has_one_name_and_matches_in_either_spelling():
    frame = pandas.DataFrame(X, columns=400 + np.arange(10) / 2)
    names = [f"{title:g}" for title in frame]
    frame.to_hdf("frame.h5", key="spectra")
    run([harness.BUILD / "bin" / "ensc-convert", "frame.h5", "-o", "converted.h5"])
    models = [ensc.SubspaceClustering(3).fit(frame)]
    for name in ("frame.h5", "converted.h5"):
        harness.ensc("cluster", name, "-k", 3, "-o", "out.h5", "--force")
        models.append(ensc.load("out.h5"))
    assert all(list(model.feature_names_in_) == names for model in models)
    spelled_out = frame.rename(columns=str)
    for model in (*models, ensc.SubspaceClustering(3).fit(spelled_out)):
        assert all((model.predict(new.iloc[:, ::-1]) == Y).all() for new in (frame, spelled_out))
    assert (ensc.regress(frame, spelled_out.iloc[:, ::-1], alpha=9) != ensc.regress(X, X, alpha=9)).nnz == 0


def test_a_lone_missing_point_is_unassigned():
    assert list(ensc.SubspaceClustering(3).fit(X).predict(np.full((1, 10), np.nan))) == [-1]


@pytest.mark.parametrize("n_jobs, threads", [(None, 0), (-1, 0), (3, 3), (-2, 7), (np.int8(-3), 6), (-(10**30), 1)])
def test_negative_jobs_count_back_from_all_the_cores(n_jobs, threads, monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 8)
    assert ensc.SubspaceClustering(n_jobs=n_jobs)._run().threads == threads


def test_changing_a_matrix_leaves_the_model_alone():
    model = ensc.SubspaceClustering(3).fit(X)
    for name in ("affinity_matrix_", "representation_matrix_"):
        getattr(model, name).data[:] = 0
        assert getattr(model, name).data.all()


def test_missing_values_may_be_skipped_after_the_fit():
    holed = np.where(np.arange(X.size).reshape(X.shape) == 4, np.nan, X)
    model = ensc.SubspaceClustering(3).fit(X)
    with pytest.raises(ValueError, match="`missing` skip"):
        model.predict(holed)
    assert list(model.set_params(missing="skip").predict(holed)) == [-1, *Y[1:]]


def test_a_parallel_grid_search_over_a_pipeline():
    pipeline = make_pipeline(Normalizer(), ensc.SubspaceClustering())
    search = GridSearchCV(
        pipeline, {"subspaceclustering__n_clusters": [2, 3, 5]}, scoring="adjusted_rand_score", cv=3, n_jobs=2
    )
    assert search.fit(X, Y).best_params_ == {"subspaceclustering__n_clusters": 3}


def test_anndata():
    cells = anndata.AnnData(sparse.csr_matrix(X.astype("f4")))
    ensc.cluster_anndata(cells, np.int64(3))
    cells.write_h5ad("cells.h5ad")
    again = anndata.read_h5ad("cells.h5ad")
    assert list(again.obs["ensc"]) == list(map(str, Y)) and again.uns["ensc"]["params"]["n_clusters"] == 3
    assert again.obsp["ensc_connectivities"].nnz > 0


@pytest.mark.parametrize(
    "message, call",
    [
        ("`l1_ratio` must lie between 0 and 1", lambda: ensc.SubspaceClustering(3, l1_ratio=2).fit(X)),
        ("exact, local", lambda: ensc.solve(X, search="quick")),
        ("`l1_ratio` serves only the elastic net", lambda: ensc.solve(X, method="omp", l1_ratio=0.5)),
        ("`p` and `penalty` lp go together", lambda: ensc.regress(X, X[0], p=1.5, gamma=3)),
        ("`n_clusters` cannot be '3.0'; give a whole number", lambda: ensc.SubspaceClustering(3.0).fit(X)),
        ("`n_jobs` cannot be", lambda: ensc.solve(X, n_jobs=1.5)),
        ("up to 1024", lambda: ensc.solve(X, n_jobs=10**6)),
        ("`reduce` cannot be", lambda: ensc.solve(X, reduce=2**70)),
        ("`comm` cannot be", lambda: ensc.solve(X, comm=True)),
        ("the column 'day'", lambda: ensc.solve(pandas.DataFrame(X).assign(day=pandas.Timestamp(0)))),
        ("cluster_anndata", lambda: ensc.SubspaceClustering(3).fit(anndata.AnnData(X.astype("f4")))),
        ("`use_rep` cannot be", lambda: ensc.cluster_anndata(anndata.AnnData(X.astype("f4")), use_rep="X_pca")),
    ],
)
def test_bad_input_raises_a_value_error(message, call):
    with pytest.raises(ValueError, match=message):
        call()


def test_warnings_are_pythons():
    with pytest.warns(UserWarning, match="so large that the others hardly count"):
        ensc.solve(X * np.r_[1e3, np.ones(9)])
    with pytest.warns(UserWarning, match="`max_clusters` has no effect without `n_clusters` auto"):
        clone(ensc.SubspaceClustering(3, max_clusters=9)).fit(X)


def test_an_interrupt_stops_it_soon_while_other_threads_run():
    points = np.random.default_rng(0).normal(size=(40_000, 100))
    threading.Timer(0.7, os.kill, (os.getpid(), signal.SIGINT)).start()
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        ensc.solve(points, alpha=100)
    assert time.monotonic() - start < 10
    assert (ensc.SubspaceClustering(3).fit_predict(X) == Y).all()


def refusals_of(script):
    """What `refuse` was told in a process of its own, which an abort would end."""
    start = """
import numpy, ensc
points = numpy.random.default_rng(0).normal(size=(30, 6))
def refuse(points=points, **options):
    try:
        ensc.SubspaceClustering(2, **options).fit(points)
    except ValueError as error:
        print(repr(error))
"""
    return run([sys.executable, "-c", start + script]).stdout.splitlines()


def test_no_communicator_aborts_the_interpreter():
    script = """
import mpi4py, types
mpi4py.rc.initialize = False
from mpi4py import MPI
refuse(comm=types.SimpleNamespace(py2f=lambda: 12345))
refuse(comm=MPI.COMM_WORLD)
MPI.Init()
refuse(comm=MPI.COMM_NULL)
freed = MPI.COMM_WORLD.Dup()
freed.Free()
refuse(comm=freed)
MPI.Get_library_version = lambda: "MPICH Version: 4.0.2"
refuse(comm=MPI.COMM_WORLD)
MPI.Finalize()
refuse(comm=MPI.COMM_WORLD)
"""
    expected = ["give an mpi4py", "MPI.Init", "is null", "was freed", "MPICH", "MPI.Finalize"]
    assert all(words in line for words, line in zip(expected, refusals_of(script), strict=True))


def test_no_malformed_sparse_matrix_aborts_the_interpreter():
    script = """
from scipy import sparse
places = [("coo", "row"), ("coo", "col")] + [(f, p) for f in ("csr", "csc", "bsr") for p in ("indices", "indptr")]
for form, part in places:
    for value in (-(10**9), 10**9):
        matrix = sparse.bsr_matrix(points, blocksize=(2, 2)).asformat(form)
        getattr(matrix, part)[1] = value
        refuse(matrix)
matrix = sparse.lil_matrix(points)
matrix.data[0] += [1.0] * 10**6
refuse(matrix)
"""
    assert len(refusals_of(script)) == 17


SCRIPT = """
import os, sys, numpy, ensc
points = numpy.load("in.npy")
if sys.argv[1] == "mpi":
    from mpi4py import MPI
    from sklearn.base import clone
    model = clone(clone(ensc.SubspaceClustering(3, comm=MPI.COMM_WORLD))).fit(points)
else:
    model = ensc.SubspaceClustering(3, n_jobs=2).fit(points)
    if os.fork() == 0:
        os._exit(int((ensc.SubspaceClustering(3, n_jobs=2).fit_predict(points) != model.labels_).any()))
    assert os.wait()[1] == 0
os.write(1, f"{hash(tuple(model.predict(points)))} {model.representation_matrix_.sum()!r}\\n".encode())
"""


def test_the_same_script_runs_forked_in_a_slurm_step_and_under_mpirun():
    np.save("in.npy", np.vstack([NOISY + shift for shift in range(8)]))
    alone = run(
        [sys.executable, "-c", SCRIPT, "alone"], env={**os.environ, "SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "1"}
    ).stdout
    assert run(["mpirun", "-np", 3, sys.executable, "-c", SCRIPT, "mpi"]).stdout == 3 * alone
