"""Sparse, large and awkward data, beside an earlier version of the program if one is given."""

from pathlib import Path

import h5py
import numpy as np
from measure import Program, header, row
from workloads import MNIST_RECIPE, TWELVE, Workloads

ONE_CORE = "--points rows --threads 1"
WIDE = {"worm.h5": 10, "bladder.h5": 16, "tdt2.h5": 30}


def sparse(sets: Workloads, released: Program | None) -> None:
    header("One core", "Seconds", "Peak MB", "Earlier version, by --dry-run", "Ratio")
    for name, count in WIDE.items():
        for job in ("solve --alpha 10", f"cluster -k {count}"):
            command, options = job.split(" ", 1)
            line = (command, sets.real(name), options, ONE_CORE)
            run = sets.ensc(*line)
            before = float(released(*line, "--dry-run").field("estimated time").split()[0]) if released else np.nan
            row(
                f"{name.partition('.')[0]}, `{job}`", run.seconds, run.megabytes, before, f"{before / run.seconds:.0f}x"
            )


def cost_of_choice(sets: Workloads, released: Program | None) -> None:
    earlier = released or sets.ensc
    mnist = sets.real("mnist_scattering.h5")
    header("One core", "Seconds", "Earlier version", "Ratio")
    ours, theirs = sets.ensc("cluster", mnist, "-k 10", ONE_CORE), earlier("cluster", mnist, MNIST_RECIPE, ONE_CORE)
    row("Automatic MNIST, against the fixed recipe", ours.seconds, theirs.seconds, ours.seconds / theirs.seconds)
    now, before = (
        sum(program("cluster", sets.real(name), "-k", count, ONE_CORE).seconds for name, (_, count) in TWELVE.items())
        for program in (sets.ensc, earlier)
    )
    row("Automatic, the twelve sets in all", now, before, now / before)


def local(sets: Workloads) -> None:
    header("Automatic, `--search local`, one core", "Seconds", "Peak MB", "Accuracy")
    for points in (100_000, 1_000_000):
        run = sets.ensc(
            "cluster", sets.union(20, 10, 128, points, 0.2), "-k 20 --search local --truth labels", ONE_CORE
        )
        row(f"{points:,} x 128", run.seconds, run.megabytes, run.accuracy)


def local_accuracy(sets: Workloads) -> None:
    header("Set", "Exact", "Local", "Worst sampled violation")
    for name, count in {"mnist_scattering": 10, "pendigits": 10, "epileptic": 5, "letter": 26}.items():
        exact, near = (
            sets.ensc("cluster", sets.real(f"{name}.h5"), "-k", count, "--truth labels --search", search)
            for search in ("exact", "local")
        )
        row(name, f"{exact.accuracy:.1f}", f"{near.accuracy:.1f}", near.field("worst violation").split()[0])


def cliffs(sets: Workloads) -> None:
    plain, shifted = sets.union(5, 4, 30, 5000, 0.05), sets.ensc.folder / "shifted.h5"
    with h5py.File(plain) as source, h5py.File(shifted, "w") as file:
        file["X"] = source["X"][:] + 100
    cases: dict[str, tuple[Path, int]] = {"5,000 x 30": (plain, 5), "The same, plus 100": (shifted, 5)}
    for points in (6000, 12_000):
        cases[f"Three lines, {points:,} x 10, noise 1e-4"] = (sets.union(3, 1, 10, points, 1e-4), 3)
    for count in (100, 300, 1000):
        cases[f"{count:,} subspaces of 20 points"] = (sets.union(count, 3, 50, 20 * count, 0.05), count)
    header("Automatic, one core", "Seconds", "Peak MB")
    for name, (path, count) in cases.items():
        run = sets.ensc("cluster", path, "-k", count, ONE_CORE)
        row(name, run.seconds, run.megabytes)
