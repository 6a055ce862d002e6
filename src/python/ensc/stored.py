"""A result in memory, with the paths and attributes of a result file."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

Array = NDArray[Any]


def as_text(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def as_name(title: object) -> str:
    """A row's or a column's title as the command spells it, in which the number 400.0 is "400"."""
    return repr(float(title)).removesuffix(".0") if isinstance(title, (float, np.floating)) else str(title)


@dataclass(repr=False)
class Stored:
    """Paths have no leading slash, and the root's is empty."""

    name: str
    arrays: dict[str, Array] = field(default_factory=dict)
    attributes: dict[str, dict[str, Any]] = field(default_factory=dict)

    def __str__(self) -> str:
        return self.name

    def __contains__(self, path: str) -> bool:
        return any(known == path or known.startswith(f"{path}/") for known in self.arrays)

    @property
    def settings(self) -> dict[str, Any]:
        return self.attributes[""]

    def numbers(self, path: str, attribute: str) -> list[float]:
        value = np.ravel(self.attributes.get(path.strip("/"), {}).get(attribute, []))
        return [float(number) for number in value] if value.dtype.kind in "iuf" else []

    def text(self, attribute: str) -> str:
        return as_text(self.settings.get(attribute, ""))

    def strings(self, path: str) -> list[str]:
        return [as_text(value) for value in self.arrays[path]]

    def levels(self) -> dict[int, Array]:
        """The labels by their number of clusters, coarsest first. Predictions and format 1 have only their own."""
        if "labels" not in self.arrays:
            raise ValueError(f"{self} holds no labels, as a result of `ensc cluster` or `ensc predict` does")
        if "levels" not in self:
            return {int(self.settings["clusters"]): self.arrays["labels"]}
        return dict(zip(self.arrays["levels/clusters"].tolist(), self.arrays["levels/labels"]))

    def labels_at(self, n_clusters: int) -> Array:
        """A copy of the labels of the level with exactly so many clusters."""
        levels = self.levels()
        if n_clusters not in levels:
            raise ValueError(f"{self} has no level of {n_clusters!r} clusters; the choices are {list(levels)}")
        return levels[n_clusters].copy()

    def matrix(self, path: str) -> Any:
        """A dense or CSR matrix. A vector becomes one column."""
        if path in self.arrays:
            return self.arrays[path][:, None] if self.arrays[path].ndim == 1 else self.arrays[path]
        parts = tuple(self.arrays[f"{path}/{part}"] for part in ("data", "indices", "indptr"))
        return scipy.sparse.csr_matrix(parts, shape=tuple(self.attributes[path]["shape"]))
