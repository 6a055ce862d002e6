#!/usr/bin/python3
"""Redraws the pictures in docs/method.md from runs of the built programs. It takes a few minutes."""

import csv
import json
import subprocess
import tempfile
from pathlib import Path

import h5py
import numpy as np
from matplotlib.figure import Figure
from measure import Program
from peers import read_csr

ROOT = Path(__file__).resolve().parents[2]
BIN, IMAGES = ROOT / "build" / "bin", ROOT / "docs" / "images"


def oracle_regions(ensc: Program) -> Figure:
    angles = np.random.default_rng(1).uniform(0, 2 * np.pi, 100)
    atoms, target, gamma = np.c_[np.cos(angles), np.sin(angles)], np.array([np.cos(0.9), np.sin(0.9)]), 50
    with h5py.File(ensc.folder / "circle.h5", "w") as file:
        file.update(A=atoms, b=target)
    figure = Figure(figsize=(10, 3.1), layout="constrained")
    for axes, weight in zip(figure.subplots(1, 4), (1, 0.9, 0.3, 0.05)):
        run = ensc("regress", ensc.folder / "circle.h5", f"--dataset A --targets b --gamma {gamma} --lambda {weight}")
        with h5py.File(run.result) as file:
            found = read_csr(file["coefficients"]).toarray()[0]
        delta = gamma * (target - found @ atoms)
        arc = np.arctan2(*delta[::-1]) + np.arccos(min(weight / np.hypot(*delta), 1)) * np.linspace(-1, 1, 50)
        for side, name in ((1, "oracle region"), (-1, None)):
            axes.fill(side * np.r_[0, np.cos(arc)], side * np.r_[0, np.sin(arc)], color="#fbd9b5", label=name)
        axes.plot(*atoms[found == 0].T, ".", color="grey", markersize=4, label="other atoms")
        axes.plot(*atoms[found != 0].T, ".", color="#2a6fb0", label="support")
        axes.plot(*target, "kx", markersize=9, label="target")
        axes.plot(*delta, "*", color="#d9730d", markersize=10, label="oracle point")
        axes.set(title=f"lambda {weight}: {np.count_nonzero(found)} atoms", aspect="equal")
        axes.set_axis_off()
    figure.legend(*axes.get_legend_handles_labels(), loc="lower center", ncol=5, frameon=False)
    figure.get_layout_engine().set(rect=(0, 0.1, 1, 0.9))
    return figure


def trade_off(ensc: Program) -> Figure:
    data, weights, found = ensc.folder / "union.h5", (0.1, 0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 1), []
    ensc("generate --subspaces 4 --dimension 5 --features 12 --size 200 --noise 0 -o", data)
    for weight in weights:
        result = ensc("solve", data, "--alpha 10 --lambda", weight).result
        line = [str(ensc.path), "evaluate", str(result), "--input", str(data), "--truth", "labels", "--json", "--quiet"]
        found.append(json.loads(subprocess.check_output(line)))
    figure = Figure(figsize=(8, 2.8), layout="constrained")
    left, right = figure.subplots(1, 2)
    left.plot(weights, [100 * one["subspace_preserving"] for one in found], "o-")
    left.set(xlabel="lambda", ylabel="subspace-preserving points, %")
    right.plot(weights, [min(one["connectivity"]) for one in found], "o-")
    right.set(xlabel="lambda", ylabel="least connectivity of a class")
    return figure


def subsolvers() -> Figure:
    table = subprocess.check_output([BIN / "ensc_paper_benchmark"], text=True)
    print(table)
    rows = list(csv.DictReader(table.splitlines()))
    figure = Figure(figsize=(11, 3.4), layout="constrained")
    by_count, by_weight, sparsity = figure.subplots(1, 3)
    for number, name in enumerate(("feature-sign", "lars", "gpsr")):
        for orgen, style in (("1", "o-"), ("0", "x--")):
            for axes, sweep, key in (
                (by_count, "atoms", "seconds"),
                (by_weight, "lambda", "seconds"),
                (sparsity, "lambda", "nonzeros"),
            ):
                own = [row for row in rows if (row["sweep"], row["subsolver"], row["orgen"]) == (sweep, name, orgen)]
                label = f"{name}, with ORGEN" if orgen == "1" else f"{name} alone"
                axes.plot(
                    [float(row[sweep]) for row in own],
                    [float(row[key]) for row in own],
                    style,
                    color=f"C{number}",
                    label=label,
                )
                axes.set(xlabel=sweep, ylabel=key, yscale="log")
    by_count.set_xscale("log")
    sparsity.legend(fontsize=8)
    return figure


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        ensc = Program(BIN / "ensc", Path(folder))
        oracle_regions(ensc).savefig(IMAGES / "oracle-region.png")
        trade_off(ensc).savefig(IMAGES / "trade-off.png")
    subsolvers().savefig(IMAGES / "subsolvers.png")


if __name__ == "__main__":
    main()
