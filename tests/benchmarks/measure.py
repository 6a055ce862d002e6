"""Runs the program, and reports its time, phases and memory."""

import os
import subprocess
import tempfile
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
from numpy.typing import NDArray

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
AS_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}


@dataclass
class Measured:
    seconds: float
    megabytes: float
    printed: str
    result: Path

    def read(self, path: str) -> NDArray[Any]:
        with h5py.File(self.result) as file:
            values: NDArray[Any] = file[path][()]
        return values

    def phases(self, quantity: str = "seconds") -> dict[str, NDArray[Any]]:
        return {name.decode(): row for name, row in zip(self.read("phases/name"), self.read(f"phases/{quantity}"))}

    def field(self, name: str) -> str:
        return next(line[len(name) :].strip() for line in self.printed.splitlines() if line.startswith(name))

    @property
    def accuracy(self) -> float:
        return float(self.field("accuracy").rstrip("%"))


def shared_once_megabytes(launcher: int) -> float:
    """The proportional set sizes of a launcher's ranks, added up."""
    total = 0
    try:
        for pid in Path(f"/proc/{launcher}/task/{launcher}/children").read_text().split():
            total += int(Path(f"/proc/{pid}/smaps_rollup").read_text().partition("Pss:")[2].split()[0])
    except (OSError, IndexError):  # a rank has just ended
        pass
    return total * 1024 / 1e6


class Program:
    def __init__(self, path: Path, folder: Path) -> None:
        self.path, self.folder = path, folder

    def __call__(
        self, *arguments: object, ranks: int = 0, watch_memory: bool = False, env: Mapping[str, str] = {}
    ) -> Measured:
        """With `ranks`, under mpirun. Watching memory takes time from the ranks, so then the seconds mean little."""
        words = [
            word
            for argument in arguments
            for word in (argument.split() if isinstance(argument, str) else [str(argument)])
        ]
        result = Path(words[words.index("-o") + 1]) if "-o" in words else self.folder / "result.h5"
        launch = ["mpirun", "--oversubscribe", "-np", str(ranks)] if ranks else []
        line = [*launch, str(self.path), *words, "--force", *([] if "-o" in words else ["-o", str(result)])]
        with tempfile.TemporaryFile("w+") as output:
            start, peak = time.perf_counter(), 0.0
            process = subprocess.Popen(line, stdout=output, stderr=output, env={**os.environ, **AS_ROOT, **env})
            while (ended := os.wait4(process.pid, os.WNOHANG if watch_memory else 0))[0] == 0:
                peak = max(peak, shared_once_megabytes(process.pid))
                time.sleep(0.01)
            seconds = time.perf_counter() - start
            output.seek(0)
            printed = output.read()
        if ended[1] != 0:
            raise RuntimeError(f"{' '.join(line)} failed:\n{printed}")
        return Measured(seconds, peak or ended[2].ru_maxrss * 1024 / 1e6, printed, result)


def row(*cells: object) -> None:
    texts = (
        f"{cell:.3g}"
        if isinstance(cell, float) and cell < 1000
        else f"{cell:,.0f}"
        if isinstance(cell, float)
        else str(cell)
        for cell in cells
    )
    print("| " + " | ".join(texts) + " |", flush=True)


def header(*titles: object) -> None:
    print()
    row(*titles)
    print("|" + "---|" * len(titles))
