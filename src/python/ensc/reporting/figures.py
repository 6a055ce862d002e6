"""The report's figures. Each has a bounded size, whatever the number of points."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.ticker import MaxNLocator

from ..result import Result
from ..stored import Array
from .account import UNSTABLE
from .profiles import Profiles

BLUE, ORANGE = "#2a6fb0", "#d9730d"


def colours(labels: Array) -> Array:
    palette = colormaps["tab20"](np.r_[0:20:2, 1:20:2])
    return np.asarray(palette[labels % len(palette)])


def count_along_x(axes: Axes, name: str) -> None:
    axes.set_xlabel(name)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))


def affinity(axes: Axes, result: Result) -> None:
    points = len(result.labels)
    bins = min(points, 300)
    cell = np.empty(points, dtype=np.int64)
    cell[np.argsort(np.where(result.labels < 0, points, result.labels), kind="stable")] = (
        np.arange(points) * bins // points
    )
    image = np.zeros(bins * bins)
    for rows, columns, weights in result.edges():
        image += np.bincount(cell[rows] * bins + cell[columns], weights, len(image))
    scale = PowerNorm(0.5, 0, np.quantile(image[image > 0], 0.98))
    axes.imshow(image.reshape(bins, bins), cmap="Blues", norm=scale, extent=(0, points, points, 0))
    axes.set(xlabel="points, by cluster", yticks=[])
    axes.locator_params(axis="x", nbins=4)


def levels(axes: Axes, result: Result) -> None:
    """An icicle: each cluster is a bar as wide as its share of the points, under the one that it is part of."""
    counts = result["levels/clusters"]
    table = result.file["levels/labels"][:, :: max(1, len(result.labels) // 50_000)]
    table = table[:, table[0] >= 0]
    table = table[:, np.lexsort(table[::-1])]
    own = int(np.flatnonzero(counts == len(result.sizes))[0])
    for depth, labels in enumerate(table):
        starts = np.flatnonzero(np.diff(labels, prepend=-1))
        widths = np.diff(starts, append=len(labels))
        fill = colours(table[own, starts]) if depth >= own else "#b9c0ca"
        edge = min(1.0, 30 / len(starts))
        axes.barh(depth, widths, 0.92, starts, color=fill, edgecolor="white", linewidth=edge)
        for start, width in zip(starts, widths):
            if depth == own and width > len(labels) / 30:
                axes.text(start + width / 2, depth, str(labels[start]), ha="center", va="center", fontsize=7)
    axes.set_yticks(range(len(counts)), [str(count) for count in counts])
    axes.get_yticklabels()[own].set_fontweight("bold")
    axes.set(xlim=(0, table.shape[1]), xticks=[], xlabel="points", ylabel="clusters")
    axes.invert_yaxis()


def thinned(image: Array) -> Array:
    step = 1 + max(image.shape) // 1200
    return image[::step, ::step]


def cluster_map(axes: Axes, result: Result) -> None:
    labels = thinned(result["map"])
    axes.imshow(np.where(labels[..., None] < 0, 1, colours(labels)), interpolation="nearest")


def confidence_map(axes: Axes, result: Result) -> None:
    labels = result["map"]
    values = np.where(labels < 0, np.nan, result["points/confidence"].reshape(labels.shape))
    axes.figure.colorbar(axes.imshow(thinned(values), vmin=0, vmax=1, interpolation="nearest"), ax=axes)


def spectra(axes: Axes, result: Result) -> None:
    profiles = Profiles(result)
    for cluster, colour in enumerate(colours(np.arange(profiles.clusters))):
        axes.plot(profiles.features, profiles.means[cluster], color=colour, linewidth=1, label=str(cluster))
    axes.set(xlabel="band", ylabel="mean")
    if profiles.clusters <= 12:
        axes.legend(fontsize=7, ncol=2)


def pictures(axes: Axes, result: Result) -> None:
    profiles, count = Profiles(result), 8
    shown = min(profiles.clusters, 12)
    for cluster in range(shown):
        for place, image in enumerate(profiles.pictures(cluster, count)):
            image = image.squeeze() if image.squeeze().ndim > 1 else image.reshape(1, -1)
            if image.ndim > 2:  # the shortest axis holds the colours
                image = np.moveaxis(image, int(np.argmin(image.shape)), -1)
                image = image if image.shape[2:] == (3,) else image.reshape(*image.shape[:2], -1).mean(axis=2)
            image = (image - image.min()) / max(np.ptp(image), 1e-30)
            axes.imshow(thinned(image), cmap="gray", extent=(place, place + 0.95, cluster + 0.47, cluster - 0.47))
    axes.set(xlim=(0, count), ylim=(shown - 0.5, -0.5), xticks=[], yticks=range(shown), ylabel="cluster")


def stability(axes: Axes, result: Result) -> None:
    values = result["clusters/stability"]
    axes.bar(range(len(values)), values, color=[ORANGE if value < UNSTABLE else BLUE for value in values])
    axes.set(ylabel="stability", ylim=(0, 1.02))
    count_along_x(axes, "cluster")


def confidence(axes: Axes, result: Result) -> None:
    axes.hist(result.sample("points/confidence", 50_000)[0], np.linspace(0, 1, 26), color=BLUE)
    axes.set(xlabel="confidence", ylabel="points", yticks=[])


def eigenvalues(axes: Axes, result: Result) -> None:
    values = result["spectrum" if "spectrum" in result else "eigenvalues"]
    axes.plot(np.arange(1, len(values) + 1), values, "o", color=BLUE, markersize=4)
    axes.axvline(len(result.sizes) + 0.5, color=ORANGE, linestyle="--")
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.set_ylabel("eigenvalue")
    count_along_x(axes, "rank")


def embedding(axes: Axes, result: Result) -> None:
    rows, labels = result.sample("embedding", 8000)
    lengths = np.linalg.norm(rows, axis=1)
    rows, labels = rows[lengths > 0] / lengths[lengths > 0, None], labels[lengths > 0]
    # Clusters lie near the corners of a simplex, which no plane of principal axes keeps apart. So put their centres
    # on a circle, and each point where its likeness to them pulls it.
    centres = np.zeros((len(result.sizes), rows.shape[1]))
    np.add.at(centres, labels, rows)
    centres /= np.maximum(np.linalg.norm(centres, axis=1, keepdims=True), 1e-12)
    pulls = (rows @ centres.T) ** 2
    corners = np.exp(2j * np.pi * np.arange(len(centres)) / len(centres))
    jitter = np.random.default_rng(0).normal(scale=0.012, size=(len(rows), 2)) @ [1, 1j]
    places = pulls @ corners / np.maximum(pulls.sum(axis=1), 1e-12) + jitter
    axes.scatter(places.real, places.imag, s=4, c=colours(labels), linewidths=0, alpha=0.7)
    for number, corner in enumerate(corners if len(corners) <= 40 else []):
        axes.text(1.13 * corner.real, 1.13 * corner.imag, str(number), ha="center", va="center", fontsize=8)
    axes.set(xlim=(-1.2, 1.2), ylim=(-1.2, 1.2), aspect="equal")
    axes.set_axis_off()


def sizes(axes: Axes, result: Result) -> None:
    numbers = np.arange(len(result.sizes))
    axes.bar(numbers, result.sizes, color=colours(numbers))
    axes.set_ylabel("points")
    count_along_x(axes, "cluster")
    if "subspaces" in result:
        right = axes.twinx()
        right.plot(numbers, result["subspaces/dimensions"], "k_", markersize=9, markeredgewidth=2)
        right.set(ylabel="dimension", ylim=(0, 1.3 * result["subspaces/dimensions"].max()))
        right.yaxis.set_major_locator(MaxNLocator(integer=True))


def distances(axes: Axes, result: Result) -> None:
    own, labels = result.sample("points/distance", 8000)
    other, _ = result.sample("points/next_distance", 8000)
    axes.scatter(own, other, s=4, c=colours(labels), linewidths=0, alpha=0.6)
    axes.axline((0, 0), slope=1, color="grey", linewidth=1)
    axes.set(xlabel="distance to own subspace", ylabel="distance to the nearest other")


def candidates(axes: Axes, result: Result) -> None:
    """A row for each name, in the order tried."""
    scores, names = result["candidates/score"], list(dict.fromkeys(result.candidate_names))
    rows = [names.index(name) for name in result.candidate_names]
    axes.plot(scores, rows, "o", color=BLUE, markersize=4)
    axes.plot(scores[result.chosen], rows[result.chosen], "o", color=ORANGE, markersize=11, fillstyle="none")
    axes.set_yticks(range(len(names)), names, fontsize=7 if len(names) <= 20 else 5, parse_math=False)
    axes.set_xlabel("score (the first has a head start)" if "candidates/view" in result else "score", loc="right")
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.margins(x=0.1)
    axes.grid(axis="y", linewidth=0.3)
    axes.ticklabel_format(axis="x", useOffset=False)
    axes.locator_params(axis="x", nbins=3)


def cluster_counts(axes: Axes, result: Result) -> None:
    """Evenly spaced, since the counts that were tried grow by a factor."""
    order = np.argsort(result["cluster_counts/clusters"])
    counts, scores = result["cluster_counts/clusters"][order], result["cluster_counts/score"][order]
    fill = [ORANGE if count in result.counts_as_good else BLUE for count in counts]
    axes.bar(range(len(counts)), scores, color=fill)
    step = 1 + len(counts) // 12
    shown = range(int(order.argmin()) % step, len(counts), step)  # among them the best
    axes.set_xticks(shown, [str(counts[place]) for place in shown], fontsize=8)
    axes.set(xlabel="number of clusters", ylabel="score", xlim=(-1, len(counts)))


def confusion(axes: Axes, result: Result) -> None:
    order = np.argsort(result.confusion.argmax(axis=1), kind="stable")
    counts = result.confusion[order]
    axes.imshow(
        counts / np.maximum(counts.sum(axis=1, keepdims=True), 1),
        cmap="Blues",
        norm=PowerNorm(0.5, 0, 1),
        aspect="auto",
    )
    names = result.texts("truth/names")
    shown = order if len(order) <= 40 else order[:0]
    axes.set_yticks(
        range(len(shown)), [names[row][:22] for row in shown], fontsize=8 if len(shown) <= 20 else 5, parse_math=False
    )
    axes.set_ylabel("given label")
    count_along_x(axes, "cluster")


def times(axes: Axes, result: Result) -> None:
    seconds, waiting = result["phases/seconds"], result["phases/waiting_seconds"]
    ranks = seconds.shape[1]
    shown = np.unique(np.linspace(0, ranks - 1, min(ranks, 48)).astype(int))
    start = np.zeros(len(shown))
    for name, spent, idle in zip(result.texts("phases/name"), seconds[:, shown], waiting[:, shown]):
        axes.bar(range(len(shown)), spent, bottom=start, label=f"{name} {spent.max():.2f} s")
        start += spent
        axes.bar(range(len(shown)), idle, bottom=start - idle, color="white", alpha=0.55)
    step = max(1, len(shown) // 8)
    axes.set_xticks(range(0, len(shown), step), [str(rank) for rank in shown[::step]])
    axes.set(xlabel="rank", ylabel="seconds")
    axes.legend(fontsize=8, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


class Panel(NamedTuple):
    title: str
    caption: str
    needs: tuple[str, ...]
    draw: Callable[[Axes, Result], None]


PANELS = [
    Panel("Map", "Each pixel's cluster. White ones have no data.", ("map",), cluster_map),
    Panel("Confidence map", "Dark pixels are doubtful.", ("map", "points/confidence"), confidence_map),
    Panel(
        "Mean spectra",
        "Of each cluster. Without --affine, pixels are first scaled to unit length.",
        ("map", "exemplars"),
        spectra,
    ),
    Panel(
        "Pictures",
        "The most confident points of the first clusters, as the model holds them.",
        ("@image_shape", "exemplars"),
        pictures,
    ),
    Panel(
        "Levels",
        "A tree of clusterings: each bar splits into those under it. The labels are in bold.",
        ("levels",),
        levels,
    ),
    Panel(
        "Stability",
        "How far other cuts keep each cluster. Orange ones are doubtful.",
        ("clusters/stability",),
        stability,
    ),
    Panel(
        "Confidence", "Points to the right are more likely to have the right label.", ("points/confidence",), confidence
    ),
    Panel("Affinity", "Good clusters are blocks on the diagonal, with little outside.", ("affinity",), affinity),
    Panel("Eigenvalues", "Each one near 1 is a well-separated group. The line marks k.", ("eigenvalues",), eigenvalues),
    Panel(
        "Embedding",
        "A point lies towards the clusters that it resembles in the spectral embedding.",
        ("embedding",),
        embedding,
    ),
    Panel(
        "Cluster sizes and dimensions",
        "Bars count points. Dashes give the dimension of the fitted subspace.",
        ("labels",),
        sizes,
    ),
    Panel("Distances", "Points under the line are doubtful, and those far right are outliers.", ("labels",), distances),
    Panel(
        "Candidates",
        "A dot for each cut, and a ring around the chosen one. A higher score means clusters closer to subspaces.",
        ("candidates",),
        candidates,
    ),
    Panel(
        "Number of clusters",
        "The evidence for each k. The highest bar was chosen, and orange ones are about as good.",
        ("cluster_counts",),
        cluster_counts,
    ),
    Panel(
        "Confusion matrix", "The share of each given label that falls in each cluster.", ("labels", "truth"), confusion
    ),
    Panel("Time by phase and rank", "Pale parts are waiting for other ranks.", ("phases",), times),
]
