"""Time and memory, beside other programs where there are any."""

import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import h5py
import numpy as np
from measure import ONE_THREAD, Measured, Program, header, row
from workloads import LABELLED, MNIST_RECIPE, SEVEN, WIDE, Absent, Workloads

SMALL = [f"{name}.h5" for name in ("notting_hill", "letter", "optdigits", "epileptic", "ar", "isolet")]


def peer(*arguments: object) -> list[float]:
    # OPENBLAS_CORETYPE would hold the peers to slower kernels.
    env = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")} | ONE_THREAD
    line = [sys.executable, str(Path(__file__).with_name("peers.py")), *map(str, arguments)]
    return [
        float(word)
        for word in subprocess.run(line, env=env, check=True, stdout=subprocess.PIPE, text=True).stdout.split()
    ]


def phase_times(run: Measured) -> str:
    return ", ".join(f"{name} {seconds.max():.2f}" for name, seconds in run.phases().items())


def solve(sets: Workloads, toolbox: Path | None, released: Program | None) -> None:
    def mnist() -> Path:
        return sets.real("mnist_scattering.h5")

    cases: list[tuple[str, Callable[[], Path], str]] = [
        ("MNIST scattering", mnist, "--alpha 200"),
        ("MNIST without VNNI", mnist, "--alpha 200"),
        ("MNIST", mnist, "--method omp"),
        ("Fashion-MNIST pixels", sets.fashion, "--alpha 50"),
        ("100,000 x 128, noisy", lambda: sets.union(20, 10, 128, 100_000, 0.2), "--alpha 20"),
        ("100,000 x 9", lambda: sets.union(5, 6, 9, 100_000, 0), "--lambda 1 --alpha 500"),
    ]
    cases += [(name, partial(sets.real, name), "--alpha 50") for name in list(SEVEN)[1:]]
    cases += [(name, partial(sets.real, name), "--alpha 50") for name in SMALL]
    cases += [(name, partial(sets.real, name), "--alpha 10") for name in ("tdt2.h5", "bladder.h5")]
    cases.append(("MNIST", mnist, "--alpha 200 --search local"))
    cases.append(("salinas_a.h5 without copies", partial(sets.distinct, "salinas_a.h5"), "--alpha 50"))
    start_up = min(sets.ensc("generate --size 1").seconds for _ in range(5))
    header(
        "Workload",
        "Options",
        "Nonzeros",
        "Seconds",
        "Earlier version",
        "Peak MB",
        "ms per point",
        "Toolbox",
        "It is exact on",
        "Ratio",
        "Phases, s",
    )
    for name, make, options in cases:
        try:
            path = make()
        except Absent as absent:
            row(name, f"skipped: {absent}")
            continue
        env = {"DNNL_MAX_CPU_ISA": "AVX2"} if "VNNI" in name else {}
        small = name.split()[0] in LABELLED
        line = ("solve", path, options, "--points rows --threads 1")
        repeats = range(3 if small else 1)
        is_compared = "VNNI" not in name and "--method" not in options and "local" not in options and name not in WIDE
        before = min(released(*line).seconds for _ in repeats) if released and is_compared else ""
        run = min((sets.ensc(*line, env=env) for _ in repeats), key=lambda one: one.seconds)
        points = len(run.read("points/gamma"))
        ours = 1000 * (run.seconds - (start_up if small else 0)) / points
        theirs, exact = peer("toolbox", path, "--toolbox", toolbox, *options.split()) if toolbox else [np.nan] * 2
        row(
            name,
            f"`{options}`",
            int(run.read("coefficients/indptr")[-1]) / points,
            run.seconds,
            before,
            run.megabytes,
            ours,
            theirs,
            "" if np.isnan(exact) else f"{exact:.0%}",
            f"{theirs / ours:.3g}x",
            phase_times(run),
        )


def parallel(sets: Workloads) -> None:
    line = ("solve", sets.real("mnist_scattering.h5"), "--alpha 200")
    header("MNIST solve", "Seconds", "Speed")
    one = sets.ensc(*line, "--threads 1", ranks=1)
    row("1 rank, 1 thread", one.seconds, "1x")
    saving = f"--threads 1 --checkpoint {sets.ensc.folder / 'saved'}"
    for name, options, ranks in (
        ("2 ranks", "--threads 1", 2),
        ("2 threads", "--threads 2", 0),
        ("2 ranks, with a checkpoint", saving, 2),
    ):
        seconds = sets.ensc(*line, options, ranks=ranks).seconds
        row(name, seconds, f"{one.seconds / seconds:.2f}x")


def memory(sets: Workloads) -> None:
    header("Ranks", "Peak MB of the MNIST job, shared pages counted once")
    for ranks in (1, 2, 4):
        row(
            ranks,
            sets.ensc(
                "cluster", sets.real("mnist_scattering.h5"), MNIST_RECIPE, "--threads 1", ranks=ranks, watch_memory=True
            ).megabytes,
        )


def growth(sets: Workloads) -> None:
    header("Points at D = 9", "Seconds", "Peak MB", "Accuracy", "Phases, s")
    for points in (100_000, 1_000_000):
        run = sets.ensc(
            "cluster",
            sets.union(5, 6, 9, points, 0),
            "-k 5 --lambda 1 --alpha 500 --affinity sym --eigenvectors 5 --truth labels",
        )
        row(f"{points:,}", run.seconds, run.megabytes, run.accuracy, phase_times(run))


