"""How good the clusters are with nothing but -k."""

import statistics

from measure import header, row
from workloads import LABELLED, MNIST_RECIPE, Workloads


def automatic(sets: Workloads, seeds: int) -> None:
    header("Set", "k", "Default seed", f"Median of {seeds} seeds", "Chosen")
    firsts, medians = [], []
    for name, (truth, count) in LABELLED.items():
        runs = [
            sets.ensc("cluster", sets.real(name), "-k", count, "--truth", truth, "--seed", seed)
            for seed in range(seeds)
        ]
        firsts.append(runs[0].accuracy)
        medians.append(statistics.median(run.accuracy for run in runs))
        row(
            name,
            count,
            f"{firsts[-1]:.2f}",
            f"{medians[-1]:.2f}",
            runs[0].field("settings").partition("0.9, ")[2],
        )
    row("Mean", "", f"{statistics.mean(firsts):.2f}", f"{statistics.mean(medians):.2f}", "")


def cost_of_choice(sets: Workloads) -> None:
    mnist = sets.real("mnist_scattering.h5")
    fixed, chosen = sets.ensc("cluster", mnist, MNIST_RECIPE), sets.ensc("cluster", mnist, "-k 10")
    header("MNIST, fixed recipe, s", "Automatic, s", "Ratio")
    row(fixed.seconds, chosen.seconds, chosen.seconds / fixed.seconds)


def cluster_count(sets: Workloads) -> None:
    header("Set", "Classes", "Estimate", "Runners-up")
    for name, (truth, count) in LABELLED.items():
        counts = sets.ensc("cluster", sets.real(name), "-k auto --truth", truth).read("cluster_counts/clusters")
        row(name, count, counts[0], ", ".join(map(str, counts[1:5])))
    counts_tried = (2, 3, 5, 8, 13, 21, 34, 50)
    cases = [(count, dimension) for count in counts_tried for dimension in (2, 4, 8)]
    right = sum(
        sets.ensc("cluster", sets.union(count, dimension, 50, 80 * count, 0.2, "--seed 7"), "-k auto").read(
            "cluster_counts/clusters"
        )[0]
        == count
        for count, dimension in cases
    )
    row("Generated unions", "2 to 50", f"right in {right} of {len(cases)}", "")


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
