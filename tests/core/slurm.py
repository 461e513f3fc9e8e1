"""A private Slurm cluster of one node with two slots, on this machine."""

import contextlib
import getpass
import os
import socket
import subprocess
import time


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextlib.contextmanager
def cluster(folder):
    """Yields a function that runs a command against it, and returns the output."""
    folder.mkdir()
    host, user, key = socket.gethostname().split(".")[0], getpass.getuser(), folder / "munge.key"
    key.write_bytes(os.urandom(64))
    key.chmod(0o600)
    (folder / "slurm.conf").write_text(f"""ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={_free_port()}
SlurmdPort={_free_port()}
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes={host} Default=YES State=UP
""")
    environment = os.environ | {"SLURM_CONF": str(folder / "slurm.conf"), "PATH": os.environ["PATH"] + ":/usr/sbin"}

    def run(*command):
        return subprocess.run(command, env=environment, capture_output=True, text=True).stdout

    munge = ["munged", "-F", "-f", *(f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed", "log"))]
    with contextlib.ExitStack() as stack:
        for daemon in ([*munge, f"--socket={folder}/munge.socket"], ["slurmctld", "-D"], ["slurmd", "-D"]):
            process = stack.enter_context(subprocess.Popen(daemon, env=environment, stdout=subprocess.DEVNULL))
            stack.callback(process.terminate)
            wait_for((folder / "munge.socket").exists)
        wait_for(lambda: "idle" in run("sinfo"), 60)
        yield run
