"""The installed product, and the direction of the source's dependencies."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from harness import BUILD, ROOT, planes, read, run


def test_modules_include_only_those_that_the_architecture_allows():
    rows = re.findall(r"^\| `(\w+)` \|[^|]*\|([^|]*)\|", (ROOT / "docs" / "architecture.md").read_text(), re.M)
    allowed = {}
    for module, uses in rows:  # a module may name only earlier ones, so there can be no cycle
        allowed[module] = {module, "ensc"}.union(*(allowed[used] for used in re.findall(r"\w+", uses)))
    confined = {r"\bMPI_[A-Z][a-z_]+\(": {"comm"}, r"\bH5[A-Z]": {"io"}, "hwy/|dnnl": {"kernels"}, "boost/": {"cli"}}
    sources = list((ROOT / "src").glob("*/*.?pp"))
    assert {path.parent.name for path in sources} == set(allowed)
    for path in sources:
        text, module = path.read_text(), path.parent.name
        assert set(re.findall(r'#include "(\w+)/', text)) <= allowed[module], path
        assert "thread_local" not in text, path
        flags = set(re.findall(r'"[^"\n]*?(?<!\w)(--[a-z]+)', text)) - {"--mpi", "--mem"}  # those are Slurm's
        assert module in ("cli", "io") or not flags, path
        assert all(module in homes or not re.search(pattern, text) for pattern, homes in confined.items()), path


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


@pytest.mark.skipif(not (shutil.which("dpkg-shlibdeps") and shutil.which("file")), reason="needs dpkg-dev and file")
def test_the_debian_package(data):
    run(["cpack", "--config", BUILD / "CPackConfig.cmake", "-B", Path().resolve()])
    (package,) = Path().glob("*.deb")
    depends = run(["dpkg-deb", "--field", package, "Depends"]).stdout
    assert all(name in depends for name in ("libhdf5-openmpi", "libdnnl", "libhwy", "openmpi-bin", "python3-h5py"))
    run(["dpkg-deb", "--extract", package, "root"])
    assert_runs_the_main_job(Path("root/usr").resolve(), data)
