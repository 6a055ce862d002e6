"""Runs the built program, and checks its results with none of its code."""

import os
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import scipy.sparse as sparse

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ENSC_BUILD", ROOT / "build"))
ENSC = BUILD / "bin" / "ensc"
FIXED = ["--alpha", "20", "--affinity", "top:5", "--eigenvectors", "3"]


def command(*arguments, ranks=1):
    return [*(["mpirun", "-np", str(ranks)] if ranks > 1 else []), str(ENSC), *map(str, arguments)]


def run(line, status=0, **options):
    done = subprocess.run(list(map(str, line)), capture_output=True, errors="replace", timeout=600, **options)
    assert status is None or done.returncode == status, done.stdout + done.stderr
    return done


def ensc(*arguments, ranks=1, status=0, **options):
    return run(command(*arguments, ranks=ranks), status, **options)


def snapshot(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def refusal(*arguments, ranks=1, **options):
    """The one message of a run that must be refused, and must change no file."""
    before = snapshot()
    said = ensc(*arguments, ranks=ranks, status=2, **options).stderr
    assert said.count("ensc: error:") == 1 and "HDF5-DIAG" not in said, said
    assert snapshot() == before
    return said.partition("ensc: error: ")[2].splitlines()[0]


def planes(size=30, features=10, seed=0):
    """Whole-numbered points near three subspaces, in turn, so that their labels are 0, 1, 2, 0, ..."""
    random = np.random.default_rng(seed)
    classes = np.arange(3 * size) % 3
    points = np.einsum(
        "nd,ndf->nf", random.normal(size=(len(classes), 3)), random.normal(size=(3, 3, features))[classes]
    )
    return np.round(120 * unit(points)), classes


def unit(points):
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def save(name, userblock=None, **datasets):
    """Double underscores in a keyword separate groups."""
    with h5py.File(name, "w", userblock_size=512 if userblock else None) as file:
        for path, values in datasets.items():
            file[path.replace("__", "/")] = values
    if userblock:
        with open(name, "r+b") as file:
            file.write(userblock)
    return name


def save_sparse(name, matrix):
    with h5py.File(name, "w") as file:
        file.create_group("X").update(data=matrix.data, indices=matrix.indices, indptr=matrix.indptr)
        file["X"].attrs.update({"encoding-type": f"{matrix.format}_matrix", "shape": matrix.shape})
    return name


def read(name, path):
    with h5py.File(name) as file:
        item = file[path]
        if isinstance(item, h5py.Dataset):
            return item[()]
        return sparse.csr_matrix((item["data"][:], item["indices"][:], item["indptr"][:]), shape=item.attrs["shape"])


def attributes(name):
    with h5py.File(name) as file:
        return {key: value.decode() if isinstance(value, bytes) else value for key, value in file.attrs.items()}


def violation(points, name):
    """The worst optimality condition of a result for distinct points."""
    points, lam = unit(points), attributes(name)["lambda"]
    rows = read(name, "coefficients").toarray()
    pulls = read(name, "points/gamma")[:, None] * (points - rows @ points) @ points.T
    np.fill_diagonal(pulls, 0)
    return np.where(rows == 0, abs(pulls) - lam, abs(pulls - (1 - lam) * rows - lam * np.sign(rows))).max()


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)


def has_records(folder):
    return any(path.stat().st_size > 0 for path in Path(folder).glob("*.records"))


def may_run(*line):
    try:
        return subprocess.run(line, capture_output=True).returncode == 0
    except FileNotFoundError:
        return False
