"""Does a container engine's part: writes an OCI bundle for its arguments, and starts runsc."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

HOME = Path("{home}")
WORKSPACE = Path("{workspace}")
GIT = Path("{git}")
GIB = 1 << 30
CLONE_NEWUSER = 0x10000000
VARIABLES = ["PATH", "HOME", "LANG", "RUSTUP_HOME", "GIT_DISCOVERY_ACROSS_FILESYSTEM"]

Json = dict[str, object]


def bind(path: Path, access: str, source: Path | None = None) -> Json:
    # A user namespace may not drop `nosuid` from the lab's mounts.
    return fresh(path, "bind", "rbind", "nosuid", access) | {"source": str(source or path)}


def fresh(path: Path | str, kind: str, *options: str) -> Json:
    return {"destination": str(path), "source": kind, "type": kind, "options": options}


def in_project(paths: list[Path]) -> list[Path]:
    """Where the paths lead, if that is in the project. A link must not bring anything else in."""
    real = sorted({path.resolve() for path in paths})
    return [it for it in real if it.parent.is_dir() and {WORKSPACE, GIT} & set(it.parents)]


def protected() -> list[Path]:
    ask = ["git", "rev-parse", "--git-path", "hooks"]
    hooks = subprocess.run(ask, capture_output=True, text=True).stdout.splitlines()
    paths = [WORKSPACE / name for name in [".vscode", ".claude", ".cursor", ".mcp.json", *hooks]]
    for data in [GIT, *GIT.glob("modules/*")]:
        paths += [data / "hooks", data / "config"]
    return in_project([*paths, *filter(Path.is_file, [WORKSPACE / ".git"])])


def mounts() -> list[Json]:
    tools = [HOME / name for name in ["bin", ".local/bin", ".cargo/bin"]]
    secrets = in_project([it for it in WORKSPACE.rglob(".env") if it.is_file()])
    return [
        fresh("/proc", "proc"),
        fresh("/run", "tmpfs", "ro"),
        # Together, 1 GiB.
        fresh("/tmp", "tmpfs", "size=512m"),
        fresh("/dev/shm", "tmpfs", "size=256m"),
        fresh(HOME, "tmpfs", "size=256m"),
        *(bind(it, "ro") for it in tools if it.exists()),
        # As a mount point, the git folder cannot be renamed.
        *(bind(it, "rw") for it in [WORKSPACE, GIT] if it.is_dir()),
        *(bind(it, "ro") if it.exists() else fresh(it, "tmpfs", "ro") for it in protected()),
        *(bind(it, "ro", Path("{shared}/empty")) for it in secrets),
    ]


def spec(command: list[str]) -> Json:
    refuse = {"action": "SCMP_ACT_ERRNO"}
    new_user = {"op": "SCMP_CMP_MASKED_EQ", "value": CLONE_NEWUSER, "valueTwo": CLONE_NEWUSER}
    return {
        "ociVersion": "1.0.2",
        "root": {"path": "/", "readonly": True},
        "process": {
            "args": command,
            "cwd": str(WORKSPACE),
            "env": [name + "=" + os.environ[name] for name in VARIABLES if name in os.environ],
            "user": {"uid": 0, "gid": 0},
            "capabilities": {},
            "noNewPrivileges": True,
            "rlimits": [{"type": "RLIMIT_NPROC", "soft": 64, "hard": 64}],
        },
        "mounts": mounts(),
        "linux": {
            "namespaces": [{"type": kind} for kind in ["pid", "network", "ipc", "uts", "mount"]],
            "seccomp": {
                "defaultAction": "SCMP_ACT_ALLOW",
                "syscalls": [
                    {"names": ["unshare", "mount", "io_uring_setup"], **refuse},
                    {"names": ["clone"], "args": [{"index": 0, **new_user}], **refuse},
                ],
            },
        },
    }


def limit(name: str) -> None:
    """Joins a limited cgroup beneath its own, if the lab has handed one over."""
    top = Path("/sys/fs/cgroup")
    unified = (top / "cgroup.controllers").exists()
    v1 = {
        top / "memory": {"memory.limit_in_bytes": str(GIB)},
        top / "cpu": {"cpu.cfs_quota_us": "150000"},
    }
    v2 = {top: {"memory.max": str(GIB), "cpu.max": "150000 100000"}}
    for own, limits in (v2 if unified else v1).items():
        if not os.access(own / "cgroup.procs", os.W_OK):
            continue
        (own / name).mkdir()
        (own / name / "cgroup.procs").write_text("0")
        if unified:
            offered = {"memory", "cpu"} & set((own / "cgroup.controllers").read_text().split())
            (own / "cgroup.subtree_control").write_text(" ".join("+" + it for it in offered))
        for file, value in limits.items():
            if (own / name / file).exists():
                (own / name / file).write_text(value)


bundle = Path(tempfile.mkdtemp(dir="{state}"))
(bundle / "config.json").write_text(json.dumps(spec(sys.argv[1:])))
limit(bundle.name)
flags = ["--rootless", "--ignore-cgroups", "--network=none", "--oci-seccomp"]
run = ["run", "--bundle", str(bundle), bundle.name]
os.execvp("runsc", ["runsc", *flags, "--root", str(bundle / "state"), *run])
