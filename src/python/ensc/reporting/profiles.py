"""What each cluster is like, from the model's exemplars, so that the input is not needed."""

from functools import cached_property

import numpy as np
import scipy.sparse

from ..result import Result
from ..stored import Array

MOST_CLUSTERS = 60


class Profiles:
    """Features are those that were kept, after any transform. Without --affine, points have unit length."""

    def __init__(self, result: Result) -> None:
        self.result = result
        self.exemplars = result.take("exemplars").matrix("exemplars/points")
        self.labels = result["exemplars/labels"]
        self.clusters = min(len(result.sizes), MOST_CLUSTERS)

    def restore(self, rows: Array) -> Array:
        """Undoes --affine and --reduce, as far as they can be."""
        result = self.result
        if "preprocessing/mean" in result:
            radius = result.file["preprocessing"].attrs["radius"]
            rows = result["preprocessing/mean"] + radius * rows[:, :-1] / np.maximum(rows[:, -1:], 1e-30)
        return rows @ result["preprocessing/projection"].T if "preprocessing/projection" in result else rows

    @cached_property
    def means(self) -> Array:
        """A row per cluster."""
        weights = np.ones(len(self.labels))
        if "preprocessing/mean" in self.result:  # undo the scaling to unit length
            weights /= np.maximum(scipy.sparse.csr_matrix(self.exemplars[:, -1:]).toarray().ravel(), 1e-30)
        members = scipy.sparse.csr_matrix((weights, (self.labels, np.arange(len(weights)))))
        sums = scipy.sparse.csr_matrix(members @ self.exemplars).toarray()
        return self.restore(sums / np.maximum(np.bincount(self.labels), 1)[:, None])

    @cached_property
    def features(self) -> Array:
        """Their numbers in the input."""
        result = self.result
        return (
            result["preprocessing/features"] if "preprocessing/features" in result else np.arange(self.means.shape[1])
        )

    def distinctive_features(self, count: int) -> list[list[str]]:
        """Those whose mean in the cluster most exceeds their mean over the clusters."""
        names = self.result.texts("names/features") if "names/features" in self.result else None
        best = np.argsort(self.means.mean(axis=0) - self.means[: self.clusters], axis=1, kind="stable")[:, :count]
        return [[names[feature] if names else str(feature) for feature in self.features[row]] for row in best]

    def typical_points(self, count: int) -> list[list[str]]:
        """The most confident, and among equals those nearest to the cluster's subspace."""
        result = self.result
        order = np.lexsort((result["points/distance"], -result["points/confidence"].round(2)))
        ranked = result.labels[order]
        names = result.file.get("names/points")
        return [
            [
                names[point].decode(errors="replace") if names else str(point)
                for point in order[ranked == cluster][:count]
            ]
            for cluster in range(self.clusters)
        ]

    def pictures(self, cluster: int, count: int) -> Array:
        """The cluster's most confident exemplars, in the shape of the input's images."""
        members = np.flatnonzero(self.labels == cluster)
        best = members[np.argsort(-self.result["exemplars/confidence"][members], kind="stable")[:count]]
        shape = self.result.file.attrs["image_shape"]
        images = np.zeros((len(best), np.prod(shape)))
        images[:, self.features] = self.restore(scipy.sparse.csr_matrix(self.exemplars[best]).toarray())
        return images.reshape(-1, *shape)
