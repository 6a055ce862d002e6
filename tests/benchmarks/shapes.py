"""Sparse, large and awkward data, beside an earlier version of the program if one is given."""

import h5py
import numpy as np
from measure import Program, header, row
from workloads import MNIST_RECIPE, TWELVE, WIDE, Workloads

ONE_CORE = "--points rows --threads 1"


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


def large_sparse(sets: Workloads) -> None:
    header("100,000 x 50,000, two threads", "Nonzeros", "Seconds", "Peak MB")
    path = sets.documents()
    for search in ("exact", "local"):
        options = f"--alpha 2 --search {search}"
        run = sets.ensc("solve", path, options, "--threads 2")
        row(f"`solve {options}`", run.field("coefficients").split()[2], run.seconds, run.megabytes)


def local_accuracy(sets: Workloads) -> None:
    cases = {
        name: (sets.real(f"{name}.h5"), count)
        for name, count in {"mnist_scattering": 10, "pendigits": 10, "epileptic": 5, "letter": 26}.items()
    } | {
        "Fashion-MNIST": (sets.fashion(), 10),
        "Faces under 600 lights": (sets.lit_faces(), 30),
        "Intersecting subspaces": (sets.union(5, 6, 9, 50_000, 0.02), 5),
    }
    header("Set", "Exact", "Local", "Exact, s", "Local, s")
    for name, (path, count) in cases.items():
        exact, near = (
            sets.ensc("cluster", path, "-k", count, "--truth labels --search", search) for search in ("exact", "local")
        )
        row(name, f"{exact.accuracy:.2f}", f"{near.accuracy:.2f}", exact.seconds, near.seconds)


def cliffs(sets: Workloads) -> None:
    plain, shifted = sets.union(5, 4, 30, 5000, 0.05), sets.ensc.folder / "shifted.h5"
    with h5py.File(plain) as source, h5py.File(shifted, "w") as file:
        file["X"] = source["X"][:] + 100
        random = np.random.default_rng(0)
        file["counts"] = random.poisson(random.gamma(1, 3, (353, 5)) @ random.gamma(1, 1, (5, 70)))
    cases: dict[str, tuple[object, ...]] = {
        "5,000 x 30": ("cluster", plain, "-k 5"),
        "The same, plus 100": ("cluster", shifted, "-k 5"),
    }
    for points in (6000, 12_000, 24_000, 96_000):
        cases[f"Three lines, {points:,} x 10, noise 1e-4"] = ("cluster", sets.union(3, 1, 10, points, 1e-4), "-k 3")
    for count in (100, 300, 1000):
        path = sets.union(count, 3, 50, 20 * count, 0.05)
        cases[f"{count:,} subspaces of 20 points"] = ("cluster", path, "-k", count)
        if count == 300:
            cases["The same, fixed recipe"] = ("cluster", path, "-k 300 --alpha 10 --affinity top:5 --eigenvectors 300")
    for subsolver in ("feature-sign", "gpsr"):
        options = f"--dataset counts --lambda 0.5 --alpha 357 --subsolver {subsolver}"
        cases[f"353 x 70 counts, `solve` by {subsolver}"] = ("solve", shifted, options)
    header("One core", "Seconds", "Peak MB")
    for name, line in cases.items():
        run = min((sets.ensc(*line, ONE_CORE) for _ in range(3)), key=lambda one: one.seconds)
        row(name, run.seconds, run.megabytes)
    for name, options in (
        ("smtp, 95,156 x 3", ""),
        ("The same, fixed recipe", "--lambda 1 --alpha 50 --affinity sym --eigenvectors 2"),
    ):
        run = sets.ensc("cluster", sets.real("smtp_v73.mat"), "-k 2 --points columns --threads 1", options)
        row(name, run.seconds, run.megabytes)
