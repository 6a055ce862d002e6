"""Reads result files: whole, or what the report needs in memory that does not grow with the graph."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from .outputs import Refusal
from .stored import Array, Stored, as_text

NEWEST_FORMAT = 3
ROWS_AT_ONCE = 20_000


def root_attributes(file: h5py.File) -> dict[str, Any]:
    """As the newest format has them. Format 2 held the verdict and its reason as one sentence."""
    attributes = dict(file.attrs)
    if attributes["format_version"] == 2 and "verdict" in attributes:
        attributes["verdict"], _, attributes["verdict_reason"] = as_text(attributes["verdict"]).partition(": ")
    return attributes


class Result:
    def __init__(self, file: h5py.File, name: str) -> None:
        self.file = file
        self.name = name
        self.settings = {name: as_text(value) for name, value in root_attributes(file).items()}

    def __contains__(self, path: str) -> bool:
        """@ marks a root attribute. A lone candidate or level, or stabilities that were not assessed, do not count."""
        if path.startswith("@"):
            return path[1:] in self.settings
        if path not in self.file:
            return False
        if path == "clusters/stability":
            return bool(np.isfinite(self[path]).any())
        rows = {"candidates": "candidates/score", "levels": "levels/clusters"}
        return path not in rows or len(self.file[rows[path]]) > 1

    def __getitem__(self, path: str) -> Array:
        return np.asarray(self.file[path][()])

    def texts(self, path: str) -> list[str]:
        return [as_text(value) for value in self[path]]

    def inputs(self, folder: Path) -> list[Path]:
        """The files that the job read, or may have read if the result, which lies in `folder`, does not list them."""
        if "names/read" in self:
            return [Path(os.fsdecode(name)) for name in self["names/read"]]
        source, truth, model = (os.fsdecode(self.file.attrs.get(name, "")) for name in ("input", "truth", "model"))
        names = [source, truth, model, *(truth[:place] for place, letter in enumerate(truth) if letter == ":")]
        if "names/files" in self:
            names += map(os.fsdecode, self["names/files"])
        # The truth and the model are recorded as they were typed, in a folder that is not recorded.
        return [start / name for start in (Path(), folder, Path(source).parent) for name in names if name]

    @cached_property
    def labels(self) -> Array:
        return self["labels"]

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.labels[self.labels >= 0], minlength=int(self.settings["clusters"]))

    @cached_property
    def confusion(self) -> Array:
        """Counts by known class and cluster."""
        classes = self["truth/classes"]
        known = (classes >= 0) & (self.labels >= 0)
        counts = np.zeros((len(self.file["truth/names"]), len(self.sizes)), dtype=np.int64)
        np.add.at(counts, (classes[known], self.labels[known]), 1)
        return counts

    @cached_property
    def candidate_names(self) -> list[str]:
        """Each by its method, and by its view or, before there were views, its alpha and graph. Names may repeat."""
        alphas = self["candidates/alpha"]
        methods = self.texts("candidates/method") if "candidates/method" in self else ["spectral"] * len(alphas)
        if "candidates/view" in self:
            views = ["all views" if view == "all" else view for view in self.texts("candidates/view")]
            return [f"{method}, {view}" for method, view in zip(methods, views)]
        return [
            f"{method}, alpha {alpha:g}, {graph}" if alpha > 0 else f"{method}, {graph}"
            for method, alpha, graph in zip(methods, alphas, self.texts("candidates/affinity"))
        ]

    @property
    def chosen(self) -> int:
        return int(self.file["candidates"].attrs["chosen"])

    @cached_property
    def counts_as_good(self) -> list[int]:
        """The numbers of clusters that rival an estimated one. Earlier results have only the scores to tell by."""
        if "cluster_counts/as_good" in self:
            return [int(count) for count in self["cluster_counts/as_good"]]
        scores = self["cluster_counts/score"] if "cluster_counts" in self else np.empty(0)
        return [int(self["cluster_counts/clusters"][1])] if len(scores) > 1 and scores[1] > 0.95 * scores[0] else []

    def edges(self) -> Iterator[tuple[Array, Array, Array]]:
        """The affinity's rows, columns and weights, a part at a time."""
        group = self.file["affinity"]
        pointers = self["affinity/indptr"]
        for first in range(0, len(pointers) - 1, ROWS_AT_ONCE):
            part = pointers[first : first + ROWS_AT_ONCE + 1]
            rows = first + np.repeat(np.arange(len(part) - 1), np.diff(part))
            yield rows, group["indices"][part[0] : part[-1]], group["data"][part[0] : part[-1]]

    @cached_property
    def weight_inside(self) -> Array:
        """For each cluster, the share of its points' affinity that stays within it."""
        count = len(self.sizes) + 1
        inside, total = np.zeros(count), np.zeros(count)
        for rows, columns, weights in self.edges():
            own = self.labels[rows]
            inside += np.bincount(own + 1, weights * (own == self.labels[columns]), count)
            total += np.bincount(own + 1, weights, count)
        return np.divide(inside, total, out=np.ones(count), where=total > 0)[1:]

    def take(self, group: str) -> Stored:
        """A group's arrays and attributes, with those of the root. An empty name takes all."""
        stored = Stored(self.name, {}, {"": root_attributes(self.file)})

        def keep(path: str, item: h5py.HLObject) -> None:
            if path.startswith(group):
                stored.attributes[path] = dict(item.attrs)
                if isinstance(item, h5py.Dataset):
                    stored.arrays[path] = item[()]

        self.file.visititems(keep)
        return stored

    def sample(self, path: str, count: int) -> tuple[Array, Array]:
        """Evenly spread rows of a dataset, and their labels."""
        step = max(1, len(self.labels) // count)
        return self.file[path][::step], self.labels[::step]


@contextmanager
def open_result(path: Path) -> Iterator[Result]:
    if not path.is_file():
        raise Refusal(f"{path} is not a file; check the path")
    try:
        # Through a Python file, HDF5 takes no lock, and does not mind if the process has the result open already.
        with open(path, "rb") as stream, h5py.File(stream, "r") as file:
            if "ensc_version" not in file.attrs:
                raise Refusal(f"{path} is not a result of ensc; give the file that `ensc cluster` wrote")
            if file.attrs["format_version"] > NEWEST_FORMAT:
                raise Refusal(f"{path} has a newer format than this program reads; use a newer ensc")
            yield Result(file, path.name)
    except (OSError, KeyError) as error:
        raise Refusal(f"cannot read {path} as a result of ensc: {error}") from error


def read_result(path: str | Path) -> Stored:
    """All of any result of the `ensc` command."""
    with open_result(Path(path)) as result:
        return result.take("")


@contextmanager
def as_result(stored: Stored) -> Iterator[Result]:
    with h5py.File(io.BytesIO(), "w") as file:
        file.update(stored.arrays)
        for path, attributes in stored.attributes.items():
            file[path or "/"].attrs.update(attributes)
        yield Result(file, stored.name)
