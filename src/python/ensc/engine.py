"""Hands points and options to the C++ engine, and takes its results back."""

import importlib
import numbers
import sys
import time
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import scipy.sparse

from .stored import Stored

_engine = importlib.import_module("._engine", __package__)

# The engine's names for the options that are called otherwise here.
RENAMED = {
    "clusters": "n_clusters",
    "lambda": "l1_ratio",
    "transform": "preprocess",
    "threads": "n_jobs",
    "seed": "random_state",
}
QUIET_SECONDS = 2


def in_our_words(message: str) -> str:
    for theirs, ours in RENAMED.items():
        message = message.replace(f"`{theirs}`", f"`{ours}`")
    return message


def readable(values: Any) -> Any:
    """The same array, unless the engine cannot read its type in place."""
    if values.dtype.kind not in "biuf":
        raise ValueError(f"the points must be real numbers, not {values.dtype}")
    is_common = values.dtype.isnative and values.dtype.char not in "eg" and values.flags.aligned
    return values if is_common else values.astype(np.float32 if values.dtype.char == "e" else np.float64)


def feature_names(points: Any) -> list[str]:
    columns = list(getattr(points, "columns", []))
    return columns if all(isinstance(name, str) for name in columns) else []


def as_points(points: Any, names: list[str] | None = None, grid_columns: int = 0) -> Any:
    """A view of a matrix with a point in each row."""
    names = feature_names(points) if names is None else names
    if scipy.sparse.issparse(points):
        lines = points if points.format in ("csr", "csc") else points.tocsr()
        parts = (readable(np.ascontiguousarray(part)) for part in (lines.indptr, lines.indices, lines.data))
        view = _engine.sparse_points(*parts, lines.format == "csr", *lines.shape)
    else:
        values = np.ma.filled(points.astype(float), np.nan) if np.ma.is_masked(points) else np.asarray(points)
        if values.ndim != 2:
            raise ValueError(f"the points must be a matrix with one in each row, not an array of shape {values.shape}")
        view = _engine.dense_points(readable(values), grid_columns)
    view.feature_names = names
    return view


def set_options(options: Any, given: Mapping[str, Any]) -> Any:
    """Sets each option in the struct that has it. None and "auto" keep the engine's default."""
    holders = [options, options.model, options.model.solver, getattr(options, "prepare", None)]
    for name, value in given.items():
        field = {"n_clusters": "clusters", "preprocess": "transform", "random_state": "seed"}.get(name, name)
        holder = next((holder for holder in holders if hasattr(holder, field)), None)
        if holder is None:
            raise TypeError(f"there is no option `{name}` here")
        if value is None or (isinstance(value, str) and value == "auto"):
            continue
        words = getattr(type(getattr(holder, field)), "__members__", {})
        if isinstance(value, np.random.RandomState):
            value = value.randint(2**31)
        try:
            if words:
                value = words[str(value).replace("-", "_")]
            elif isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral):
                value = float(value)
            setattr(holder, field, _engine.Affinity(value) if field == "affinity" else value)
        except (KeyError, TypeError):
            choices = f"; give one of {', '.join(words).replace('_', '-')}" if words else ""
            raise ValueError(f"`{name}` cannot be {value!r}{choices}") from None
    return options


class Run:
    """How a job runs and speaks. Progress shows once it has taken a while, unless `verbose` says otherwise."""

    def __init__(self, n_jobs: int | None, comm: Any, verbose: bool | None) -> None:
        self.threads = max(n_jobs or 0, 0)
        self.communicator = None if comm is None else comm.py2f()
        self.verbose = verbose
        self.warnings: list[str] = []
        self.line = ""
        self.next_line = time.monotonic() + (0 if verbose else QUIET_SECONDS)

    def show(self, line: str) -> None:
        if line or self.line:
            print(f"\r{line:<{len(self.line)}}\r{line}", end="", file=sys.stderr, flush=True)
        self.line = line

    def progress(self, task: str, done: int, total: int) -> None:
        if self.verbose in (None, True) and time.monotonic() >= self.next_line:
            self.show(f"ensc: {task}: {done:,} of {total:,} points")
            self.next_line = time.monotonic() + 0.5

    def note(self, text: bytes, is_warning: bool) -> None:
        line = in_our_words(text.decode(errors="replace"))
        if is_warning:
            self.warnings.append(line)
        elif self.verbose:
            self.show("")
            print(f"ensc: {line}", file=sys.stderr)

    def __call__(self, job: Callable[..., Any], *arguments: Any) -> Stored:
        try:
            arrays, attributes = job(*arguments, self)
        except ValueError as error:
            raise ValueError(in_our_words(str(error))) from None
        finally:
            self.show("")
        for line in self.warnings:
            warnings.warn(line, stacklevel=4)
        stored = Stored("the fitted model")
        for path, kind, shape, values in arrays:
            stored.arrays[path.strip("/")] = np.ndarray(shape, kind, values)
        for path, pairs in attributes:
            stored.attributes.setdefault(path.strip("/"), {}).update(pairs)
        return stored


def cluster(points: Any, given: Mapping[str, Any], run: Run) -> Stored:
    options = set_options(_engine.ClusterOptions(), given)
    options.may_raise_lambda = given["l1_ratio"] in (None, "auto")
    return run(_engine.cluster, points, options)


def predict(points: Any, model: Stored, run: Run) -> Stored:
    return run(_engine.predict, points, model)


def solve(points: Any, given: Mapping[str, Any], run: Run) -> Stored:
    return run(_engine.solve, points, set_options(_engine.SolveOptions(), given))


def regress(atoms: Any, targets: Any, given: Mapping[str, Any], run: Run) -> Stored:
    return run(_engine.regress, atoms, targets, set_options(_engine.RegressOptions(), given))
