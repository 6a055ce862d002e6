"""The plain words that open the report: what the result is, and what is doubtful in it."""

from collections.abc import Iterator
from pathlib import PurePath

import numpy as np

from ..result import Result
from ..stored import Array

UNSTABLE = 0.6


def some_clusters(numbers: Array) -> str:
    more = f" and {len(numbers) - 8} more" if len(numbers) > 8 else ""
    return ("cluster " if len(numbers) == 1 else "clusters ") + ", ".join(map(str, numbers[:8])) + more


def is_local(result: Result) -> bool:
    return result.settings.get("search") == "local"


def verdict(result: Result) -> str:
    """That of the program's summary. Results of format 1 have none."""
    return result.settings.get("verdict", "not assessed" if "affinity" in result else "")


def summary(result: Result) -> Iterator[str]:
    settings = result.settings
    source = f"{settings['dataset']} in {PurePath(settings['input']).name}" if "input" in settings else "X"
    if "names/files" in result:
        source += f" and {len(result.file['names/files']) - 1:,} more files"
    if "labels" in result:
        sizes = result.sizes
        yield (
            f"The {len(result.labels):,} points of {source} fall into {len(sizes)} clusters "
            f"of {sizes.min():,} to {sizes.max():,} points."
        )
    if "coefficients" in result:
        rows = len(result.file["points/gamma"])
        yield (
            f"Each of the {rows:,} rows of coefficients uses {len(result.file['coefficients/data']) / rows:.1f} "
            f"atoms on average. The optimality conditions hold to {float(settings['worst_violation']):.0e}"
            + (" in a sample: the search was local, so they are approximate." if is_local(result) else ".")
        )
    if "affinity" in result:
        used = ", ".join(f"{name} {settings[name]}" for name in ("alpha", "gamma", "affinity") if name in settings)
        if "candidates/view" in result and set(result.texts("candidates/view")) != {"points"}:
            yield f"The settings are {used}, and the graph is summed over the views of the points."
        else:
            yield f"The coefficients and the graph have {used}."
        if len(names := result.candidate_names) > 1:
            yield f"The best of {len(names)} candidates, judged without labels, was: {names[result.chosen]}."
        if np.isfinite(stability := float(settings.get("stability", "nan"))):
            yield f"The stability is {stability:.2f}, where 1 means that all other cuts give these clusters."
        inside = np.average(result.weight_inside, weights=result.sizes)
        yield f"On average {inside:.0%} of a cluster's affinity stays inside it."
    if "accuracy" in settings:
        yield f"By the given labels, the accuracy is {float(settings['accuracy']):.2%}."


def graph_doubts(result: Result) -> Iterator[str]:
    if "clusters/stability" in result:
        stabilities = result["clusters/stability"]
        unstable = np.argsort(stabilities, kind="stable")[: np.count_nonzero(stabilities < UNSTABLE)]
        if len(unstable) > 0:
            yield f"Other cuts split, merge or redraw {some_clusters(unstable)} (least stable first)."
    leaky = np.flatnonzero(result.weight_inside < 0.7)
    if len(leaky) > 0 and verdict(result) != "strong":
        yield (
            f"More than 30% of the affinity leaves {some_clusters(leaky)}, so the graph does not separate there. "
            "Try fewer clusters, a smaller alpha, or --reduce for noisy data."
        )
    clusters = len(result.sizes)
    if clusters > 1 and np.count_nonzero(result["eigenvalues"] > 1 - 1e-9) > clusters:
        yield "The graph has more separate parts than there are clusters, so some were merged. Try a larger k."
    if result.counts_as_good:
        others = " or ".join(map(str, sorted(result.counts_as_good)))
        yield f"The number of clusters was estimated, and {others} would be about as good as {clusters}."


def label_doubts(result: Result) -> Iterator[str]:
    unassigned = np.count_nonzero(result.labels < 0)
    if unassigned > 0:
        yield f"{unassigned:,} points have no cluster: they are zero or missing, or nothing links to them."
    tiny = np.flatnonzero(result.sizes < result.sizes.mean() / 10)
    if len(tiny) > 0:
        yield f"Under a tenth of the mean size: {some_clusters(tiny)}."
    if result.settings.get("looks_unlike"):
        yield f"{result.settings['unlike_points']} points look unlike the model's, so their labels may mean little."
    own, other = result["points/distance"], result["points/next_distance"]
    for doubtful, least, words in (
        (other < own, 0.05, "lie nearer to another cluster's subspace than to their own"),
        (own > 0.7, 0.01, "lie more than 45 degrees from their cluster's subspace, so subspaces describe them poorly"),
    ):
        if doubtful.mean() > least:
            yield f"{doubtful.mean():.0%} of the points {words}."


def doubts(result: Result) -> Iterator[str]:
    if float(result.settings.get("worst_violation", 0)) > 1e-6 and not is_local(result):
        yield "Some coefficients miss the optimality conditions by more than 1e-6. Use a smaller alpha or gamma."
    if "affinity" in result:
        yield from graph_doubts(result)
    if "labels" in result:
        yield from label_doubts(result)
