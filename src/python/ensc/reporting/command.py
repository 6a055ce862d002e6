"""Writes a result of `ensc cluster`, `solve`, `predict` or `regress` as one self-contained HTML page."""

import argparse
from pathlib import Path

from ..outputs import exit_status, replacing, require_free, require_no_input
from ..result import open_result
from .page import render


def write_report(source: Path, output: Path, force: bool) -> None:
    require_free(output, source, force)
    with open_result(source) as result:
        require_no_input(output, result.inputs(source.parent))
        page = render(result)
    with replacing(output, source) as temporary:
        temporary.write_text(page, encoding="utf-8", errors="replace")
    print(f"wrote {output}")


def main() -> int:
    parser = argparse.ArgumentParser(prog="ensc-report", description=__doc__)
    parser.add_argument("result", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=Path("report.html"), help="default: %(default)s")
    parser.add_argument("--force", action="store_true", help="replace an existing output")
    args = parser.parse_args()
    return exit_status(parser.prog, lambda: write_report(args.result, args.output, args.force))