def after_solve(sets: Workloads) -> None:
    cases = {
        "100,000 x 128": (sets.union(20, 10, 128, 100_000, 0.2), "-k 20 --alpha 20 --affinity top:5 --eigenvectors 20"),
        "100,000 x 9": (sets.union(5, 6, 9, 100_000, 0), "-k 5 --lambda 1 --alpha 500 --affinity sym --eigenvectors 5"),
        "MNIST": (sets.real("mnist_scattering.h5"), MNIST_RECIPE),
    }
    header(
        "After the solve, one core",
        "ensc, s",
        "eigsh and KMeans, s",
        "Ratio",
        "With subspaces and levels",
        "ARI between them",
        "Phases, s",
    )
    for name, (path, options) in cases.items():
        run = sets.ensc("cluster", path, options, "--threads 1")
        ours = float(run.field("time").split()[-2]) + sum(
            seconds[0]
            for phase, seconds in run.phases().items()
            if phase not in ("load", "prepare", "solve", "subspaces", "communities")
        )
        theirs, agreement = peer("spectral", run.result)
        whole = ours + run.phases()["subspaces"][0] + run.phases()["communities"][0]
        row(name, ours, theirs, ours / theirs, whole / theirs, f"{agreement:.4f}", phase_times(run))


def regression(sets: Workloads) -> None:
    vectors = np.random.default_rng(0).normal(size=(101_000, 100))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    path = sets.ensc.folder / "regress.h5"
    with h5py.File(path, "w") as file:
        file.update(A=vectors[1000:], B=vectors[:1000], b=vectors[0])
    theirs, violation = peer("elastic-net", path, "--gamma", 20)
    header("100,000 atoms in R^100", "ensc, s", "Violation", "ElasticNet, s", "Violation", "Ratio")
    for name, dataset, count in (("1,000 targets", "B", 1000), ("1 target", "b", 1)):
        run = sets.ensc("regress", path, "--points rows --dataset A --targets", dataset, "--gamma 20 --threads 1")
        row(
            name,
            run.seconds,
            run.field("worst violation"),
            count * theirs,
            violation,
            f"{count * theirs / run.seconds:,.0f}x",
        )


def sweep(sets: Workloads) -> None:
    alphas = (3, 30, 200, 1000)
    header("D, N", "lambda", *(f"alpha {alpha}" for alpha in alphas))
    for features, dimension, points in ((3, 2, 8000), (30, 4, 8000), (300, 6, 4000), (10_000, 10, 600)):
        for weight in (0.1, 0.9, 1):
            cells = []
            for alpha in alphas:
                run = sets.ensc(
                    "solve",
                    sets.union(4, dimension, features, points, 0.1, "--seed 3"),
                    "--threads 1 --lambda",
                    weight,
                    "--alpha",
                    alpha,
                )
                seconds, nonzeros = run.phases()["solve"][0], run.read("coefficients/indptr")[-1]
                cells.append(f"{1e6 * seconds / points:,.0f} ({nonzeros / points:.0f})")
            row(f"{features:,}, {points:,}", weight, *cells)
    header("k, on 20,000 x 60", "Solve, s", "After it, s", "Accuracy")
    for count in (2, 20, 200):
        run = sets.ensc(
            "cluster",
            sets.union(count, 5, 60, 20_000, 0.3),
            f"-k {count} --eigenvectors {count} --alpha 10 --affinity top:5 --truth labels --threads 1",
        )
        row(count, run.phases()["solve"][0], run.seconds - run.phases()["solve"][0], run.accuracy)


def dry_run(sets: Workloads) -> None:
    header("Workload", "Estimated s", "Measured s", "Estimated MB", "Measured MB")
    for name, line in {
        "100,000 x 9": ("solve", sets.union(5, 6, 9, 100_000, 0), "--lambda 1 --alpha 500"),
        "100,000 x 128": ("solve", sets.union(20, 10, 128, 100_000, 0.2), "--alpha 20"),
        "Yale B, automatic": ("cluster", sets.real("yaleb.h5"), "-k 38"),
        "MNIST": ("cluster", sets.real("mnist_scattering.h5"), MNIST_RECIPE),
    }.items():
        guess, run = sets.ensc(*line, "--dry-run"), sets.ensc(*line)
        row(
            name,
            guess.field("estimated time").split()[0],
            run.seconds,
            guess.field("memory per node").split()[1],
            run.megabytes,
        )


def traffic(sets: Workloads) -> None:
    shown = ("solve", "affinity", "eigenvectors", "kmeans", "collect")
    header("Ranks", *(f"{name}: messages, MB" for name in shown))
    for ranks in (1, 2, 4, 8, 16):
        run = sets.ensc(
            "cluster",
            sets.union(20, 10, 128, 50_000, 0.2),
            "-k 20 --alpha 20 --affinity top:5 --eigenvectors 20 --threads 1",
            ranks=ranks,
        )
        messages, sent = run.phases("messages"), run.phases("bytes")
        row(ranks, *(f"{messages[name].max():,.0f}, {sent[name].max() / 1e6:.1f}" for name in shown))


def python(sets: Workloads) -> None:
    """The package must be importable. Each time is the least of a few."""
    header("Automatic, one core", "Command, s", "Reading and `fit`, s", "Ratio", "Same labels")
    for name, (path, count, repeats) in {
        "ORL": (sets.real("orl.h5"), 40, 5),
        "Yale B": (sets.real("yaleb.h5"), 38, 3),
        "100,000 x 9": (sets.union(5, 6, 9, 100_000, 0), 5, 3),
        "40,000 x 128": (sets.union(20, 10, 128, 40_000, 0.2), 20, 3),
    }.items():
        command, fitted, same = [], [], 0.0
        for _ in range(repeats):
            run = sets.ensc("cluster", path, "-k", count, "--points rows --threads 1")
            seconds, same = peer("package", path, "--result", run.result)
            command.append(run.seconds)
            fitted.append(seconds)
        row(name, min(command), min(fitted), min(fitted) / min(command), f"{same:.0%}")
