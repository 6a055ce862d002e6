"""Each command, as a user runs it."""

import json
import os
import pty
import re
import resource
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.linalg

from harness import FIXED, ROOT, attributes, command, ensc, planes, read, refusal, run, save, unit, violation

X, Y = planes()


@pytest.mark.parametrize("ranks", [1, 3])
def test_cluster_writes_an_exact_and_complete_result(data, ranks):
    done = ensc("cluster", data, "-k", 3, "--truth", "labels", "--labels-out", "labels.txt", ranks=ranks)
    result = "data.clusters.h5"
    assert done.stderr.startswith("ensc: reading /X in data.h5 (90 x 10 float64): 90 points of 10 features")
    assert "as int8" in done.stderr and re.search(r"accuracy +100.00%", done.stdout)
    assert violation(X, result) < 1e-9
    assert read(result, "labels").dtype == np.int32 and read(result, "points/same_as").dtype == np.int64
    assert (read(result, "labels") == Y).all() and (np.loadtxt("labels.txt") == Y).all()
    settings, chosen = attributes(result), read(result, "candidates/score").argmax()
    assert settings["alpha"] == read(result, "candidates/alpha")[chosen] and "auto" not in map(str, settings.values())
    weights = read(result, "affinity").toarray()
    normalized = weights / np.sqrt(np.outer(weights.sum(0), weights.sum(0)))
    vectors = read(result, "embedding")
    assert np.allclose(normalized @ vectors, vectors * read(result, "eigenvalues"), atol=1e-5)
    basis = read(result, "subspaces/bases")[:3]
    off = unit(X) - unit(X) @ basis.T @ basis
    assert np.allclose(read(result, "points/distance")[Y == 0], np.linalg.norm(off[Y == 0], axis=1), atol=1e-7)
    assert read(result, "phases/seconds").shape[1] == ranks
    assert sorted(os.listdir()) == ["data.clusters.h5", "data.h5", "labels.txt"]


def test_labels_alone_are_printed_for_a_dash(data):
    done = ensc("cluster", data, "-k", 3, *FIXED, "--labels-out", "-", "--max-clusters", 9, ranks=2)
    assert done.stdout.split() == [str(label) for label in Y] and "cluster sizes" in done.stderr
    assert "--max-clusters has no effect" in done.stderr and not Path("-").exists()


def test_unlinked_points_are_not_told_to_lower_k():
    assert "right angles" in refusal("cluster", save("in.h5", X=np.eye(6)), "--points", "rows", "-k", 1)


def test_more_ranks_than_points():
    ensc("cluster", save("few.h5", X=[[1, 0], [1, 0.1], [0, 1]]), "-k", 2, "-o", "out.h5", ranks=5)
    assert list(read("out.h5", "labels")) == [0, 0, 1]


def test_generate_is_the_same_on_any_ranks():
    for ranks in (1, 3):
        ensc("generate", "--subspaces", 3, "--size", 200, "--noise", 0, "-o", f"{ranks}.h5", ranks=ranks)
    assert (read("1.h5", "X") == read("3.h5", "X")).all()
    assert np.linalg.matrix_rank(read("1.h5", "X")[read("1.h5", "labels") == 1]) == 5


def test_a_solve_is_reused_only_for_its_own_data(data):
    ensc("solve", data, "--alpha", 20, "--affine", "--reduce", 9, "--subsolver", "lars", "-o", "solved.h5")
    ensc("cluster", data, "-k", 4, "--alpha", 20, "--affine", "--reduce", 9, "-o", "whole.h5")
    ensc("cluster", data, "-k", 4, "--coefficients", "solved.h5", "-o", "reused.h5", ranks=2)
    assert (read("reused.h5", "embedding") == read("whole.h5", "embedding")).all()
    assert (read("reused.h5", "coefficients") != read("whole.h5", "coefficients")).nnz == 0
    assert attributes("reused.h5")["subsolver"] == "lars"
    other = save("other.h5", X=np.r_[X[:-1], X[-1:] + 1])
    assert "other data" in refusal("cluster", other, "-k", 3, "--coefficients", "solved.h5")
    assert "contradicts" in refusal("cluster", data, "-k", 3, "--coefficients", "solved.h5", "--alpha", 5)
    assert "not a result" in refusal("cluster", data, "-k", 3, "--coefficients", other)


def test_a_reused_solve_remembers_how_its_input_was_read():
    save("two.h5", X=X[:40], other=X[:9].T)
    ensc("solve", "two.h5", "--dataset", "other", "--points", "columns", "--reduce", 9, "-o", "solved.h5")
    ensc("cluster", "two.h5", "-k", 2, "--reduce", 9, "--coefficients", "solved.h5", "-o", "out.h5")
    assert len(read("out.h5", "labels")) == 9


