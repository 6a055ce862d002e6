"""What the commands share: refusals, and outputs that appear whole or not at all."""

import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


class Refusal(ValueError):
    """Bad usage or bad input."""


def mode_for(fresh: os.stat_result, output: Path, source: Path) -> int:
    """That of a new file, or of the one replaced, less the rights of those who cannot read the source."""
    mode, limit = (output.stat() if output.exists() else fresh).st_mode & 0o777, source.stat()
    others_read = limit.st_mode & stat.S_IROTH
    group_reads = limit.st_mode & stat.S_IRGRP if limit.st_gid == fresh.st_gid else others_read
    return mode & ~((0 if others_read else stat.S_IRWXO) | (0 if group_reads else stat.S_IRWXG))


def require_no_input(output: Path, sources: Iterable[Path]) -> None:
    """An input that is gone or out of reach cannot be the output."""
    for source in sources if output.exists() else ():
        if os.path.exists(source) and output.samefile(source):
            raise Refusal(f"the output {output} is the input {source}; choose another name")


def require_free(output: Path, source: Path, force: bool) -> None:
    require_no_input(output, [source])
    if output.exists() and not force:
        raise Refusal(f"{output} exists; choose another name, or replace it with --force")


@contextmanager
def replacing(output: Path, source: Path) -> Iterator[Path]:
    """An empty temporary file, which gets the output's name unless the block fails."""
    temporary = output.with_name(f".ensc-{os.getpid()}.tmp")
    try:
        with open(temporary, "x") as file:
            os.fchmod(file.fileno(), mode_for(os.fstat(file.fileno()), output, source))
        yield temporary
        temporary.replace(output)
    except OSError as error:
        raise Refusal(f"cannot write {output}: {error.strerror}") from error
    finally:
        if temporary.exists():
            temporary.unlink()


def exit_status(program: str, work: Callable[[], None]) -> int:
    try:
        work()
    except Refusal as refusal:
        print(f"{program}: error: {refusal}", file=sys.stderr)
        return 2
    return 0
