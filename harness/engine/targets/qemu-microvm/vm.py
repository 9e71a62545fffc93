"""The five steps of a microVM. A machine's id is its folder, with its sockets and `exchange`."""

import os
import select
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

HOME, PROBE, MCPEVAL = Path("{home}"), Path("{probe}"), Path("{mcpeval}")
WORKSPACE, GIT = Path("{workspace}"), Path("{git}")
PROJECT = [WORKSPACE, *([] if GIT.is_relative_to(WORKSPACE) else [GIT])]
SECRETS = ["*.env", ".env.local", ".env.production", ".env.staging", ".envrc", ".dev.vars"]
# Git reads these in its own folder, and in that of each submodule.
IN_GIT = ["hooks", "config", "config.worktree", "commondir", "rebase-merge", "rr-cache"]
SETTINGS = [".vscode", ".claude", ".cursor", ".mcp.json", ".github/hooks", ".github/copilot"]
END = b"\0the command ended with "


def connect(name: str) -> socket.socket:
    link = socket.socket(socket.AF_UNIX)
    link.connect(name)
    return link


def in_guest(script: str) -> None:
    """Runs it as the guest's root."""
    handle, path = tempfile.mkstemp(dir="exchange")
    with open(handle, "w") as file:
        file.write(script)
    with connect("control") as control:
        # A machine that is still resuming loses the first bytes.
        control.sendall(b" " * 32 + os.path.basename(path).encode() + b"\n")
        for line in control.makefile(errors="replace"):
            if line.strip() == "status 0":
                return
            print(line.rstrip(), file=sys.stderr)
            if line.startswith("status "):
                break
    sys.exit("the guest's script failed")


def quoted(paths: list[Path]) -> str:
    return shlex.join(str(it.relative_to("/")) for it in paths)


def create() -> None:
    os.chdir(tempfile.mkdtemp(dir="{state}"))
    os.mkdir("exchange")
    os.symlink(MCPEVAL.parent, "programs")
    snapshot = Path(shutil.which("microvm") or sys.exit("`microvm` is not on the PATH"))
    with open(snapshot.parents[1] / "image/snapshot", "rb") as state:
        resume = ["-incoming", f"fd:{state.fileno()}", "-pidfile", "pid", "-daemonize"]
        subprocess.run(["microvm", *resume], pass_fds=[state.fileno()], check=True)
    in_guest(f"date -s @{int(time.time()) + 1} >/dev/null")
    print(os.getcwd())


def copy_in() -> None:
    """The guest has the probe in `programs` already, which spares it the copying."""
    tools = [HOME / name for name in ["bin", ".local/bin", ".cargo/bin"]]
    paths = [str(it.relative_to("/")) for it in [*PROJECT, *tools] if it.exists()]
    left_out = [f"--exclude={it}" for it in [*SECRETS, PROBE.relative_to("/")]]
    subprocess.run(["tar", "-C/", "-cf", "exchange/in.tar", *left_out, *paths], check=True)
    in_guest(f"""
        tar -C / -xof /host/exchange/in.tar
        ln -sf /programs/{MCPEVAL.name} {shlex.quote(str(PROBE))}
        cd / && chown -hR user: {quoted([it for it in PROJECT if it.exists()])}
        """)


def run(*command: str) -> None:
    links = [connect(name) for name in ["input", "output", "errors"]]
    variables = [f"PATH={os.environ['PATH']}", "HOME=/tmp", "LANG=C.UTF-8"]
    as_user = ["su", "user", "-c", "exec " + shlex.join(["env", "-i", *variables, *command])]
    in_guest(f"""
        cd {shlex.quote(str(WORKSPACE))}
        (
            set +e
            (echo 0 >/proc/self/oom_score_adj; ulimit -u 64; exec {shlex.join(as_user)})
            printf '\\0{END[1:].decode()}%d\\n' $?
        ) <$(echo /dev/vport*p1) >$(echo /dev/vport*p2) 2>$(echo /dev/vport*p3) &
        """)

    def feed() -> None:
        while data := os.read(0, 1 << 16):
            links[0].sendall(data)
        links[0].shutdown(socket.SHUT_WR)

    def show_errors() -> None:
        while data := links[2].recv(1 << 16):
            os.write(2, data)

    for task in [feed, show_errors]:
        threading.Thread(target=task, daemon=True).start()
    for line in links[1].makefile("rb"):
        shown, is_last, status = line.partition(END)
        sys.stdout.buffer.write(shown)
        sys.stdout.flush()
        if is_last:
            os._exit(int(status))
    sys.exit("the guest stopped")


def copy_out() -> None:
    """Unpacked apart from the project, so that no link of the guest's is followed on the way."""
    folders = [it for it in PROJECT if it.exists()]
    in_guest(f"tar -C / -cf /host/exchange/out.tar {quoted(folders)}")
    os.mkdir("out")
    subprocess.run(["tar", "-Cout", "-xf", "exchange/out.tar"], check=True)
    for folder in folders:
        unpacked = Path.cwd() / "out" / folder.relative_to("/")
        if unpacked.resolve() != unpacked:
            sys.exit(f"the guest has replaced {folder} by a link")
        starts = ["/", "/**/"] if folder == GIT else [".git/", ".git/**/"]
        kept = [start + name for start in starts for name in IN_GIT] + SECRETS + SETTINGS
        kept += [f"/{PROBE.parent.name}"] + (["/.git"] if (folder / ".git").is_file() else [])
        mirror = ["rsync", "-rlpt", "--checksum", "--delete", *(f"--exclude={it}" for it in kept)]
        subprocess.run([*mirror, f"{unpacked}/", folder], check=True)


def destroy() -> None:
    try:
        machine = os.pidfd_open(int(Path("pid").read_text()))
    except (FileNotFoundError, ProcessLookupError):
        pass
    else:
        signal.pidfd_send_signal(machine, signal.SIGKILL)
        select.select([machine], [], [])
    shutil.rmtree(os.getcwd())


step, *arguments = sys.argv[1:]
if step == "create":
    create()
else:
    os.chdir(arguments[0])
    {"copy_in": copy_in, "exec": run, "copy_out": copy_out, "destroy": destroy}[step](
        *arguments[1:]
    )
