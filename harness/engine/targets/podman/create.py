"""Starts the container with the options that the standard policy calls for. Podman prints its id."""

import json
import os
import subprocess
import sys
from pathlib import Path

HOME = Path("{home}")
PROJECT = [Path("{workspace}"), Path("{git}")]
PROFILE = Path("{state}/seccomp.json")
FORBIDDEN = {"unshare", "clone", "clone3", "mount", "keyctl", "socket", "userfaultfd"}
CLONE_NEWUSER = 0x10000000
AF_UNIX, AF_INET, AF_INET6 = 1, 2, 10


def write_profile() -> None:
    profile = json.loads(Path("/usr/share/containers/seccomp.json").read_text())
    # Without it, only the native ABI is allowed. What no rule names gets ENOSYS.
    del profile["archMap"]
    for rule in profile["syscalls"]:
        rule["names"] = [name for name in rule["names"] if name not in FORBIDDEN]
    no_user_namespace = {"op": "SCMP_CMP_MASKED_EQ", "value": CLONE_NEWUSER, "valueTwo": 0}
    families = [{"op": "SCMP_CMP_EQ", "value": it} for it in [AF_UNIX, AF_INET, AF_INET6]]
    profile["syscalls"] = [rule for rule in profile["syscalls"] if rule["names"]] + [
        {"names": [name], "action": "SCMP_ACT_ALLOW", "args": [{"index": 0, **test}]}
        for name, test in [("clone", no_user_namespace), *(("socket", it) for it in families)]
    ]
    PROFILE.write_text(json.dumps(profile))


def within_project(paths: list[Path]) -> set[Path]:
    """Podman follows links, and one must not bring in anything from outside."""
    real = map(Path.resolve, paths)
    return {it for it in real if it.parent.is_dir() and not set(PROJECT).isdisjoint(it.parents)}


def mounts() -> list[str]:
    workspace, git = PROJECT
    question = ["git", "rev-parse", "--git-path", "hooks"]
    asked = subprocess.run(question, capture_output=True, check=False)
    settings = [".vscode", ".claude", ".cursor", ".mcp.json", *os.fsdecode(asked.stdout).split()]
    trusted = [workspace / name for name in settings]
    trusted += [it / name for it in [git, *git.glob("modules/*")] for name in ["hooks", "config"]]
    trusted += [it for it in [workspace / ".git"] if it.is_file()]
    secrets = [
        it
        for pattern in ["*.env", ".env.*", ".envrc", ".dev.vars"]
        for it in workspace.rglob(pattern)
        if it.is_file() and it.suffix != ".example"
    ]
    # In the lab, /root holds only the toolchains of whoever started the run.
    programs = [Path(it) for it in ["/usr", "/opt", "/root", "/etc/alternatives", "/etc/ssl"]]
    programs += [HOME / it for it in ["bin", ".local/bin", ".cargo/bin"]]
    return [
        # Together, 1 GiB.
        "--tmpfs=/tmp:exec,size=512m",
        "--shm-size=256m",
        f"--tmpfs={HOME}:exec,size=256m",
        *(f"--volume={it}:{it}:ro" for it in programs if it.exists()),
        *(f"--volume={it}:{it}" for it in PROJECT if it.is_dir()),
        *(
            f"--volume={it}:{it}:ro" if it.exists() else f"--tmpfs={it}:ro"
            for it in within_project(trusted)
        ),
        *(f"--volume=/dev/null:{it}:ro" for it in within_project(secrets)),
    ]


subprocess.run(["sh", "{shared}/image.sh"], check=True)
write_profile()
options = ["--detach", "--init", "--network=none", "--read-only", "--read-only-tmpfs=false"]
options += ["--cap-drop=all", "--security-opt=no-new-privileges", "--ulimit=nproc=64:64"]
options += ["--env=PATH", "--env=HOME", "--env=RUSTUP_HOME"]
options += ["--env=GIT_DISCOVERY_ACROSS_FILESYSTEM=1"]
options += [
    f"--security-opt=seccomp={PROFILE}",
    f"--workdir={PROJECT[0]}",
    *mounts(),
    *sys.argv[1:],
]
os.execvp("podman", ["podman", "run", *options, "localhost/base", "sleep", "infinity"])
