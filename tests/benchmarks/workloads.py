"""The benchmark's data sets. Generated and converted ones are made when first needed."""

import gzip
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from measure import Program
from numpy.typing import NDArray
from scipy import sparse


FASHION = Path("/usr/share/datasets/fashion-mnist")
MNIST_RECIPE = "-k 10 --alpha 200 --affinity top:5 --eigenvectors 11"
# Their labels, and number of classes.
SEVEN = {
    "mnist_scattering.h5": ("labels", 10),
    "yaleb.h5": ("labels", 38),
    "orl.h5": ("labels", 40),
    "coil20.h5": ("labels", 20),
    "pendigits.h5": ("labels", 10),
    "salinas_a.h5": ("labels", 6),
    "pbmc.h5ad": ("obs/bulk_labels", 10),
}
TWELVE = {
    f"{name}.h5": ("labels", count)
    for name, count in {
        "alphadigits": 36,
        "ar": 100,
        "cub_text": 10,
        "epileptic": 5,
        "har": 6,
        "indian_pines": 4,
        "isolet": 26,
        "letter": 26,
        "notting_hill": 5,
        "office": 10,
        "optdigits": 10,
        "umist": 20,
    }.items()
}
LABELLED = SEVEN | TWELVE
KINDS = {
    "cells": "sc_pbmc4k sc_baron_mouse sc_starmap pbmc worm bladder",
    "embeddings": "imagenet50_moco trash_resnet ami_xvectors pascal_sentences cancer_word2vec toxins_prott5 "
    "cub_text office",
    "faces": "yaleb orl ar notting_hill umist",
    "images": "kannada_digits semeion coil20 alphadigits optdigits",
    "signals": "samson jasper_ridge ucr_faces ucr_uwave salinas_a epileptic indian_pines isolet",
    "tables": "satimage dry_bean anuran_calls leaves100 pendigits har letter",
    "words": "bbc classic4 tr41 cora tdt2",
}
KIND_OF = {name: kind for kind, names in KINDS.items() for name in names.split()}
# Sparse sets, and their numbers of classes.
WIDE = {"worm.h5": 10, "bladder.h5": 16, "tdt2.h5": 30}


class Absent(Exception):
    """A data set that this machine lacks."""


