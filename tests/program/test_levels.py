"""Reading a result at any of its levels, by `ensc labels` and in Python."""

import csv
import os
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import FIXED, attributes, ensc, planes, read, refusal, save
from sklearn.exceptions import NotFittedError

from ensc import SubspaceClustering, load, report
from ensc.result import read_result

X = planes(60)[0] + np.random.default_rng(0).normal(scale=12, size=(180, 10))
X[7] = 0  # unassigned
NAMES = ['a "b", c', "=1+1", *(f"point{number}" for number in range(2, 180))]


@pytest.fixture(scope="module")
def made_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("levels")
    source = save(folder / "in.h5", X=X, names__points=np.array(NAMES, "S"))
    ensc("cluster", source, "-k", 3, "-o", folder / "result.h5", "--labels-out", folder / "own.csv")
    source.unlink()
    return folder


@pytest.fixture
def levels(made_once, tmp_path):
    """The labels in result.h5, by their number of clusters."""
    shutil.copytree(made_once, tmp_path, dirs_exist_ok=True)
    found = levels_in("result.h5")
    assert len(found) > 1
    return found


def levels_in(name):
    with h5py.File(name) as file:
        if "levels" not in file:
            return {int(file.attrs["clusters"]): file["labels"][:].tolist()}
        return dict(zip(file["levels/clusters"][:].tolist(), file["levels/labels"][:].tolist()))


def printed(*arguments, **options):
    done = ensc("labels", *arguments, **options)
    assert "ensc:" not in done.stderr
    return [int(line) for line in done.stdout.splitlines()]


def table(name):
    return list(csv.reader(Path(name).read_text().splitlines()))


def assert_reads_every_level(name):
    levels = levels_in(name)
    assert printed(name) == read(name, "labels").tolist()
    for count, labels in levels.items():
        assert printed(name, "-k", count) == read_result(name).labels_at(count).tolist() == labels
        assert len(set(labels) - {-1}) == count
    absent = max(levels) + 1
    assert refusal("labels", name, "-k", absent).endswith("one of " + ", ".join(map(str, levels)))
    with pytest.raises(ValueError) as error:
        read_result(name).labels_at(absent)
    assert str(list(levels)) in str(error.value)


def test_every_level_is_read_without_the_input(levels):
    assert_reads_every_level("result.h5")
    assert all(labels[7] == -1 for labels in levels.values())


@pytest.mark.parametrize("folder", sorted((Path(__file__).parent / "stored").iterdir()), ids=lambda path: path.name)
def test_stored_results_are_read(folder):
    shutil.copy(folder / "result.h5", ".")
    assert_reads_every_level("result.h5")
    ensc("labels", "result.h5", "--labels-out", "own.csv")
    assert ("confidence" in table("own.csv")[0]) == (attributes("result.h5")["format_version"] > 1)
    model = load("result.h5")
    assert list(model.level_clusters_) == list(levels_in("result.h5")) and len(model.n_clusters_as_good_) == 0
    assert (model.labels_at(3) == model.labels_).all()


def test_a_prediction_has_only_its_own_labels_and_a_solve_has_none(levels, data):
    ensc("predict", data, "--model", "result.h5", "-o", "predicted.h5")
    assert_reads_every_level("predicted.h5")
    ensc("solve", data, "-o", "solved.h5")
    assert "no labels" in refusal("labels", "solved.h5")
    with pytest.raises(ValueError, match="no labels"):
        read_result("solved.h5").labels_at(3)


@pytest.mark.parametrize("ranks", [1, 3])
def test_text_and_tables_are_those_of_the_cluster_command(levels, ranks):
    other = max(levels.keys() - {3})
    assert printed("result.h5", "-k", other, ranks=ranks) == levels[other]
    assert printed("result.h5", "-k", 3, "--labels-out", "again.csv", ranks=ranks) == []
    assert Path("again.csv").read_bytes() == Path("own.csv").read_bytes()
    for name in ("other.csv", "other.txt"):
        ensc("labels", "result.h5", "-k", other, "--labels-out", name, ranks=ranks)
    assert np.loadtxt("other.txt").tolist() == levels[other]
    names = [NAMES[0], "'=1+1", *NAMES[2:]]
    assert table("other.csv") == [["name", "label"], *([name, str(label)] for name, label in zip(names, levels[other]))]


def test_files_are_kept_and_stay_private(levels):
    assert "--force" in refusal("labels", "result.h5", "--labels-out", "own.csv", ranks=2)
    assert "input" in refusal("labels", "result.h5", "--labels-out", "result.h5", "--force")
    os.chmod("result.h5", 0o600)
    Path("kept.txt").write_text("old")
    ensc("labels", "result.h5", "--labels-out", "kept.txt", "--force")
    assert np.loadtxt("kept.txt").tolist() == levels[3] and os.stat("kept.txt").st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "arguments, words",
    [("result.h5 -k auto", "cannot be auto"), ("result.h5 -k 0", "no level of 0"), ("data.h5", "not a result")],
)
def test_bad_usage_is_refused(levels, data, arguments, words):
    assert words in refusal("labels", *arguments.split(), ranks=2)


@pytest.mark.parametrize(
    "path, damage",
    [
        ("levels/labels", lambda values: values[:, 1:]),
        ("levels/labels", lambda values: values + 1),
        ("names/points", lambda values: values[1:]),
    ],
)
def test_a_damaged_result_is_refused(levels, path, damage):
    with h5py.File("result.h5", "a") as file:
        file[path] = damage(file.pop(path)[:])
    assert "do not fit" in refusal("labels", "result.h5", "-k", max(levels.keys() - {3}), "--labels-out", "out.csv")


def test_the_estimator_has_the_levels_of_the_command(levels):
    for model in (SubspaceClustering(3).fit(X), load("result.h5")):
        assert {count: model.labels_at(count).tolist() for count in model.level_clusters_} == levels
        model.labels_at(3).fill(0)
        assert model.labels_at(3).tolist() == model.labels_.tolist() == levels[3]
        assert len(model.n_clusters_as_good_) == 0
    with pytest.raises(NotFittedError):
        SubspaceClustering().labels_at(3)


def test_the_plain_spectral_step_has_its_own_level(data):
    ensc("cluster", data, "-k", 3, *FIXED, "-o", "out.h5")
    assert printed("out.h5", "-k", 3) == load("out.h5").labels_at(3).tolist() == read("out.h5", "labels").tolist()


@pytest.mark.parametrize("others", [[], [7, 5]])
def test_counts_that_are_about_as_good_are_shown(data, others):
    ensc("cluster", data, "-k", "auto", "-o", "out.h5")
    fitted = SubspaceClustering().fit(read(data, "X"))
    assert fitted.n_clusters_as_good_.tolist() == load("out.h5").n_clusters_as_good_.tolist()
    with h5py.File("out.h5", "a") as file:
        file.pop("cluster_counts/as_good", None)
        file["cluster_counts/as_good"] = np.array(others, np.int32)
    model = load("out.h5")
    assert model.n_clusters_as_good_.tolist() == others
    assert (f"5 or 7 would be about as good as {model.n_clusters_}" in report(model).html) == bool(others)
