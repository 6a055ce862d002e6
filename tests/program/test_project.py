"""The installed product, and the direction of the source's dependencies."""

import os
import re
import shutil
import sys
from collections import defaultdict
from pathlib import Path

import pytest
from harness import BUILD, ROOT, ensc, planes, read, run, save


def test_modules_include_just_those_that_the_architecture_names():
    rows = re.findall(r"^\| `([\w/]+)` \|[^|]*\|([^|]*)\|", (ROOT / "docs" / "architecture.md").read_text(), re.M)
    named = {}
    for module, uses in rows:
        named[module] = set(re.findall(r"[\w/]+", uses))
        assert named[module] <= named.keys() - {module}, "a module may name only earlier ones, so there is no cycle"
    confined = {
        r"\bMPI_[A-Z][a-z_]+\(": "parallel",
        r"\bH5[A-Z]": "io",
        "hwy/|dnnl": "kernels",
        "boost/": "cli",
        r'"[^"\n]*?(?<!\w)--(?!mpi|mem)[a-z]': "cli io",  # flags, but for Slurm's
        "thread_local": "",
    }
    included = defaultdict(set)
    for path in (ROOT / "src").rglob("*.?pp"):
        text, folder = path.read_text(), path.parent.relative_to(ROOT / "src")
        included[str(folder)] |= set(re.findall(r'#include "([\w/]+)/', text)) - {str(folder), "base", "ensc"}
        assert all(folder.parts[0] in homes.split() for pattern, homes in confined.items() if re.search(pattern, text))
    assert included == named


def assert_runs_the_main_job(prefix, data):
    run(["mpirun", "-np", 2, prefix / "bin" / "ensc", "cluster", data, "-k", 3, "-o", "out.h5"])
    assert (read("out.h5", "labels") == planes()[1]).all()
    run([prefix / "bin" / "ensc-report", "out.h5"])
    (package,) = prefix.glob("lib/python3*/*-packages")
    script = "import ensc; print(ensc.__file__, ensc.load('out.h5').n_clusters_)"
    assert run([sys.executable, "-Bc", script], env={"PYTHONPATH": package}).stdout == f"{package}/ensc/__init__.py 3\n"


def test_a_moved_prefix_runs_and_links(data):
    run(["cmake", "--install", BUILD, "--prefix", Path("first").resolve()])
    prefix = Path("first").rename("moved").resolve()
    assert_runs_the_main_job(prefix, data)
    assert r"\-\-eigenvectors" in (prefix / "share/man/man1/ensc.1").read_text()
    assert os.access(prefix / "share/ensc/jobs/requeue.sh", os.X_OK)
    for words, expected in (("cluster --eig", "--eigenvectors"), ("regress --penalty m", "min-norm")):
        script = f'. "$0"; COMP_WORDS=(ensc {words}); COMP_CWORD={len(words.split())}; _ensc; echo "${{COMPREPLY[@]}}"'
        assert run(["bash", "-c", script, prefix / "share/bash-completion/completions/ensc"]).stdout == expected + "\n"
    compiler = re.search(r"CMAKE_CXX_COMPILER:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text())[1]
    run(
        [
            "cmake",
            "-S",
            ROOT / "docs/example",
            "-B",
            "example",
            f"-DCMAKE_PREFIX_PATH={prefix}",
            f"-DCMAKE_CXX_COMPILER={compiler}",
            "-DCMAKE_CXX_FLAGS=-march=native",  # which the library was not built with
        ]
    )
    run(["cmake", "--build", "example"])
    done = run(["mpirun", "-np", 2, "example/example"])
    assert done.stdout == "labels 0 1 2\n" * 2 and "300/300" in done.stderr
    names = [b"point%d" % number for number in range(90)]
    save("named.h5", X=planes()[0], names__points=names)
    done = run(["mpirun", "-np", 2, "example/with_files", "named.h5", "stored.h5"])
    assert done.stdout == "point89 has the label 2\n" and list(read("stored.h5", "names/points")) == names
    ensc("predict", data, "--model", "stored.h5", "-o", "predicted.h5")
    assert (read("predicted.h5", "labels") == planes()[1]).all() and not Path("stored.h5.checkpoint").exists()


@pytest.mark.skipif(not (shutil.which("dpkg-shlibdeps") and shutil.which("file")), reason="needs dpkg-dev and file")
def test_the_debian_package(data):
    run(["cpack", "--config", BUILD / "CPackConfig.cmake", "-B", Path().resolve()])
    (package,) = Path().glob("*.deb")
    depends = run(["dpkg-deb", "--field", package, "Depends"]).stdout
    assert all(name in depends for name in ("libhdf5-openmpi", "libdnnl", "libhwy", "openmpi-bin", "python3-h5py"))
    run(["dpkg-deb", "--extract", package, "root"])
    assert_runs_the_main_job(Path("root/usr").resolve(), data)
