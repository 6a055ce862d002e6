"""How good the clusters are with nothing but -k."""

import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from measure import ONE_THREAD, Measured, header, row
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.stats import mannwhitneyu
from speed import peer
from workloads import KIND_OF, KINDS, LABELLED, Workloads

VARIATIONS = {
    "Nothing": "usual",
    "The transform of counts": "least_ones=1",
    "The standardised view": "standardised_alpha=0",
    "The leading axes": "leading_alpha=0",
    "The learned views": "learned_alpha=0",
    "The k-means votes": "kmeans_seeds=0",
    "The second seed": "seeds=1",
    "Polishing the borders": "least_border_gain=1",
    "The spectral rival": "few_links=0",
    "All rivals": "misfit_gain=0",
    "Separate groups and clean unions": "clean_gap=1e9,clean_misfit=0,direction_alpha=0",
}
MOST_VARIED_POINTS = 3000


def table_of(labels: NDArray[Any], classes: NDArray[Any]) -> NDArray[Any]:
    """Counts each pair. Label -1 has the last row."""
    counts = np.zeros((labels.max() + 2, classes.max() + 2))
    np.add.at(counts, (labels, classes), 1)
    return counts


def right_points(labels: NDArray[Any], classes: NDArray[Any]) -> NDArray[np.bool_]:
    counts = table_of(labels, classes)
    clusters, matched = linear_sum_assignment(counts[:-1], maximize=True)
    class_of = np.full(len(counts), -1)
    class_of[clusters] = matched
    return np.asarray(class_of[labels] == classes)


def adjusted_rand(labels: NDArray[Any], classes: NDArray[Any]) -> float:
    counts = table_of(labels, classes)
    both, one, other = ((n * (n - 1)).sum() for n in (counts, counts.sum(0), counts.sum(1)))
    chance = one * other / (len(labels) * (len(labels) - 1))
    return float((both - chance) / ((one + other) / 2 - chance))


def confidence_auc(run: Measured) -> float:
    """The chance that a right point has more confidence than a wrong one."""
    confidence, right = run.read("points/confidence"), right_points(run.read("labels"), run.read("truth/classes"))
    if right.all():
        return np.nan
    return float(mannwhitneyu(confidence[right], confidence[~right]).statistic / (right.sum() * (~right).sum()))


def classes_in(path: Path) -> NDArray[Any]:
    with h5py.File(path) as file:
        return np.asarray(file["labels"])


def cluster(sets: Workloads, path: Path, *options: object) -> Measured:
    """On one thread, so that two sets can run at once."""
    return sets.ensc("cluster", path, "--points rows --truth labels --threads 1 -o", path.with_suffix(".out"), *options)


def automatic(sets: Workloads, orders: int) -> None:
    def measure(name: str) -> tuple[list[float], str]:
        figures, labels = [], []
        for order in range(orders):
            path, rows = sets.shuffled(name, order)
            run = cluster(sets, path, "-k", classes_in(path).max() + 1)
            figures.append([run.accuracy, confidence_auc(run)])
            labels.append(run.read("labels")[np.argsort(rows)])
        return [*np.mean(figures, axis=0), adjusted_rand(labels[0], labels[-1])], run.field("verdict").partition(":")[0]

    header("Set", "Accuracy", "AUC", "ARI between orders", "Verdict")
    found = dict(zip(KIND_OF, ThreadPoolExecutor(2).map(measure, KIND_OF)))
    for name, (figures, verdict) in found.items():
        row(name, *figures, verdict)
    for title, names in (*((kind, names.split()) for kind, names in KINDS.items()), ("all", list(KIND_OF))):
        row(f"Mean of {title}", *np.nanmean([found[name][0] for name in names], axis=0), "")


