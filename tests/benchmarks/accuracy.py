"""How good the clusters are with nothing but -k."""

import statistics

import numpy as np
from measure import Measured, header, row
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.stats import mannwhitneyu, spearmanr
from speed import peer
from workloads import LABELLED, SEVEN, TWELVE, Workloads

MOST_POINTS_FOR_PEERS = 30_000


def right_points(run: Measured) -> NDArray[np.bool_]:
    labels, classes = run.read("labels"), run.read("truth/classes")
    counts = np.zeros((labels.max() + 2, classes.max() + 1))
    np.add.at(counts, (labels, classes), 1)
    clusters, matched = linear_sum_assignment(counts[:-1], maximize=True)
    class_of = np.full(len(counts), -1)
    class_of[clusters] = matched
    return np.asarray(class_of[labels] == classes)


def confidence_auc(run: Measured) -> float:
    """The chance that a right point has more confidence than a wrong one."""
    confidence, right = run.read("points/confidence"), right_points(run)
    return float(mannwhitneyu(confidence[right], confidence[~right]).statistic / (right.sum() * (~right).sum()))


def automatic(sets: Workloads, seeds: int) -> None:
    header("Set", "k", "ensc", f"Median of {seeds} seeds", "k-means", "Leiden", "Stability", "AUC", "Verdict")
    table = {}
    for name, (truth, count) in LABELLED.items():
        line = ("cluster", sets.real(name), "-k", count, "--truth", truth, "--seed")
        others = [sets.ensc(*line, seed).accuracy for seed in range(1, seeds)]
        run = sets.ensc(*line, 0)
        is_small = len(run.read("labels")) <= MOST_POINTS_FOR_PEERS
        peers = peer("clusterers", sets.real(name), "--result", run.result) if is_small else [np.nan] * 2
        accuracies = [run.accuracy, statistics.median([run.accuracy, *others]), *peers]
        table[name] = [*accuracies, float(run.field("stability")), confidence_auc(run)]
        cells = [f"{value:.1f}".replace("nan", "") for value in accuracies] + [
            f"{value:.2f}" for value in table[name][4:]
        ]
        row(name.partition(".")[0], count, *cells, run.field("verdict").partition(":")[0])
    for title, names in (("the first seven", SEVEN), ("the other twelve", TWELVE)):
        means = np.mean([table[name] for name in names], axis=0)
        row(f"Mean of {title}", "", *(f"{value:.1f}".replace("nan", "") for value in means[:4]), "", "", "")
    columns = np.array(list(table.values())).T
    print(
        f"\nStability ranks the sets by accuracy with Spearman {spearmanr(columns[0], columns[4])[0]:.2f}. "
        f"The mean AUC is {columns[5].mean():.3f}."
    )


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
    header("Set", "Classes", "Estimate", "ARI")
    scores = []
    for name, (truth, count) in LABELLED.items():
        run = sets.ensc("cluster", sets.real(name), "-k auto --truth", truth)
        scores.append(float(run.field("ARI")))
        row(name.partition(".")[0], count, run.read("cluster_counts/clusters")[0], f"{scores[-1]:.2f}")
    row("Mean", "", "", f"{statistics.mean(scores):.2f}")
    counts_tried = (1, 2, 3, 5, 8, 13, 21, 50)
    cases = [(count, dimension) for count in counts_tried for dimension in (2, 4, 8)]
    right = sum(
        sets.ensc("cluster", sets.union(count, dimension, 50, 80 * count, 0.2, "--seed 7"), "-k auto").read(
            "cluster_counts/clusters"
        )[0]
        == count
        for count, dimension in cases
    )
    row("Generated unions", "1 to 50", f"right in {right} of {len(cases)}", "")


def motions(sets: Workloads) -> None:
    header("Motions", "Mean accuracy of 20 scenes", "Worst")
    for count in (2, 3):
        scenes = [
            sets.union(count, 3, 60, 100 * count, 0.005, f"--kind motion --seed {seed}") for seed in range(100, 120)
        ]
        found = [sets.ensc("cluster", scene, "-k", count, "--affine --truth labels").accuracy for scene in scenes]
        row(count, f"{statistics.mean(found):.2f}", f"{min(found):.2f}")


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
