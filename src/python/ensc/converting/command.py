"""Converts .npz, older .mat, CSV or TSV, Matrix Market or a pandas table to an HDF5 file that ensc reads."""

import argparse
import zipfile
from pathlib import Path

import h5py
import numpy as np
import scipy.io
import scipy.sparse

from ..outputs import Refusal, exit_status, replacing, require_free, require_no_input
from .readers import Arrays, from_table, lists_beside, read_frame, read_matlab, read_matrix_market, read_npz
from .text_table import Dialect, open_bytes, read_table


def read(args: argparse.Namespace) -> tuple[Arrays, bool]:
    """The arrays, and whether the points are known to be the rows of X."""
    with open_bytes(args.input) as file:
        head = file.read(16)
    if head.startswith(b"PK"):
        if "[Content_Types].xml" in zipfile.ZipFile(args.input).namelist():
            raise Refusal("it is a workbook; save the sheet as CSV")
        return read_npz(args.input), False
    if head.startswith((b"MATLAB 7.3", b"\x93NUMPY")):
        raise Refusal("ensc reads it as it is")
    if head.startswith(b"MATLAB") or args.input.suffix == ".mat":
        return read_matlab(args.input), False
    if head.startswith(b"%%MatrixMarket"):
        require_no_input(args.output, lists_beside(args.input, "barcodes", "features", "genes"))
        return read_matrix_market(args.input)
    is_frame = head.startswith(b"\x89HDF")
    table = (
        read_frame(args.input, args.key)
        if is_frame
        else read_table(args.input, Dialect(args.header, args.decimal, args.encoding))
    )
    arrays = from_table(table, args.label_column)
    if not args.transpose:
        return arrays, True
    turned = {"X": "X", "names/points": "names/features", "names/features": "names/points"}
    return {turned[path]: values.T for path, values in arrays.items() if path in turned}, True


def store(file: h5py.File, path: str, values: object) -> str:
    """Returns a line about it."""
    if isinstance(values, np.ndarray):
        if values.dtype.kind not in "biufSU":
            return f"left out {path}, which holds neither real numbers nor strings"
        file[path] = np.char.encode(values, "utf-8") if values.dtype.kind == "U" else values
        return f"/{path}: {' x '.join(map(str, values.shape))}"
    rows = scipy.sparse.csr_matrix(values)
    file.create_group(path).update(data=rows.data, indices=rows.indices, indptr=rows.indptr)
    file[path].attrs.update({"encoding-type": "csr_matrix", "shape": rows.shape})
    return f"/{path}: {rows.shape[0]} x {rows.shape[1]}, sparse"


def convert(args: argparse.Namespace) -> None:
    require_free(args.output, args.input, args.force)
    try:
        arrays, by_rows = read(args)
    except UnicodeError as error:
        raise Refusal(f"{args.input} is not UTF-8 text; name its encoding, such as --encoding cp1252") from error
    except (
        OSError,
        ValueError,
        LookupError,
        EOFError,
        ImportError,
        zipfile.BadZipFile,
        scipy.io.matlab.MatReadError,
    ) as error:
        raise Refusal(f"cannot convert {args.input}: {str(error).strip()}") from error
    with replacing(args.output, args.input) as temporary, h5py.File(temporary, "w") as file:
        lines = [store(file, path, values) for path, values in arrays.items()]
        if by_rows:
            file["X"].attrs["ensc_points"] = "rows"
    print(f"wrote {args.output}", *lines, sep="\n  ")


def main() -> int:
    parser = argparse.ArgumentParser(prog="ensc-convert", description=__doc__)
    parser.add_argument("input", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--force", action="store_true", help="replace an existing output")
    tables = parser.add_argument_group("tables")
    tables.add_argument(
        "--label-column",
        action="append",
        default=[],
        metavar="NAME",
        help="a numeric column that holds labels, not a feature",
    )
    tables.add_argument("--transpose", action="store_true", help="the points are the columns")
    tables.add_argument(
        "--header", action=argparse.BooleanOptionalAction, help="whether the first row names the columns"
    )
    tables.add_argument("--decimal", choices=".,", help="the decimal mark")
    tables.add_argument("--encoding", help="of a text that is neither UTF-8 nor UTF-16")
    tables.add_argument("--key", help="which table of a pandas file")
    args = parser.parse_args()
    return exit_status(parser.prog, lambda: convert(args))
