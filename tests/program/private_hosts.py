"""Network namespaces for a private Slurm and a second MPI host. Nothing outside can reach them."""

import os
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from harness import run, wait_for


def stop(process):
    process.terminate()
    process.wait(30)


class Host:
    """A network and host name of its own, alive until the stack closes."""

    def __init__(self, stack, name):
        script = f"hostname {name} && ip link set lo up && echo up && exec cat"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        holder = stack.enter_context(subprocess.Popen(["unshare", "--net", "--uts", "sh", "-c", script], **pipes))
        assert holder.stdout.readline() == b"up\n"
        self.pid = holder.pid
        self.prefix = ["nsenter", f"--target={holder.pid}", "--net", "--uts"]

    def run(self, *line, **options):
        return run([*self.prefix, *line], **options)


@contextmanager
def two_hosts():
    """Gives the start of an mpirun line with two ranks on each host."""
    with ExitStack() as stack:
        first, second = Host(stack, "first"), Host(stack, "second")
        first.run("ip", "link", "add", "wire", "type", "veth", "peer", "name", "wire", "netns", second.pid)
        for number, host in enumerate((first, second), 1):
            host.run("ip", "address", "add", f"10.99.0.{number}/24", "dev", "wire")
            host.run("ip", "link", "set", "wire", "up")
        agent = Path("agent").resolve()
        agent.write_text(f'#!/bin/sh\nshift\nexec {" ".join(second.prefix)} sh -c "$*"\n')
        agent.chmod(0o755)
        settings = {"plm_rsh_agent": agent, "oob_tcp_if_include": "wire", "btl_tcp_if_include": "wire"}
        flags = [word for pair in settings.items() for word in ("--mca", *pair)]
        yield [*first.prefix, "mpirun", *flags, "--host", "10.99.0.1:2,10.99.0.2:2"]


@contextmanager
def slurm():
    """Gives a function that runs a Slurm command against a one-node cluster with four CPUs."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm")))
        name = socket.gethostname().partition(".")[0]
        host = Host(stack, name)
        host.run("ip", "address", "add", "127.0.0.9/8", "dev", "lo")  # name look-ups want an address besides 127.0.0.1
        (folder / "key").write_bytes(os.urandom(64))
        (folder / "key").chmod(0o600)
        places = (
            "StateSaveLocation",
            "SlurmdSpoolDir",
            "SlurmctldPidFile",
            "SlurmdPidFile",
            "SlurmctldLogFile",
            "SlurmdLogFile",
        )
        lines = [
            f"ClusterName=private SlurmctldHost={name}(127.0.0.1) SlurmUser=root MailProg=/bin/true",
            f"AuthInfo=socket={folder}/socket,cred_expire=5 ProctrackType=proctrack/linuxproc",
            "SelectType=select/cons_tres SelectTypeParameters=CR_CPU SlurmdParameters=config_overrides",
            "SchedulerParameters=sched_interval=1,batch_sched_delay=0 KillWait=3",
            *(f"{place}={folder}/{place}" for place in places),
        ]
        node = f"NodeName={name} NodeAddr=127.0.0.1 CPUs=4"
        lines = [*" ".join(lines).split(), node, "PartitionName=all Nodes=ALL Default=YES"]
        (folder / "slurm.conf").write_text("\n".join(lines) + "\n")
        for place in places[:2]:
            (folder / place).mkdir()
        environment = os.environ | {"SLURM_CONF": str(folder / "slurm.conf")}

        def call(*line, **options):
            return host.run(*line, env=environment, **options).stdout.strip()

        def daemon(*line):
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            stack.callback(stop, subprocess.Popen([*host.prefix, *line], env=environment, **quiet))

        files = (f"--{option}={folder}/{option}" for option in ("socket", "pid-file", "seed-file"))
        daemon("munged", "--foreground", "--force", f"--key-file={folder}/key", *files)
        wait_for((folder / "socket").exists)
        daemon("slurmctld", "-D", "-c")
        daemon("slurmd", "-D")
        wait_for(lambda: call("sinfo", "--noheader", "--format=%t", status=None) == "idle")
        stack.callback(wait_for, lambda: call("scancel", "--user=root") + call("squeue", "--noheader") == "")
        yield call
