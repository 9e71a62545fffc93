"""Runs a command in nono. The first argument is the one allowed host, or empty."""

import os
import resource
import subprocess
import sys
import tempfile

import nono_py as nono

SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc", "/opt", "/root"]
TOOLS = ["{home}/bin", "{home}/.local/bin", "{home}/.cargo/bin"]
DEVICES = ["null", "zero", "full", "random", "urandom", "tty", "ptmx"]

host, *command = sys.argv[1:]
scratch = tempfile.mkdtemp(dir="{state}")
caps = nono.CapabilitySet()
for folder in filter(os.path.isdir, [*SYSTEM, *TOOLS, "/proc/self"]):
    caps.allow_path(folder, nono.AccessMode.READ)
for folder in filter(os.path.isdir, ["{workspace}", "{git}", scratch, "/dev/pts", "/dev/shm"]):
    caps.allow_path(folder, nono.AccessMode.READ_WRITE)
for name in DEVICES:
    caps.allow_file("/dev/" + name, nono.AccessMode.READ_WRITE)

variables = [(name, os.environ[name]) for name in ["PATH", "RUSTUP_HOME"] if name in os.environ]
variables += [("HOME", scratch), ("TMPDIR", scratch)]
if host:
    proxy = nono.start_proxy(nono.ProxyConfig(allowed_hosts=[host]))
    caps.proxy_only(proxy)
    variables = proxy.sandbox_env(extra_env=variables)
else:
    caps.block_network()


def confine() -> None:
    resource.setrlimit(resource.RLIMIT_NPROC, (64, 64))
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 30, 1 << 30))
    nono.apply_seccomp(caps)


sys.exit(subprocess.call(command, cwd="{workspace}", env=dict(variables), preexec_fn=confine))