def test_predict_keeps_the_models_numbers_and_projection():
    points, classes = planes(60, 40)
    ensc("cluster", save("old.h5", X=points[:120]), "-k", 3, "--reduce", 12, "-o", "model.h5")
    ensc(
        "predict",
        save("new.h5", X=np.r_[points[121:], [np.zeros(40)]].T),
        "--model",
        "model.h5",
        "-o",
        "out.h5",
        ranks=2,
    )
    assert list(read("out.h5", "labels")) == [*classes[121:], -1]
    assert "40 features" in refusal("predict", save("narrow.h5", X=X), "--model", "model.h5", "-o", "no.h5")


def test_regress_has_a_row_per_target():
    atoms, targets = X[:50].T, X[50:57].T
    save("both.h5", A=atoms, B=targets, b=targets[:, 0])
    line = ["regress", "both.h5", "--dataset", "A", "--points", "columns", "--force", "-o", "out.h5"]
    ensc(*line, "--targets", "B", "--lambda", 0, "--gamma", 0.01, ranks=2)
    ridge = np.linalg.solve(atoms.T @ atoms + 100 * np.eye(50), atoms.T @ targets).T
    assert np.allclose(read("out.h5", "coefficients").toarray(), ridge)
    ensc(*line, "--targets", "b", "--penalty", "min-norm", "--normalize")
    assert np.allclose(read("out.h5", "coefficients").toarray(), unit(targets.T)[:1] @ np.linalg.pinv(unit(atoms.T)))
    assert "local solution" in ensc(*line, "--targets", "B", "--penalty", "lp", "--p", 0.5, "--gamma", 1).stderr


def test_evaluate_agrees_with_the_definitions():
    points = X + 25 * np.random.default_rng(1).normal(size=X.shape)
    names = np.array([b'a"\n', b"b", "é".encode("latin-1")])
    save("noisy.h5", X=points, kind=names[Y])
    ensc("cluster", "noisy.h5", "-k", 3, "--alpha", 3, "-o", "out.h5")
    line = ["evaluate", "out.h5", "--input", "noisy.h5", "--truth", "kind", "--theory"]
    found = json.loads(ensc(*line, "--json", ranks=2).stdout)
    mass = abs(read("out.h5", "coefficients").toarray())
    outside = (mass * (Y != Y[:, None])).sum(1) / mass.sum(1)
    assert found["classes"][0] == 'a"\n' and 0 < found["subspace_preserving"] < 1
    assert found["subspace_preserving"] == pytest.approx((outside == 0).mean())
    assert found["mass_outside_class"] == pytest.approx(outside.mean())
    assert found["lemma_holds"] == list(outside == 0)
    weights = read("out.h5", "affinity").toarray()[Y == 1][:, Y == 1]
    second = 1 - np.linalg.eigvalsh(weights / np.sqrt(np.outer(weights.sum(0), weights.sum(0))))[-2]
    assert found["connectivity"][1] == pytest.approx(second, abs=1e-7)
    assert 'for class a"\\x0a' in ensc(*line).stdout


def test_inspect_describes_inputs_and_results():
    save("mixed.h5", X=np.r_[X, -2 * X[:4], 0 * X[:2]], more__Z=X, kind=np.arange(96) % 3)
    said = ensc("inspect", "mixed.h5", ranks=2).stdout
    assert all(part in said for part in ("/more/Z  90 x 10", "/kind  96 int64", "its rows", "4 copies, 2 zero points"))
    assert "would refuse" in ensc("inspect", save("wide.h5", X=X.T)).stdout
    ensc("cluster", "mixed.h5", "-k", 3, *FIXED, "-o", "out.h5")
    assert re.search(r"cluster sizes +32 31 31.*affinity +top:5.*alpha +20", ensc("inspect", "out.h5").stdout, re.S)


def test_the_command_line_overrides_a_config_file(data):
    Path("job.ini").write_bytes(
        b'\xef\xbb\xbfk = 3\r\n# note\r\ngamma=9\r\naffinity = "knn:4"\r\no = out.h5\r\naffine = true\r\n'
    )
    ensc("cluster", data, "--config", "job.ini", "--alpha", 7)
    settings = attributes("out.h5")
    assert (settings["alpha"], settings["affinity"], settings["clusters"], settings["affine"]) == (7, "knn:4", 3, 1)
    Path("job.ini").write_text('output = "run#1.h5" # it\'s\nk = 3# three\n')
    ensc("cluster", data, "--config", "job.ini")
    assert Path("run#1.h5").exists()
    Path("job.ini").write_text("output = run#2.h5\n")
    assert "quote the value" in refusal("cluster", data, "-k", 3, "--config", "job.ini")
    Path("job.ini").write_text("alhpa = 3\n")
    assert "alhpa" in refusal("cluster", data, "-k", 3, "--config", "job.ini")


