"""The scikit-learn estimator."""

import inspect
import os
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_array, check_is_fitted

from . import engine
from .native import native
from .points import as_points, feature_names, plain, without_foreign_text
from .stored import Array, Stored, as_text

# The engine's own messages name the point and the feature. scikit-learn 1.6 renamed this switch.
FINITE_SWITCH = (
    "ensure_all_finite" if "ensure_all_finite" in inspect.signature(check_array).parameters else "force_all_finite"
)
RUN_PARAMETERS = ("n_jobs", "comm", "verbose")


class SubspaceClustering(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Elastic net subspace clustering, with the labels of `ensc cluster`.

    A parameter that is None or "auto" has the command's default, or is chosen from the data.

    Parameters
    ----------
    n_clusters : int or "auto"
    l1_ratio : float
        The command's lambda: the weight of l1 against l2, from 0 to 1. It is 0.9, or more for nearly parallel points.
    alpha, gamma : float
        How closely to fit: relative to each point's least useful weight, or one weight for all. Give at most one.
    method : "elastic-net" or "omp"
    nonzeros : int
        Entries per row for OMP, and with an `l1_ratio` of 0.
    search : "exact" or "local"
        A local search is approximate, and takes linear time.
    affine : bool
        The subspaces need not pass through the origin.
    reduce : int
        First project onto so many principal axes.
    preprocess : "log-counts", "tfidf" or "standardize"
        The command's transform.
    top_features : int
        Keep only so many of the most variable features.
    missing : "refuse" or "skip"
        For points with some NaN. Skipped ones get the label -1, like those that are all NaN.
    cube : "bands-last" or "bands-first"
        The points are the pixels of a 3-D array, in row-major order.
    smooth : int
        Average each pixel over those within so many rows and columns.
    affinity : "sym", "top:K" or "knn:K"
    eigenvectors : int
        Use only the plain spectral step, with so many.
    max_clusters, restarts : int
        The most that "auto" considers, and the restarts of k-means.
    subsolver, first_active, active_limit
        They change the solver's speed, never its answer.
    random_state : int
        None is 0, so that a fit is always repeatable.
    n_jobs : int
        Threads. None and -1 are all the allowed cores, -2 is all but one, and so on.
    comm : mpi4py communicator
        Every rank passes the same points, and gets the whole result. It is not pickled.
    verbose : bool
        True prints the log, and False nothing. By default, a long job shows its progress.

    Attributes
    ----------
    labels_, confidence_ : arrays with a value per point
    representation_matrix_, affinity_matrix_ : CSR matrices
    levels_ : array with a row of labels for each of the nested clusterings, coarsest first
    level_clusters_ : array with the number of clusters in each, which `labels_at` takes
    n_clusters_, stability_
    n_clusters_as_good_ : array of the other numbers of clusters that "auto" found about as good; it may be empty
    verdict_ : "strong", "fair", "weak", "k is not determined", "no clear structure" or "not assessed"
    result_ : all that a result file holds, in `arrays` and `attributes` by path
    """

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        l1_ratio: float | str = "auto",
        alpha: float | str = "auto",
        gamma: float | None = None,
        method: str = "elastic-net",
        nonzeros: int | None = None,
        search: str = "exact",
        affine: bool = False,
        reduce: int | None = None,
        preprocess: str | None = None,
        top_features: int | None = None,
        missing: str = "refuse",
        cube: str | None = None,
        smooth: int | None = None,
        affinity: str = "auto",
        eigenvectors: int | str = "auto",
        max_clusters: int | None = None,
        restarts: int | None = None,
        subsolver: str | None = None,
        first_active: int | None = None,
        active_limit: int | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
        comm: Any = None,
        verbose: bool | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.l1_ratio = l1_ratio
        self.alpha = alpha
        self.gamma = gamma
        self.method = method
        self.nonzeros = nonzeros
        self.search = search
        self.affine = affine
        self.reduce = reduce
        self.preprocess = preprocess
        self.top_features = top_features
        self.missing = missing
        self.cube = cube
        self.smooth = smooth
        self.affinity = affinity
        self.eigenvectors = eigenvectors
        self.max_clusters = max_clusters
        self.restarts = restarts
        self.subsolver = subsolver
        self.first_active = first_active
        self.active_limit = active_limit
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.comm = comm
        self.verbose = verbose

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        params: dict[str, Any] = super().get_params(deep)
        if hasattr(self.comm, "py2f"):
            params["comm"] = engine.SharedCommunicator(self.comm)
        return params

    def fit(self, X: Any, y: Any = None) -> "SubspaceClustering":
        """Clusters the rows of an array, a sparse matrix or a DataFrame. `y` is ignored."""
        options = {name: value for name, value in self.get_params().items() if name not in (*RUN_PARAMETERS, "cube")}
        points = self._points(X, fitting=True)
        return self._adopt(self._run()(native.cluster, points, engine.as_given("cluster", options)))

    def predict(self, X: Any, return_confidence: bool = False) -> Any:
        """The labels of new points, and if asked their confidence. Named features are matched by name."""
        check_is_fitted(self)
        given = engine.as_given("solve", {"missing": self.missing})
        arrays = self._run()(native.predict, self._points(X, fitting=False), self.result_, given).arrays
        return (arrays["labels"], arrays["points/confidence"]) if return_confidence else arrays["labels"]

    def labels_at(self, n_clusters: int) -> Array:
        """The labels of the level with so many clusters, one of `level_clusters_`. It needs no new fit."""
        check_is_fitted(self)
        return self.result_.labels_at(n_clusters)

    @property
    def representation_matrix_(self) -> scipy.sparse.csr_matrix:
        """Row i expresses point i, at unit length, by the others."""
        check_is_fitted(self)
        return self.result_.matrix("coefficients").copy()

    @property
    def affinity_matrix_(self) -> scipy.sparse.csr_matrix:
        """The symmetric graph that was cut: the sum of the views' graphs, if there were several."""
        check_is_fitted(self)
        return self.result_.matrix("affinity").copy()

    def _run(self) -> engine.Run:
        return engine.Run(*(getattr(self, name) for name in RUN_PARAMETERS))

    def _points(self, X: Any, fitting: bool) -> Any:
        X = X if fitting else without_foreign_text(X, set(getattr(self, "feature_names_in_", [])))
        names, grid_columns = feature_names(X), 0
        by_name = not fitting and bool(names) and hasattr(self, "feature_names_in_")
        X = plain(X)
        if self.cube is not None and (fitting or np.ndim(X) == 3):
            if self.cube not in ("bands-last", "bands-first") or np.ndim(X) != 3:
                raise ValueError("`cube` must be bands-last or bands-first, and X an array with three axes")
            cube = np.moveaxis(X, 0, 2) if self.cube == "bands-first" else np.asarray(X)
            X, grid_columns = cube.reshape(-1, cube.shape[2]), cube.shape[1]
        least = 2 if fitting else 1
        X = check_array(
            X,
            accept_sparse=["csr", "csc"],
            ensure_min_samples=least,
            ensure_min_features=least,
            **{FINITE_SWITCH: False},
        )
        if not fitting and not by_name and X.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {X.shape[1]} features, but SubspaceClustering is expecting {self.n_features_in_} features "
                "as input"
            )
        return as_points(X, names, grid_columns)

    def _adopt(self, result: Stored) -> "SubspaceClustering":
        """Results of format 1 have no confidence, levels or verdict."""
        arrays, settings = result.arrays, result.settings
        self.result_ = result
        self.labels_: Array = arrays["labels"]
        self.confidence_: Array = arrays.get("points/confidence", np.full(len(self.labels_), np.nan))
        self.levels_: Array = arrays.get("levels/labels", self.labels_[None])
        self.level_clusters_: Array = np.array(list(result.levels()))
        self.n_clusters_ = int(settings["clusters"])
        self.n_clusters_as_good_: Array = arrays.get("cluster_counts/as_good", np.empty(0, np.int32))
        self.stability_ = float(settings.get("stability", np.nan))
        self.verdict_ = result.text("verdict") or "not assessed"
        self.n_features_in_ = int(settings["features"])
        if hasattr(self, "feature_names_in_"):
            delattr(self, "feature_names_in_")
        if "names/features" in arrays:
            self.feature_names_in_ = np.array(result.strings("names/features"), dtype=object)
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "comm": None}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def idle_parameters(result: Stored) -> list[str]:
    """Those that a result records though they did not decide it. A fit would refuse them, warn or go another way."""
    idle = ["max_clusters"]
    is_omp = result.text("method") == "omp"
    if is_omp:
        idle += ["l1_ratio", "alpha", "gamma"]
    idle += ["subsolver", "first_active", "active_limit"] if is_omp or result.settings["lambda"] == 0 else ["nonzeros"]
    methods = result.strings("candidates/method") if "candidates/method" in result else []
    if len(result.arrays["candidates/score"]) > 1 or set(methods) - {"spectral"}:
        idle += ["affinity", "eigenvectors"]  # together they ask for the plain spectral step
    return idle


def load(path: str | os.PathLike[str]) -> SubspaceClustering:
    """A result of `ensc cluster`, of any format, as a fitted estimator.

    Its parameters are those of the recorded solve. A new fit with them need not repeat an automatic choice.
    """
    from .result import read_result  # only this needs h5py

    result = read_result(Path(path))
    if "subspaces" not in result:
        raise ValueError(f"{path} holds no model, as one of `ensc cluster` does; ensc.result.read_result opens it")
    model = SubspaceClustering()
    wanted = model.get_params().keys() - {*RUN_PARAMETERS, *idle_parameters(result)}
    for name, value in result.settings.items():
        if (parameter := engine.RENAMED.get(name, name)) in wanted:
            setattr(model, parameter, as_text(value) if isinstance(value, (bytes, str)) else value.item())
    model.affine = bool(model.affine)
    model.random_state %= 2**64  # a file holds the seed as a signed integer
    return model._adopt(result)
