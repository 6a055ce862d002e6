"""Hands points and options to the C++ engine, and takes its results back."""

import numbers
import sys
import time
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import joblib
import numpy as np

from .native import native
from .stored import Stored

# The engine's names for the options that are called otherwise here.
RENAMED = {
    "clusters": "n_clusters",
    "lambda": "l1_ratio",
    "transform": "preprocess",
    "threads": "n_jobs",
    "seed": "random_state",
}
QUIET_SECONDS = 2
MOST_THREADS = 1024


def in_our_words(message: str) -> str:
    for theirs, ours in RENAMED.items():
        message = message.replace(f"`{theirs}`", f"`{ours}`")
    return message


def as_given(command: str, parameters: Mapping[str, Any]) -> dict[str, str]:
    """The engine's options as text. None and "auto" keep its defaults."""
    names = {RENAMED.get(name, name): name for name in native.options[command]}
    given = {}
    for parameter, value in parameters.items():
        if parameter not in names:
            raise TypeError(f"there is no option `{parameter}` here")
        if isinstance(value, np.random.RandomState):
            value = value.randint(2**31)
        if isinstance(value, (numbers.Integral, np.bool_)):
            value = int(value)
        elif isinstance(value, numbers.Real):
            value = float(value)
        if value is not None and str(value) != "auto":
            given[names[parameter]] = str(value).encode(errors="replace").decode()
    return given


class SharedCommunicator:
    """An mpi4py communicator that scikit-learn's `clone`, which copies every parameter, passes on as it is."""

    def __init__(self, comm: Any) -> None:
        self.comm = comm

    def __deepcopy__(self, memo: Any) -> "SharedCommunicator":
        return self

    def __repr__(self) -> str:
        return repr(self.comm)


def handle_of(comm: Any) -> int:
    """The engine's handle for a communicator. MPI aborts the process on a bad one, so it is checked first."""
    comm = comm.comm if isinstance(comm, SharedCommunicator) else comm
    mpi = sys.modules.get("mpi4py.MPI")  # importing it would start MPI
    if mpi is None or not isinstance(comm, mpi.Comm):
        raise ValueError(f"`comm` cannot be {comm!r}; give an mpi4py communicator")
    if not mpi.Is_initialized() or mpi.Is_finalized():
        raise ValueError("`comm` serves only between MPI.Init and MPI.Finalize")
    if comm == mpi.COMM_NULL:
        raise ValueError("`comm` is null or was freed; give None to run alone")
    if isinstance(comm, mpi.Intercomm):
        raise ValueError("`comm` cannot be an intercommunicator; merge it first")
    theirs, ours = (text.strip("\0 \n") for text in (mpi.Get_library_version(), native.mpi_library))
    if theirs != ours:
        raise ValueError(f"`comm` belongs to {theirs!r}, but ensc uses {ours!r}; build mpi4py with ensc's MPI")
    return int(mpi.Comm.py2f(comm))


def threads_for(n_jobs: Any) -> int:
    """As in scikit-learn, -1 is all the cores, -2 all but one, and so on. 0 leaves the count to the engine."""
    if n_jobs is None:
        return 0
    if not isinstance(n_jobs, numbers.Integral) or int(n_jobs) > MOST_THREADS:
        raise ValueError(f"`n_jobs` cannot be {n_jobs!r}; give an integer up to {MOST_THREADS}")
    count = int(n_jobs)
    return max(count, 0) if count >= -1 else max(int(joblib.cpu_count()) + 1 + count, 1)


class Run:
    """How a job runs and speaks. Progress shows once it has taken a while, unless `verbose` says otherwise."""

    def __init__(self, n_jobs: int | None, comm: Any, verbose: bool | None) -> None:
        self.threads = threads_for(n_jobs)
        self.communicator = None if comm is None else handle_of(comm)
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
            warnings.warn(line, stacklevel=3)
        stored = Stored("the fitted model")
        for path, kind, shape, values in arrays:
            stored.arrays[path.strip("/")] = np.ndarray(shape, kind, values)
        for path, pairs in attributes:
            stored.attributes.setdefault(path.strip("/"), {}).update(pairs)
        return stored
