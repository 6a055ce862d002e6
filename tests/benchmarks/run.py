#!/usr/bin/python3
"""Runs the benchmarks, and prints Markdown tables. Compare figures only within one run, on a quiet machine."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import accuracy
import shapes
import speed
from measure import Program
from workloads import Absent, Workloads

ROOT = Path(__file__).resolve().parents[2]


def main() -> None:
    sections: dict[str, Callable[[Workloads], None]] = {
        "solve": lambda sets: speed.solve(sets, args.toolbox, released),
        "parallel": speed.parallel,
        "memory": speed.memory,
        "growth": speed.growth,
        "after-solve": speed.after_solve,
        "regression": speed.regression,
        "sweep": speed.sweep,
        "dry-run": speed.dry_run,
        "traffic": speed.traffic,
        "automatic": lambda sets: accuracy.automatic(sets, args.orders),
        "rules": accuracy.rules,
        "counts": accuracy.counts,
        "cost-of-choice": lambda sets: shapes.cost_of_choice(sets, released),
        "sparse": lambda sets: shapes.sparse(sets, released),
        "large-sparse": shapes.large_sparse,
        "local": shapes.local,
        "local-accuracy": shapes.local_accuracy,
        "cliffs": shapes.cliffs,
        "python": speed.python,
        "cluster-count": accuracy.cluster_count,
        "motions": accuracy.motions,
        "prediction": accuracy.prediction,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of: {', '.join(sections)} (default: all)")
    parser.add_argument("--toolbox", type=Path, help="a checkout of the authors' toolbox, with SPAMS importable")
    parser.add_argument(
        "--data", type=Path, default=ROOT.parent / "shared" / "data", help="the folder of real data sets"
    )
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "bin" / "ensc")
    parser.add_argument("--released", type=Path, help="an earlier version's program, to time side by side")
    parser.add_argument("--orders", type=int, default=3, help="of the rows, for the accuracy")
    args = parser.parse_args()
    if unknown := set(args.sections) - set(sections):
        parser.error(f"no such section: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as folder:
        sets = Workloads(Program(args.program, Path(folder)), args.data)
        released = Program(args.released, Path(folder)) if args.released else None
        for name in args.sections or sections:
            try:
                sections[name](sets)
            except Absent as absent:
                print(f"\n{name}: skipped, because {absent}", file=sys.stderr)


if __name__ == "__main__":
    main()
