"""The scripts in jobs/ under a real Slurm, and a job on two hosts."""

import re
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from harness import ENSC, ROOT, attributes, has_records, may_run, planes, read, run, save, wait_for
from private_hosts import slurm, two_hosts

pytestmark = pytest.mark.skipif(
    not may_run("unshare", "--net", "--uts", "ip", "link"), reason="network namespaces need root and iproute2"
)
IN_OWN_FOLDER = ["sh", "-c", 'cd "$(uname -n)" && exec "$@"', "sh"]


def test_two_hosts_give_the_result_of_one_process(long_job):
    with two_hosts() as mpirun:
        said = run([*mpirun, ENSC, "cluster", *long_job[0], "-o", "out.h5"]).stderr
    assert "2 node(s), 4 rank(s)" in said
    assert (read("out.h5", "labels") == read(long_job[1], "labels")).all()
    assert (read("out.h5", "embedding") == read(long_job[1], "embedding")).all()


@pytest.mark.skipif(not may_run("strace", "true"), reason="needs strace")
def test_hosts_that_share_a_page_of_the_result_write_it_synchronously():
    """NFS widens any other write to its whole page, and so may put stale bytes over another host's."""
    save("in.h5", X=planes(300)[0])
    script = 'exec strace -y -s0 -e openat,lseek,write,pwrite64,close -o "calls.$(uname -n).$$" "$@"'
    traced = ["sh", "-c", script, "sh"]
    with two_hosts() as mpirun:
        run([*mpirun, *traced, ENSC, "cluster", "in.h5", "-k", 3, "-o", "out.h5"])
    assert (read("out.h5", "labels") == planes(300)[1]).all()
    writers = defaultdict(set)  # of each page: (host, whether the write was synchronous)
    for trace in Path().glob("calls.*"):
        calls = [line for line in trace.read_text().splitlines() if ".tmp>" in line]
        # What came before the last opening is HDF5's layout, which the closing flushed while all others waited.
        opened = max(number for number, line in enumerate(calls) if "O_WRONLY" in line and "lseek" in calls[number + 1])
        assert not any("write" in line for line in calls[:opened]) or calls[opened - 1].startswith("close")
        place = 0
        for line in calls[opened:]:
            answer = int(re.search(r"= (\d+)", line)[1])
            if line.startswith("write"):
                for page in range(place // 4096, (place + answer - 1) // 4096 + 1):
                    writers[page].add((trace.suffixes[0], "O_DSYNC" in calls[opened]))
            place = answer if line.startswith("lseek") else place + answer * line.startswith("write")
    shared = [page for page in writers.values() if len({host for host, _ in page}) > 1]
    assert shared and all(synchronous for page in shared for _, synchronous in page)


@pytest.mark.parametrize("density", [1, 0.05])
def test_two_hosts_read_the_input_once_between_them(density):
    random = np.random.default_rng(0)
    save("in.h5", X=random.normal(size=(1500, 4000)) * (random.random((1500, 4000)) < density))
    job = [ENSC, "solve", "in.h5", "--points", "rows", "--alpha", "2"]
    # A shell's count of bytes read takes in that of the program that it has waited for.
    counted = ["sh", "-c", '"$@" && grep char /proc/$$/io', "sh"]
    with two_hosts() as mpirun:
        said = run([*mpirun, *counted, *job, "-o", "out.h5"]).stdout
    reads, writes = ([int(count) for count in re.findall(rf"{kind}char: (\d+)", said)] for kind in "rw")
    from_input = sum(reads) - sum(writes) + Path("out.h5").stat().st_size  # messages are both written and read
    assert len(reads) == 4 and 0.9 < from_input / Path("in.h5").stat().st_size < 1.3
    run([*job, "-o", "alone.h5"])
    assert (read("out.h5", "coefficients") != read("alone.h5", "coefficients")).nnz == 0


@pytest.mark.parametrize("last_value", [1, 2])
def test_copies_of_the_input_on_two_hosts_must_agree_to_the_last_value(last_value):
    points = np.random.default_rng(0).normal(size=(600, 2000))
    for host, value in (("first", 1), ("second", last_value)):
        Path(host).mkdir()
        points[-1, -1] = value
        save(f"{host}/in.h5", X=points)
    job = [ENSC, "solve", "in.h5", "--points", "rows", "--alpha", "2", "-o", Path("out.h5").resolve()]
    with two_hosts() as mpirun:
        done = run([*mpirun, *IN_OWN_FOLDER, *job], status=0 if last_value == 1 else 2)
    assert done.stderr.count("differs between nodes") == last_value - 1
    assert Path("out.h5").exists() == (last_value == 1)


def test_copies_of_an_earlier_result_on_two_hosts_must_agree(data):
    for host, alpha in (("first", 5), ("second", 6)):
        Path(host).mkdir()
        run([ENSC, "solve", data, "--alpha", alpha, "-o", f"{host}/solved.h5"])
    job = [ENSC, "cluster", Path(data).resolve(), "-k", 3, "--coefficients", "solved.h5"]
    with two_hosts() as mpirun:
        said = run([*mpirun, *IN_OWN_FOLDER, *job, "-o", Path("out.h5").resolve()], status=2).stderr
    assert said.count("solved.h5 differs between nodes") == 1


@pytest.fixture(scope="module")
def cluster():
    if not all(map(shutil.which, ("slurmctld", "slurmd", "munged"))):
        pytest.skip("Slurm is not installed (slurm-wlm and munge)")
    with slurm() as call:
        yield call


@pytest.fixture(params=["srun", "mpirun"])
def submit(request, cluster):
    def submit_script(script, options, *arguments):
        export = f"--export=ALL,ENSC={ENSC},LAUNCHER={request.param}"
        return cluster(
            "sbatch", "--parsable", export, "--output=log", *options.split(), ROOT / "jobs" / script, *arguments
        )

    return submit_script


def finish(cluster, job):
    wait_for(lambda: cluster("squeue", "--noheader") == "", 200)
    state = cluster("scontrol", "show", "job", job)
    assert set(re.findall(r"JobState=(\w+)", state)) == {"COMPLETED"}, Path("log").read_text()
    return state


@pytest.mark.parametrize(
    "script, options, threads",
    [("one-node.sh", "--ntasks=2", None), ("many-nodes.sh", "--nodes=1 --cpus-per-task=2", 4)],
)
def test_plain_jobs(cluster, submit, data, script, options, threads):
    finish(cluster, submit(script, options, data, "-k", 3, "-o", "out.h5"))
    assert (read("out.h5", "labels") == planes()[1]).all()
    assert attributes("out.h5")["ranks"] == 2 and threads in (None, attributes("out.h5")["threads"])


@pytest.mark.parametrize("step", ["--pty", "--pty --ntasks=2", "--pty --ntasks=2 --mpi=pmix", "--mpi=pmix"])
def test_plain_runs_work_inside_a_step(cluster, data, step):
    line = f"{ENSC} cluster {data} -k 3 -o first.h5 && {ENSC} cluster {data} -k 3 -o out.h5"
    typed = f"test $SLURM_PROCID = 0 || exit 0; {line}; exit"  # only the first task has the terminal
    cluster("timeout", 60, "script", "-qec", f"srun {step} bash -ic '{typed}'", "/dev/null", stdin=subprocess.DEVNULL)
    assert (read("out.h5", "labels") == planes()[1]).all()


def test_a_batch_script_does_not_count_the_tasks_of_the_step_that_submitted_it(cluster, data):
    line = f"{ENSC} cluster {data} -k 3 -o"
    Path("job").write_text(f"#!/bin/sh\nsrun {line} bare.h5; {line} out.h5\n")
    typed = "test $SLURM_PROCID = 0 || exit 0; sbatch --ntasks=2 --output=log job; exit"
    step = f"srun --pty --ntasks=2 bash -ic '{typed}'"
    cluster("timeout", 60, "script", "-qec", step, "/dev/null", stdin=subprocess.DEVNULL)
    wait_for(lambda: cluster("squeue", "--noheader") == "")
    assert (read("out.h5", "labels") == planes()[1]).all() and not Path("bare.h5").exists()


def test_bare_srun_is_refused(cluster, data):
    cluster("sh", "-c", f"srun --ntasks=2 {ENSC} cluster {data} -k 3 2>log", status=2)
    assert Path("log").read_text().count("srun --mpi=pmix") == 1


def test_a_signal_requeues_and_the_job_completes(cluster, submit, long_job):
    job = submit("requeue.sh", "--ntasks=2", *long_job[0], "-o", "out.h5")
    wait_for(lambda: has_records(f"ensc-{job}.checkpoint"))
    cluster("scancel", "--batch", "--signal=USR1", job)
    wait_for(Path("out.h5").exists, 200)
    assert "Restarts=1" in finish(cluster, job) and "come from the checkpoint" in Path("log").read_text()
    assert (read("out.h5", "labels") == read(long_job[1], "labels")).all()


def test_the_array_job(cluster, submit, data):
    finish(cluster, submit("array.sh", "--ntasks=2 --array=1,6", data, "-k", 3))
    found = {(attributes(path)["lambda"], attributes(path)["alpha"]) for path in Path().glob("result-*.h5")}
    assert found == {(0.9, 10), (1, 50)}


@pytest.mark.parametrize("script, argument", [("strong-scaling.sh", "data.h5"), ("weak-scaling.sh", 20)])
def test_scaling_jobs(cluster, submit, data, script, argument):
    finish(cluster, submit(script, "--ntasks=2", argument))
    assert re.findall(r"^(\d) ranks.*solve", Path("log").read_text(), re.M) == ["1", "2"]
