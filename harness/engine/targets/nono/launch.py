"""Runs a command in nono. The first argument is the one allowed host, or empty."""

import os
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

result = nono.sandboxed_exec(
    caps,
    command,
    cwd="{workspace}",
    env=variables,
    max_processes=64,
    max_file_size_bytes=1 << 30,
    enforcement_mode="seccomp",
)
sys.stdout.buffer.write(result.stdout)
sys.stderr.buffer.write(result.stderr)
sys.exit(result.exit_code)