class Workloads:
    def __init__(self, ensc: Program, data: Path) -> None:
        self.ensc, self.data = ensc, data

    def real(self, name: str) -> Path:
        if not (self.data / name).exists():
            raise Absent(f"{self.data / name} is absent")
        return self.data / name

    def shuffled(self, name: str, order: int, most: int | None = None, group: str = "/") -> tuple[Path, NDArray[Any]]:
        """Up to `most` rows of a real set in a seeded order, and their places in it. Classes count from 0."""
        path = self.ensc.folder / f"{name}-{order}-{most}-{group.strip('/')}.h5"
        with h5py.File(self.real(name + (".h5ad" if name == "pbmc" else ".h5"))) as file, h5py.File(path, "w") as out:
            classes = file[group]["obs/bulk_labels/codes" if name == "pbmc" else "labels"][:]
            rows = np.random.default_rng(order).permutation(len(classes))[:most]
            out["labels"] = np.unique(classes[rows], return_inverse=True)[1]
            points = file[group]["X"]
            if isinstance(points, h5py.Dataset):
                out["X"] = points[:][rows]
            else:
                parts = points["data"][:], points["indices"][:], points["indptr"][:]
                kept = sparse.csr_matrix(parts, shape=points.attrs["shape"])[rows]
                out.create_group("X").update(data=kept.data, indices=kept.indices, indptr=kept.indptr)
                out["X"].attrs.update({"encoding-type": "csr_matrix", "shape": kept.shape})
        return path, rows

    def distinct(self, name: str) -> Path:
        """A real set with each repeated row kept once."""
        path = self.ensc.folder / f"distinct_{name}"
        with h5py.File(self.real(name)) as whole, h5py.File(path, "w") as part:
            rows = whole["X"][:]
            part["X"] = rows[np.sort(np.unique(rows, axis=0, return_index=True)[1])]
        return path

    def union(self, subspaces: int, dimension: int, features: int, points: int, noise: float, more: str = "") -> Path:
        options = f"--subspaces {subspaces} --dimension {dimension} --features {features} --size {points // subspaces}"
        path = self.ensc.folder / f"{options} {noise} {more}.h5".replace("-", "").replace(" ", "_")
        if not path.exists():
            self.ensc("generate", options, "--noise", noise, more, "-o", path)
        return path

    def fashion(self) -> Path:
        if not FASHION.exists():
            raise Absent("Debian's dataset-fashion-mnist is not installed")
        path = self.ensc.folder / "fashion.h5"
        # A little at a time: a child's peak memory is never reported below its parent's.
        with h5py.File(path, "w") as file:
            images = file.create_dataset("X", (70_000, 784), np.uint8)
            file["labels"] = np.concatenate(
                [
                    np.frombuffer(
                        gzip.decompress((FASHION / f"{part}-labels-idx1-ubyte.gz").read_bytes())[8:], np.uint8
                    )
                    for part in ("train", "t10k")
                ]
            )
            for part, rows in (("train", range(0, 60_000, 1000)), ("t10k", range(60_000, 70_000, 1000))):
                with gzip.open(FASHION / f"{part}-images-idx3-ubyte.gz") as packed:
                    packed.read(16)
                    for first in rows:
                        images[first : first + 1000] = np.frombuffer(packed.read(784_000), np.uint8).reshape(-1, 784)
        return path

    def lit_faces(self) -> Path:
        """30 similar bumpy, matte surfaces, each under the same 600 lights. Near images mostly share a light."""
        random = np.random.default_rng(0)
        slopes = random.normal(size=(400, 2)) + 0.2 * random.normal(size=(30, 400, 2))
        normals = np.dstack([slopes, np.ones((30, 400))])
        normals /= np.linalg.norm(normals, axis=2, keepdims=True)
        lights = np.column_stack([random.normal(size=(600, 2)), np.ones(600)])
        images = np.maximum(np.einsum("fpk,lk->flp", normals, lights), 0).reshape(-1, 400)
        path = self.ensc.folder / "lit_faces.h5"
        with h5py.File(path, "w") as file:
            file["X"] = np.round(50 * images + random.normal(size=images.shape)).clip(0, 255).astype(np.uint8)
            file["labels"] = np.arange(18_000) // 600
        return path

    def documents(self) -> Path:
        """100,000 x 50,000 with 100 nonzeros a row. Half of each row comes from the 2,500 words of its topic."""
        random = np.random.default_rng(0)
        topics = np.arange(100_000) % 20
        path = self.ensc.folder / "documents.h5"
        with h5py.File(path, "w") as file:
            file["labels"] = topics
            matrix = file.create_group("X")
            matrix.attrs.update({"encoding-type": "csr_matrix", "shape": (100_000, 50_000)})
            matrix["indptr"] = 100 * np.arange(100_001)
            indices = matrix.create_dataset("indices", 10_000_000, np.int32)
            matrix["data"] = random.integers(1, 4, 10_000_000, np.uint8)
            for first in range(0, 100_000, 1000):
                # Each word is drawn from a range of its own, so that none repeats.
                own = 2500 * topics[first : first + 1000, None] + 50 * np.arange(50)
                even = own + 2 * random.integers(0, 25, own.shape)
                odd = 1000 * np.arange(50) + 2 * random.integers(0, 500, own.shape) + 1
                indices[100 * first : 100 * (first + 1000)] = np.sort(np.hstack([even, odd])).ravel()
        return path

    def labelled(self, name: str) -> tuple[NDArray[Any], NDArray[Any]]:
        with h5py.File(self.real(name)) as file:
            truth = file[LABELLED[name][0]]
            return file["X"][:], (truth["codes"] if isinstance(truth, h5py.Group) else truth)[:].ravel()

    def split(self, name: str) -> tuple[Path, Path]:
        """Four fifths of a real set, and the rest: every fifth point of each class, in random order."""
        points, classes = self.labelled(name)
        order = np.lexsort((np.random.default_rng(0).random(len(classes)), classes))
        held_out = np.isin(np.arange(len(classes)), order[::5])
        paths = self.ensc.folder / "fitted.h5", self.ensc.folder / "held_out.h5"
        for path, rows in zip(paths, (~held_out, held_out)):
            with h5py.File(path, "w") as part:
                part.update(X=points[rows], labels=classes[rows])
        return paths