@pytest.mark.parametrize(
    "arguments, word",
    [
        ("", "-k"),
        ("-k 91", "91"),
        ("-k 2.5", "whole number"),
        ("-k 3 --lambda -0.1", "lambda"),
        ("-k 3 --alpha 0.5", "alpha"),
        ("-k 3 --alpha 5 --gamma 5", "not both"),
        ("-k 3 --lambda 0", "--gamma"),
        ("-k 3 --gamma 0.01", "larger --gamma"),
        ("-k 3 --affinity top:0", "affinity"),
        ("-k 3 --eigenvectors 2", "eigenvectors"),
        ("-k 3 --method omp --lambda 0.5", "--lambda"),
        ("-k 3 -o out.h5ad", "plain HDF5"),
        ("-k 3 --threads 0", "threads"),
        ("-k 3 --alph 5", "alph"),
        ("-k 3 extra.h5", "extra.h5"),
        ("-k 3 -o nowhere/out.h5", "nowhere"),
        ("-k 3 -o . --force", "regular file"),
        ("-k 3 -o kept.h5", "--force"),
        ("-k 3 --labels-out kept.h5", "--force"),
        ("-k 3 -o alias.h5 --force", "input"),
        ("-k 3 -o out.h5 --labels-out here/out.h5 --force", "both name"),
    ],
)
def test_bad_usage_is_refused(data, arguments, word):
    Path("kept.h5").write_text("precious")
    os.link(data, "alias.h5")
    os.symlink(".", "here")
    assert word in refusal("cluster", data, *arguments.split(), ranks=1 + len(arguments) % 2)


def test_the_file_behind_a_link_is_never_replaced(data):
    save("front.h5", X=h5py.ExternalLink(data, "X"))
    assert "input" in refusal("cluster", "front.h5", "-k", 3, "-o", data, "--force")


def test_help_names_every_command_once_under_mpirun():
    said = ensc("--help", ranks=2).stdout
    assert said.count("Usage:") == 1
    for name in ("cluster", "solve", "labels", "predict", "regress", "evaluate", "generate", "inspect"):
        assert f"  {name} " in said and "Examples:\n  " in ensc(name, "--help").stdout
    assert re.fullmatch(r"ensc \d+\.\d+\.\d+\n", ensc("--version").stdout)


def test_progress_is_a_bar_only_on_a_terminal(long_job):
    line = command("solve", long_job[0][0], "--alpha", 200, "--threads", 1, "--force")
    assert "\r" not in run(line).stderr
    ours, theirs = pty.openpty()
    subprocess.run(line, stdout=subprocess.DEVNULL, stderr=theirs, check=True)
    assert re.search(rb"\r.*\[#* *\] \d+% \d+ points/s, .* left", os.read(ours, 4096))
    assert run([*line, "--quiet"]).stderr == ""


def test_a_dry_run_writes_nothing(data):
    said = ensc("cluster", data, "-k", 3, "--dry-run").stdout
    assert re.search(r"memory per node +about \d+ MB.*estimated time +\d", said, re.S)
    assert os.listdir() == [data]


def test_a_job_past_the_address_space_limit_is_refused():
    with h5py.File("large.h5", "w") as file:
        file.create_dataset("X", (3_000_000, 600), "f4", chunks=True)
    limit = (2 << 30, 2 << 30)
    said = refusal("solve", "large.h5", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, limit))
    assert re.search(r"needs [\d.]+ GB .* but there is [\d.]+ [MG]B.*--reduce", said)


def test_memory_for_an_unknown_number_of_clusters_is_refused_before_any_solve():
    ensc("generate", "--subspaces", 4, "--size", 5000, "--features", 10, "-o", "in.h5")
    limited = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))}
    said = ensc(*"cluster in.h5 -k auto --max-clusters 4096 --eigenvectors 4096".split(), status=2, **limited).stderr
    assert "--max-clusters" in said and "solve at" not in said


def test_a_plain_spectral_step_that_small_components_took_says_so():
    random = np.random.default_rng(0)
    points = scipy.linalg.block_diag(*(random.normal(size=shape) for shape in ((400, 6), (25, 2), (25, 2))))
    said = ensc("cluster", save("in.h5", X=points), "-k", 3, *FIXED, "-q").stderr
    assert re.search(r"warning: the plain spectral step put 400 of 4\d\d points in one cluster", said)
    assert ensc("cluster", save("even.h5", X=planes()[0]), "-k", 3, *FIXED, "-q").stderr == ""


def test_lone_processes_run_side_by_side():
    script = 'for i in $(seq 15); do "$@" --force -q --size 5 || exit; done'
    lines = [["sh", "-c", script, "-", *command("generate", "-o", f"{i}.h5")] for i in range(3)]
    jobs = [subprocess.Popen(line, stderr=subprocess.PIPE) for line in lines]
    assert [(job.communicate()[1], job.returncode) for job in jobs] == [(b"", 0)] * 3


def test_the_python_in_the_docs_runs(data):
    import anndata

    anndata.AnnData(X.astype("f4")).write_h5ad("cells.h5ad")
    ensc("cluster", "cells.h5ad", "-k", 3, "-o", "result.h5")
    names = {}
    for block in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "results.md").read_text(), re.S):
        exec(block, names)
    assert (names["labels"] == Y).all() and names["coefficients"].shape == (90, 90)
    cells = anndata.read_h5ad("cells.h5ad")
    assert list(cells.obs["ensc"]) == list(Y) and (cells.obsp["ensc"] != names["affinity"]).nnz == 0
