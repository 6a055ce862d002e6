"""Works out how a spreadsheet saved a table, from its first lines, and reads it."""

import codecs
import csv
import gzip
import io
import re
import statistics
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas

from ..outputs import Refusal

SAMPLE_LINES = 200
MISSING = ["", "NA", "N/A", "#N/A", "NaN", "nan"]
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?|[-+]?[iI]nf")


@dataclass
class Dialect:
    """None is worked out."""

    header: bool | None = None
    decimal: str | None = None
    encoding: str | None = None


def open_bytes(path: Path) -> Any:
    with open(path, "rb") as file:
        is_packed = file.read(2) == b"\x1f\x8b"
    return gzip.open(path) if is_packed else open(path, "rb")


def open_text(path: Path, encoding: str | None) -> IO[str]:
    with open_bytes(path) as file:
        is_wide = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    return io.TextIOWrapper(open_bytes(path), encoding or ("utf-16" if is_wide else "utf-8-sig"))


def split(lines: list[str], separator: str) -> list[list[str]]:
    """A row of cells for each line."""
    if separator == " ":
        return [line.split() for line in lines]
    return [[cell.strip() for cell in next(csv.reader([line], delimiter=separator), [])] for line in lines]


def choose_separator(lines: list[str]) -> str:
    """Commas come late, since they may be decimal ones."""
    for separator in "\t;,| ":
        widths = [len(row) for row in split(lines, separator) if any(row)]
        if widths and statistics.mode(reversed(widths)) > 1:
            return separator
    raise Refusal("it has no columns; give a table with a point in each row")


def choose_decimal(rows: list[list[str]]) -> str:
    numbers = [cell for row in rows for cell in row if NUMBER.fullmatch(cell)]
    commas = [cell for cell in numbers if "," in cell]
    if commas and all(re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", cell) for cell in commas):
        raise Refusal(f"the comma in {commas[0]} may mark decimals or thousands; give --decimal , or --decimal .")
    return "," if commas else "."


def has_header(rows: list[list[str]], is_numeric: list[bool]) -> bool:
    cells = [cell for cell, numeric in zip(rows[0], is_numeric) if numeric]
    if (
        len(rows[0]) == len(is_numeric) - 1
        or rows[0][0] == ""
        or any(cell not in MISSING and not NUMBER.fullmatch(cell) for cell in cells)
    ):
        return True
    if cells == [str(number) for number in range(len(cells))] and len(cells) > 2:
        return True

    def rises(row: list[str]) -> bool:
        values = [float(cell.replace(",", ".")) for cell in row if NUMBER.fullmatch(cell)]
        return len(values) > 4 and len(set(np.sign(np.diff(values)))) == 1 and values[0] != values[1]

    if rises(rows[0]) and not all(map(rises, rows[1:])):
        raise Refusal(
            "its first row may be a header of numbers, such as wavelengths, or a point; give --header or --no-header"
        )
    return False


def read_table(path: Path, dialect: Dialect) -> pandas.DataFrame:
    """Columns that hold mostly numbers are numeric, and the rest are strings. Unnamed columns go by their numbers."""
    with open_text(path, dialect.encoding) as file:
        lines = list(islice(file, SAMPLE_LINES))
    separator = choose_separator(lines)
    rows = split(lines, separator)
    width = statistics.mode(len(row) for row in reversed(rows) if any(row))
    # Titles and comments come before the table.
    start = next(
        (
            place
            for place, row in enumerate(rows)
            if sum(map(bool, row)) > 1 and len(row) >= width - 1 and not row[0].startswith("# ")
        ),
        0,
    )
    rows = [row for row in rows[start:] if any(row)]
    filled = [
        [row[column] for row in rows[1:] or rows if len(row) > column and row[column] not in MISSING]
        for column in range(width)
    ]
    is_numeric = [
        2 * sum(bool(re.fullmatch(r"[^A-Za-z_]*\d[^A-Za-z_]*", cell) or NUMBER.fullmatch(cell)) for cell in cells)
        >= len(cells)
        for cells in filled
    ]
    header = has_header(rows, is_numeric) if dialect.header is None else dialect.header
    decimal = dialect.decimal or choose_decimal(rows[header:])
    names = [""] * (width - len(rows[0])) + rows[0][:width] if header else [""] * width  # R leaves out the first
    is_numeric[0] = is_numeric[0] and not (header and is_point_name(names[0]))
    with open_text(path, dialect.encoding) as file:
        for _ in islice(file, start + header):
            pass
        table = pandas.read_csv(
            file,
            sep=r"\s+" if separator == " " else separator,
            header=None,
            decimal=decimal,
            thousands="," if dialect.decimal == "." else None,
            dtype={column: str for column in range(width) if not is_numeric[column]},
            na_values={column: MISSING if is_numeric[column] else [""] for column in range(width)},
            keep_default_na=False,
            skipinitialspace=True,
            float_precision="round_trip",
            low_memory=False,
        )
    table = table.dropna(how="all").dropna(how="all", axis=1).reset_index(drop=True)
    for column in table.columns:
        if column < width and is_numeric[column] and not pandas.api.types.is_numeric_dtype(table[column]):
            cells = table[column].dropna()
            wrong = cells[pandas.to_numeric(cells.str.replace(decimal, ".", regex=False), errors="coerce").isna()]
            if len(wrong) < len(cells) or wrong.str.contains("[,%$€]").any():  # else they are dates, or codes
                cell = (wrong if len(wrong) else cells[cells.str.contains(".", regex=False)]).head(1)
                raise Refusal(
                    f"column {names[column] or column} holds numbers, but also {cell.item()!r} "
                    f"in data row {cell.index[0] + 1}; mend that cell"
                )
    if header and names[0] == "" and 0 in table:
        names[0] = "name"
    return table.rename(columns=lambda column: names[column] or column if column < width else column)


def is_point_name(title: object) -> bool:
    return str(title).lower() in ("", "id", "index", "name", "sample", "barcode")
