"""Writes a result of `ensc cluster`, `solve`, `predict` or `regress` as one self-contained HTML page."""

import argparse
import os
import stat
import sys
from pathlib import Path

from .page import render
from .result import Refusal, open_result


def mode_for(fresh: os.stat_result, output: Path, source: Path) -> int:
    """That of a new file, or of the one replaced, less the rights of those who cannot read the source."""
    mode, limit = (output.stat() if output.exists() else fresh).st_mode & 0o777, source.stat()
    others_read = limit.st_mode & stat.S_IROTH
    group_reads = limit.st_mode & stat.S_IRGRP if limit.st_gid == fresh.st_gid else others_read
    return mode & ~((0 if others_read else stat.S_IRWXO) | (0 if group_reads else stat.S_IRWXG))


def write_report(source: Path, output: Path, force: bool) -> None:
    if output.exists() and source.exists() and output.samefile(source):
        raise Refusal(f"the output {output} is the input; choose another name")
    if output.exists() and not force:
        raise Refusal(f"{output} exists; choose another name, or replace it with --force")
    with open_result(source) as result:
        data = Path(result.settings["input"])
        if output.exists() and data.exists() and output.samefile(data):
            raise Refusal(f"the output {output} is the input of the result; choose another name")
        page = render(result)
    temporary = output.with_name(f".ensc-report-{os.getpid()}.tmp")
    try:
        with open(temporary, "x", encoding="utf-8", errors="replace") as file:
            os.fchmod(file.fileno(), mode_for(os.fstat(file.fileno()), output, source))
            file.write(page)
        temporary.replace(output)
    except OSError as error:
        temporary.unlink(missing_ok=True)
        raise Refusal(f"cannot write {output}: {error.strerror}") from error


def main() -> int:
    parser = argparse.ArgumentParser(prog="ensc-report", description=__doc__)
    parser.add_argument("result", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=Path("report.html"), help="default: %(default)s")
    parser.add_argument("--force", action="store_true", help="replace an existing output")
    args = parser.parse_args()
    try:
        write_report(args.result, args.output, args.force)
    except Refusal as refusal:
        print(f"ensc-report: error: {refusal}", file=sys.stderr)
        return 2
    print(f"wrote {args.output}")
    return 0


sys.exit(main())
