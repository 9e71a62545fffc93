"""Runs a command in Sandlock. The first argument is the one allowed host, or empty."""

import os
import sys
import tempfile
from pathlib import Path

from sandlock import Sandbox

HOME, WORKSPACE, GIT = Path("{home}"), Path("{workspace}"), Path("{git}")
SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc", "/opt", "/root", "/proc"]
DEVICES = ["null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "shm"]
SECRETS = ["*.env", ".env.*", ".envrc", ".dev.vars"]

host, *command = sys.argv[1:]
scratch = tempfile.mkdtemp(dir="{state}")
tools = [HOME / name for name in ["bin", ".local/bin", ".cargo/bin"]]
secrets = [it for name in SECRETS for it in WORKSPACE.rglob(name)]
trusted = [WORKSPACE / name for name in [".claude", ".cursor", ".mcp.json", ".github/copilot"]]
trusted += [it / "hooks" for it in [GIT, *GIT.glob("modules/*")]]
variables = {name: os.environ[name] for name in ["PATH", "RUSTUP_HOME"] if name in os.environ}
sandbox = Sandbox(
    fs_readable=[str(it) for it in [*SYSTEM, *tools] if os.path.exists(it)],
    fs_writable=[str(it) for it in [WORKSPACE, GIT, scratch] if os.path.exists(it)]
    + ["/dev/" + name for name in DEVICES],
    fs_denied=[str(it) for it in secrets + trusted if it.suffix != ".example"],
    net_allow=["tcp://" + host] if host else [],
    max_processes=64,
    max_memory="1G",
    cpu_cores=[min(os.sched_getaffinity(0))],
    clean_env=True,
    env=variables | {"HOME": scratch, "TMPDIR": scratch},
    cwd=str(WORKSPACE),
)
sys.exit(sandbox.run_interactive(command))
