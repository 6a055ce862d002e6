"""Stops, kills, damage and full disks."""

import os
import random
import re
import signal
import subprocess
import time
import zlib

from pathlib import Path

import pytest
from harness import ENSC, command, ensc, has_records, may_run, read, refusal, run, snapshot, wait_for


def resumable(long_job):
    return ["cluster", *long_job[0], "-o", "out.h5", "--checkpoint", "saved"]


def start(arguments, ranks=1):
    return subprocess.Popen(
        command(*arguments, ranks=ranks), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )


def ranks_of(launcher):
    return sorted(
        int(pid) for path in Path(f"/proc/{launcher.pid}/task").glob("*/children") for pid in path.read_text().split()
    )


def assert_same(found, expected):
    assert (read(found, "labels") == read(expected, "labels")).all()
    assert (read(found, "coefficients") != read(expected, "coefficients")).nnz == 0
    assert (read(found, "candidates/score") == read(expected, "candidates/score")).all()


def interrupt(arguments, number=signal.SIGUSR1, ranks=1):
    job = start(arguments, ranks)
    wait_for(lambda: has_records("saved"))
    os.kill(ranks_of(job)[-1] if ranks > 1 else job.pid, number)
    said = job.communicate(timeout=30)[1]
    assert job.returncode == 75 and "same command to resume" in said and not Path("out.h5").exists()


def test_a_local_search_resumes_on_other_ranks():
    ensc("generate", "--subspaces", 6, "--size", 2500, "--features", 40, "--noise", 0.9, "-o", "in.h5")
    job = ["cluster", "in.h5", "-k", 6, "--search", "local"]
    ensc(*job, "-o", "unbroken.h5")
    interrupt([*job, "-o", "out.h5", "--checkpoint", "saved"])
    assert "come from the checkpoint" in ensc(*job, "-o", "out.h5", "--checkpoint", "saved", ranks=3).stderr
    assert_same("out.h5", "unbroken.h5")


@pytest.mark.parametrize("search, fits", [("local", True), ("exact", False)])
def test_local_records_that_name_no_cells_are_taken_only_if_they_fit(search, fits):
    """Version 0.2 saved such records. Those of an exact solve stand for ones from a build with other cells."""
    ensc("generate", "--subspaces", 6, "--size", 4000, "--features", 40, "--noise", 0.9, "-o", "in.h5")
    job = ["solve", "in.h5", "--alpha", 30, "--threads", 1]
    ensc(*job, "--search", "local", "-o", "unbroken.h5")
    interrupt([*job, "--search", search, "-o", "out.h5", "--checkpoint", "saved"])
    manifest = Path("saved/ensc-checkpoint.txt")
    data = manifest.read_text().splitlines()[1]
    settings = "lambda 0.9, alpha 30, affine false, reduce 0, seed 0, search local"
    manifest.write_text(f"ensc checkpoint format 1\n{data}\n{settings}\n")
    prefix = f"saved/ensc-{zlib.crc32(manifest.read_bytes()):08x}-{zlib.crc32(b'local solve at alpha 30'):08x}"
    for number, path in enumerate(list(Path("saved").glob("*.records"))):
        path.rename(f"{prefix}-0-{number}.records")
    said = ensc(*job, "--search", "local", "-o", "out.h5", "--checkpoint", "saved", ranks=2).stderr
    assert ("come from the checkpoint" in said) == fits
    assert (read("out.h5", "coefficients") != read("unbroken.h5", "coefficients")).nnz == 0


@pytest.mark.parametrize("number, first, second", [(signal.SIGUSR1, 3, 1), (signal.SIGTERM, 1, 2)])
def test_a_signal_to_any_rank_stops_and_other_ranks_resume(long_job, number, first, second):
    os.mkdir("saved")
    Path("saved/notes.records.txt").write_text("mine")
    interrupt(resumable(long_job), number, first)
    assert "come from the checkpoint" in ensc(*resumable(long_job), ranks=second).stderr
    assert_same("out.h5", long_job[1])
    assert os.listdir("saved") == ["notes.records.txt"]


def test_time_limits_make_progress_until_done(long_job):
    limit, statuses = 0.4, []
    while not Path("out.h5").exists():
        statuses.append(ensc(*resumable(long_job), "--time-limit", limit, status=None).returncode)
        limit *= 1.05 if statuses[-1] == 75 else 2
    assert 75 in statuses and statuses[-1] == 0 and os.listdir("saved") == []
    assert_same("out.h5", long_job[1])


