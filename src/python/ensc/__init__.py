"""Elastic net subspace clustering, on the engine of the `ensc` command.

model = ensc.SubspaceClustering(n_clusters=10).fit(X)
model.labels_, model.confidence_, model.verdict_
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .annotated import cluster_anndata
    from .estimator import SubspaceClustering, load
    from .functions import regress, solve
    from .reporting.inline import report

__all__ = ["SubspaceClustering", "cluster_anndata", "load", "regress", "report", "solve"]

# Each is imported when first used, so that the commands need neither the engine nor scikit-learn.
_HOMES = {
    "SubspaceClustering": "estimator",
    "cluster_anndata": "annotated",
    "load": "estimator",
    "regress": "functions",
    "report": "reporting.inline",
    "solve": "functions",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module(".native", __name__).native.version
    if name not in _HOMES:
        raise AttributeError(f"module 'ensc' has no attribute '{name}'")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
