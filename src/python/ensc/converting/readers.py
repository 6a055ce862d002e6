"""Each reader gives the arrays to store, by path."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas
import scipy.io
import scipy.sparse

from ..outputs import Refusal
from ..stored import as_name
from .text_table import is_point_name, open_bytes

Arrays = dict[str, Any]
LABEL_TITLES = ("label", "labels", "class", "classes", "target", "cluster", "truth")


def from_table(table: pandas.DataFrame, label_columns: Sequence[str]) -> Arrays:
    """Numeric columns become /X. The index, or a column of distinct strings, names the points. The rest are labels."""
    titles = [str(title) for title in table.columns]
    if unknown := set(label_columns) - set(titles):
        raise Refusal(f"it has no column {unknown.pop()}; its first are {', '.join(titles[:12])}")
    arrays: Arrays = {}
    if not np.array_equal(table.index.to_flat_index(), np.arange(len(table))):
        arrays["names/points"] = np.array([as_name(name) for name in table.index])
    features = []
    for place, title in enumerate(titles):
        column = table.iloc[:, place]
        is_numeric = pandas.api.types.is_numeric_dtype(column)
        is_label = title in label_columns or title.lower() in LABEL_TITLES
        if is_numeric and not is_label:
            features.append(place)
            continue
        if is_numeric:
            values = column.to_numpy(float, na_value=np.nan)
        else:
            values = np.array(["" if pandas.isna(cell) else str(cell) for cell in column])
        names_points = not is_label and "names/points" not in arrays and (column.is_unique or is_point_name(title))
        path = title.replace("/", "_")
        arrays[
            "names/points" if names_points else f"column_{place}" if path in ("X", "names", ".", *arrays) else path
        ] = values
    if not features:
        raise Refusal("it has no numeric columns")
    arrays["X"] = table.iloc[:, features].to_numpy(float, na_value=np.nan)
    if (columns := list(table.columns[features])) != list(range(len(features))):
        arrays["names/features"] = np.array([as_name(title) for title in columns])
    return arrays


def read_frame(path: Path, key: str | None) -> pandas.DataFrame:
    with pandas.HDFStore(path, "r") as store:
        keys = [name for name in store.keys() if name != "/"]
        if key is None and len(keys) != 1:
            raise Refusal(f"it holds {len(keys)} pandas tables ({', '.join(keys)}); choose one with --key")
        return pandas.DataFrame(store[key or keys[0]])


def read_npz(path: Path) -> Arrays:
    with np.load(path) as archive:
        if {"format", "shape", "data"} <= set(archive):
            return {"X": scipy.sparse.load_npz(path)}
        arrays = {}
        for name in archive:
            try:
                arrays[name] = archive[name]
            except ValueError:  # it holds Python objects, and reading them could run any code
                print(f"left out {name}, which holds Python objects; save it with .astype(str)")
        return arrays


def flatten(prefix: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for name, member in value.items():
            if not name.startswith("__"):
                yield from flatten(f"{prefix}/{name}".lstrip("/"), member)
    elif scipy.sparse.issparse(value):
        yield prefix, value
    elif isinstance(value, np.ndarray):
        is_text = value.dtype == object and all(isinstance(cell, str) for cell in value.flat)
        yield prefix, value.astype(str) if is_text else value


def read_matlab(path: Path) -> Arrays:
    """Matrices keep the shape that MATLAB shows."""
    return dict(flatten("", scipy.io.loadmat(path, simplify_cells=True)))


def lists_beside(matrix: Path, *kinds: str) -> list[Path]:
    """10x's lists of those kinds that lie beside a Matrix Market file."""
    prefix = matrix.name.partition("matrix.mtx")[0]
    paths = (matrix.with_name(f"{prefix}{kind}.tsv{end}") for kind in kinds for end in ("", ".gz"))
    return [path for path in paths if path.exists()]


def read_list(path: Path, count: int) -> Any:
    """The columns of one of 10x's lists."""
    table = pandas.read_csv(path, sep="\t", header=None, dtype=str, keep_default_na=False)
    if len(table) != count:
        raise Refusal(f"{path} has {len(table)} names, where the matrix has {count}")
    return [table[column].to_numpy(str) for column in table]


def read_matrix_market(path: Path) -> tuple[Arrays, bool]:
    """Also says whether the points are known to be the rows: they are with 10x's lists of names beside the file."""
    with open_bytes(path) as file:
        matrix = scipy.io.mmread(file)
    if not (barcodes := lists_beside(path, "barcodes")):
        return {"X": matrix}, False
    arrays = {"X": matrix.T, "names/points": read_list(barcodes[0], matrix.shape[1])[0]}
    if features := lists_beside(path, "features", "genes"):
        columns = read_list(features[0], matrix.shape[0])
        arrays["names/features"] = columns[min(1, len(columns) - 1)]
        if len(columns) > 2 and lists_beside(path, "features"):  # a third column of genes.tsv is not 10x's
            arrays["names/feature_types"] = columns[2]
    return arrays, True