def rules(sets: Workloads) -> None:
    """Removes each rule in turn. Then each kind of data gets the variation that is best on the other kinds."""

    def measure(name: str) -> list[float]:
        path = sets.shuffled(name, 0, MOST_VARIED_POINTS)[0]
        classes = classes_in(path)
        line = [str(sets.ensc.path.with_name("ensc_rules_benchmark")), str(path), str(classes.max() + 1), "linear"]
        printed = subprocess.check_output([*line, *VARIATIONS.values()], text=True, env=ONE_THREAD)
        return [100 * right_points(np.array(each.split(), int), classes).mean() for each in printed.splitlines()]

    table = np.array(list(ThreadPoolExecutor(2).map(measure, KIND_OF)))
    kinds = np.array(list(KIND_OF.values()))
    header("Removed", "Mean", *(f"Less {kind}" for kind in KINDS))
    for title, column in zip(VARIATIONS, table.T):
        row(title, *(f"{value:.1f}" for value in (column.mean(), *(column[kinds != kind].mean() for kind in KINDS))))
    unseen = np.concatenate([table[kinds == kind, table[kinds != kind].mean(axis=0).argmax()] for kind in KINDS])
    print(f"\nWith each kind left out of the choice among these, the mean is {unseen.mean():.1f}.")


def counts(sets: Workloads) -> None:
    cells = "--transform log-counts --top-features 2000 --reduce 50"
    header("Set", "Options", "ensc", "k-means", "Leiden")
    for name, count, options in (
        ("worm", 10, cells),
        ("bladder", 16, cells),
        ("tdt2", 30, "--transform tfidf --reduce 100"),
    ):
        run = sets.ensc("cluster", sets.real(f"{name}.h5"), "-k", count, "--points rows --truth labels", options)
        peers = peer("clusterers", sets.real(f"{name}.h5"), "--result", run.result)
        row(name, f"`{options}`", *(f"{value:.1f}" for value in (run.accuracy, *peers)))


def cluster_count(sets: Workloads) -> None:
    def measure(name: str) -> tuple[int, int, float, float]:
        path = sets.shuffled(name, 0)[0]
        run, classes = cluster(sets, path, "-k auto"), classes_in(path)
        best = max(adjusted_rand(level, classes) for level in run.read("levels/labels"))
        return classes.max() + 1, run.read("labels").max() + 1, float(run.field("ARI")), best

    header("Set", "Classes", "Estimate", "ARI", "ARI of the best level")
    found = list(ThreadPoolExecutor(2).map(measure, KIND_OF))
    for name, figures in zip(KIND_OF, found):
        row(name, *figures)
    row("Mean", "", "", *np.mean(found, axis=0)[2:])
    counts_tried = (1, 2, 3, 5, 8, 13, 21, 50)
    cases = [(count, dimension) for count in counts_tried for dimension in (2, 4, 8)]
    right = sum(
        sets.ensc("cluster", sets.union(count, dimension, 50, 80 * count, 0.2, "--seed 7"), "-k auto").read(
            "cluster_counts/clusters"
        )[0]
        == count
        for count, dimension in cases
    )
    row("Generated unions", "1 to 50", f"right in {right} of {len(cases)}", "", "")


def motions(sets: Workloads) -> None:
    with h5py.File(sets.real("hopkins.h5")) as file:
        paths = [sets.shuffled("hopkins", 0, group=scene)[0] for scene in file]
    runs = [cluster(sets, path, "--affine -k", classes_in(path).max() + 1) for path in paths]
    strong = [run.accuracy for run in runs if run.field("verdict").startswith("strong")]
    header("Scenes", "Mean accuracy", "Strong", "Strong, but under 80% right")
    row(len(runs), statistics.mean(run.accuracy for run in runs), len(strong), sum(value < 80 for value in strong))


def prediction(sets: Workloads) -> None:
    model = sets.ensc.folder / "model.h5"
    header("Set", "Fitted", "Predicted", "Points lost", "Same label on the fitted points")
    losses = []
    for name, (_, count) in LABELLED.items():
        fitted, held_out = sets.split(name)
        fit = sets.ensc("cluster", fitted, "-k", count, "--points rows --truth labels -o", model)
        new = sets.ensc("predict", held_out, "--points rows --truth labels --model", model)
        again = sets.ensc("predict", fitted, "--points rows --model", model)
        losses.append(fit.accuracy - new.accuracy)
        same = (again.read("labels") == fit.read("labels")).mean()
        row(name.partition(".")[0], f"{fit.accuracy:.1f}", f"{new.accuracy:.1f}", f"{losses[-1]:.1f}", f"{same:.1%}")
    row("Mean", "", "", f"{statistics.mean(losses):.1f}", "")