def test_status_75_needs_new_progress(long_job):
    assert "nothing was saved" in ensc("cluster", *long_job[0], "--time-limit", 0.2, status=1).stderr
    interrupt(resumable(long_job))
    assert "before any new progress" in ensc(*resumable(long_job), "--time-limit", 1e-6, status=1).stderr


def test_another_job_is_refused_and_changes_nothing(long_job, data):
    interrupt(resumable(long_job))
    assert "other settings" in refusal(*resumable(long_job), "--lambda", 0.8, ranks=2)
    assert "other data" in refusal("cluster", data, "-k", 7, "--checkpoint", "saved")
    manifest = Path("saved/ensc-checkpoint.txt")
    manifest.write_text(manifest.read_text().replace("format 2", "format 3"))
    assert "another format" in refusal("cluster", data, "-k", 7, "--checkpoint", "saved")


def test_a_live_job_keeps_its_folder(long_job):
    job = start(resumable(long_job))
    wait_for(lambda: has_records("saved"))
    job.send_signal(signal.SIGSTOP)
    try:
        assert "another running job" in ensc(*resumable(long_job), status=2).stderr
    finally:
        job.send_signal(signal.SIGCONT)
    job.communicate()
    assert_same("out.h5", long_job[1])


def test_damaged_records_are_solved_again(long_job):
    interrupt(resumable(long_job))
    for path, content in snapshot("saved").items():
        middle = len(content) // 2
        path.write_bytes(content[:middle] + bytes([content[middle] ^ 4]) + content[middle + 1 : -3])
    ensc(*resumable(long_job))
    assert_same("out.h5", long_job[1])


def test_fifty_kills_leave_no_wrong_or_partial_result(long_job):
    chance = random.Random(5)
    while_writing = 0
    for kill in range(50):
        ranks = chance.choice([1, 1, 1, 2])
        job = start(resumable(long_job), ranks)
        if kill % 25 >= 17:  # wait until the result is being written

            def writing():
                return any(entry.stat().st_size > 0 for entry in os.scandir() if entry.name.endswith(".tmp"))

            while job.poll() is None:
                try:
                    if writing():
                        break
                except FileNotFoundError:
                    pass
            time.sleep(chance.uniform(0, 0.004))
        else:
            time.sleep(chance.uniform(0, 0.7))
        for pid in ranks_of(job) if ranks > 1 and job.poll() is None else []:
            run(["kill", "-9", pid], status=None)
        job.kill()
        job.communicate()
        while_writing += any(path.stat().st_size > 0 for path in Path().glob(".ensc-*.tmp"))
        if Path("out.h5").exists():
            assert_same("out.h5", long_job[1])
            os.remove("out.h5")
    assert while_writing > 0
    ensc(*resumable(long_job))
    assert_same("out.h5", long_job[1])
    assert not list(Path().glob(".ensc-*.tmp"))


needs_mounts = pytest.mark.skipif(not may_run("unshare", "--mount", "true"), reason="mounting needs root")


def with_mounts(script, *arguments):
    """Runs a shell script where its mounts are private."""
    return run(["unshare", "--mount", "bash", "-c", script, ENSC, *arguments])


@needs_mounts
@pytest.mark.parametrize("output, folder", [("small/out.h5", "saved"), ("out.h5", "small/saved")])
def test_a_full_disk_is_a_clear_error_and_the_job_resumes(long_job, output, folder):
    # The disk holds all of the first solve, however its saves fall, but not the second.
    script = f"""mkdir small && mount -t tmpfs -o size=3500k none small
        mpirun -np 2 "$0" "$@"; echo "status $?" $(ls -A . small | grep -c -e tmp -e out.h5)
        mount -o remount,size=200m small && "$0" "$@" && cp {output} final.h5"""
    done = with_mounts(script, "cluster", *long_job[0], "-o", output, "--checkpoint", folder)
    assert "status 1 0" in done.stdout and "come from the checkpoint" in done.stderr
    assert len(re.findall("ensc: error: .*No space left", done.stderr)) == 1
    assert_same("final.h5", long_job[1])


@needs_mounts
def test_a_small_dev_shm_is_refused(long_job):
    script = 'mount -t tmpfs -o size=3m none /dev/shm; mpirun --mca btl self,tcp -np 2 "$0" "$@"; test $? = 2'
    assert re.search(
        r"needs \d+ MB of shared memory in /dev/shm, but there is", with_mounts(script, "cluster", *long_job[0]).stderr
    )
