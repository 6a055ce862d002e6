"""Other people's machines: their paths, permissions, launchers and settings."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import BUILD, FIXED, command, ensc, planes, read, refusal, run, wait_for


def cluster(data, output, *options, **how):
    done = ensc("cluster", data, "-k", 3, *FIXED, "-o", output, "--force", *options, **how)
    assert (read(output, "labels") == planes()[1]).all()
    return done


def mode(path):
    return os.stat(path).st_mode & 0o777


@pytest.mark.parametrize("folder", ["/".join(["a-long-folder-name"] * 40), "ufs:run 12:30 %d"])
def test_any_output_folder_works(data, folder):
    Path(folder).mkdir(parents=True)
    cluster(data, f"{folder}/out.h5", "--labels-out", f"{folder}/labels", "--checkpoint", f"{folder}/saved", ranks=2)
    assert sorted(os.listdir(folder)) == ["labels", "out.h5"]


@pytest.mark.parametrize(
    "of_input, before, umask, expected",
    [
        (0o644, None, 0o022, 0o644),
        (0o644, None, 0o077, 0o600),
        (0o600, None, 0o002, 0o600),
        (0o440, None, 0o002, 0o660),
        (0o644, 0o600, 0o022, 0o600),
        (0o644, 0o664, 0o077, 0o664),
        (0o600, 0o644, 0o022, 0o600),
    ],
)
def test_outputs_keep_their_mode_and_are_no_more_readable_than_the_input(data, of_input, before, umask, expected):
    os.chmod(data, of_input)
    outputs = ["out.h5", "labels.txt", "report.html"]
    for name in outputs if before else []:
        Path(name).touch()
        os.chmod(name, before)
    cluster(data, "out.h5", "--labels-out", "labels.txt", umask=umask)
    run([BUILD / "bin" / "ensc-report", "out.h5", "--force"], umask=umask)
    assert [mode(name) for name in outputs] == [expected] * 3


@pytest.mark.skipif(os.geteuid() != 0, reason="changing a file's group needs root")
def test_another_group_does_not_gain_the_inputs_points(data):
    os.chown(data, -1, 4321)
    os.chmod(data, 0o640)
    cluster(data, "out.h5", umask=0o022)
    assert mode("out.h5") == 0o600


@pytest.mark.parametrize("ranks", [1, 2])
def test_an_array_past_two_gibibytes_is_written(ranks):
    free = int(re.search(r"MemAvailable: +(\d+)", Path("/proc/meminfo").read_text())[1]) * 1024
    if min(free, shutil.disk_usage(".").free) < 4e9 * ranks:
        pytest.skip("needs 4 GB of memory and disk per rank")
    line = ["generate", "--subspaces", ranks, "--dimension", 1, "--features", 1024, "--size", 2**18 + 256, "--noise", 0]
    ensc(*line, "-o", "big.h5", ranks=ranks)
    with h5py.File("big.h5") as file:
        lengths = np.linalg.norm(file["X"][255 :: 2**12], axis=1), np.linalg.norm(file["X"][-1])
    os.remove("big.h5")
    assert all(np.allclose(length, 1) for length in lengths)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
def test_openmp_binding_leaves_every_thread_its_cores(long_job):
    bound = os.environ | {"OMP_PROC_BIND": "close", "OMP_PLACES": "threads"}
    with open("log", "w") as log:
        job = subprocess.Popen(command("cluster", *long_job[0], "--threads", 2), env=bound, stderr=log, stdout=log)
    wait_for(lambda: "solve at alpha" in Path("log").read_text())
    allowed = set()
    for task in Path(f"/proc/{job.pid}/task").iterdir():
        try:
            allowed.add(len(os.sched_getaffinity(int(task.name))))
        except ProcessLookupError:
            pass
    assert job.wait() == 0 and allowed == {len(os.sched_getaffinity(0))}


@pytest.mark.parametrize(
    "variables",
    [{"PMI_RANK": "0", "PMI_SIZE": "4"}, {"SLURM_PROCID": "0", "SLURM_STEP_NUM_TASKS": "2", "SLURM_STEP_ID": "0"}],
)
def test_a_launcher_that_mpi_cannot_join_is_refused_once(data, variables):
    assert "each would run all of it" in refusal("cluster", data, "-k", 3, env=os.environ | variables)
    second = os.environ | variables | {next(iter(variables)): "1"}
    assert ensc("cluster", data, "-k", 3, env=second, status=2).stderr == ""


def test_one_task_under_flux_runs_whatever_slurm_step_holds_flux(data):
    flux = {"FLUX_JOB_ID": "f1", "FLUX_JOB_SIZE": "1", "FLUX_TASK_RANK": "0", "PMI_RANK": "0", "PMI_SIZE": "1"}
    cluster(data, "out.h5", env=os.environ | flux | {"SLURM_STEP_NUM_TASKS": "4"})


def test_vnni_is_used_at_either_width(data):
    flags = Path("/proc/cpuinfo").read_text().split()
    levels = {"AVX512_CORE_VNNI": "avx512_vnni", "AVX2_VNNI": "avx_vnni", "AVX2": "no such flag"}
    for level, flag in levels.items():
        said = cluster(data, "out.h5", env=os.environ | {"DNNL_MAX_CPU_ISA": level}).stderr
        assert ("VNNI kernels" in said) == (flag in flags)
