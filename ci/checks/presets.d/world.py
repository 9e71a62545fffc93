"""The network and the user that the checks run in."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from web import Web

ADDRESS = "192.88.99.10"
NAMES = ["api.anthropic.com", "api.openai.com", "generativelanguage.googleapis.com", "github.com"]
NAMES += [
    "registry.npmjs.org",
    *(f"{it}.corp.test" for it in ("models", "maven", "git", "db", "docs")),
]
TIMEOUT = 300
NO_NAMESPACES = 'echo 0 >/proc/sys/user/max_user_namespaces && exec "$@"'


def run(*words: str | Path, cwd: Path | None = None, env: dict[str, str] | None = None) -> str:
    done = subprocess.run(words, cwd=cwd, env=env, check=True, capture_output=True, text=True)
    return done.stdout


@dataclass
class User:
    web: Web
    home: Path
    project: Path
    env: dict[str, str]

    def write(self, name: str, text: str) -> None:
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(text)

    def on_host(self, script: str) -> str:
        return run("sh", "-ec", script, cwd=self.project, env=self.env)

    def start(self, flags: str, *command: str) -> "subprocess.Popen[str]":
        words = [os.environ["MCPEVAL"], "sandbox", "run", *flags.split(), "--", *command]
        if os.environ.get("NO_NAMESPACES"):
            words = ["unshare", "--map-root-user", "sh", "-c", NO_NAMESPACES, "sh", *words]
        return subprocess.Popen(
            words,
            cwd=self.project,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def sandboxed(self, flags: str, *command: str) -> str:
        """What it printed, which is also shown."""
        printed, _ = self.start(flags, *command).communicate(timeout=TIMEOUT)
        print(printed[-4000:], file=sys.stderr)
        return printed


class World:
    def __init__(self, folder: Path) -> None:
        self.folder, self.home = folder, folder / "home"
        folder.chmod(0o755)
        run("sh", "-ec", f"ip link set lo up; ip address add {ADDRESS} dev lo")
        accounts = Path("/etc/passwd").read_text().replace(":/root:", f":{self.home}:")
        hosts = f"127.0.0.1 localhost\n{ADDRESS} {' '.join(NAMES)}\n"
        for name, text in [("passwd", accounts), ("hosts", hosts)]:
            (folder / name).write_text(text)
            run("mount", "--bind", folder / name, f"/etc/{name}")
        self.web = Web(folder, ADDRESS, NAMES)

    def fresh(self, name: str) -> User:
        shutil.rmtree(self.home, ignore_errors=True)
        project = self.home / "code" / name
        project.mkdir(parents=True)
        env = {"HOME": str(self.home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
        env |= {"SHELL": "/bin/bash", "SSL_CERT_FILE": str(self.web.authority)}
        user = User(self.web, self.home, project, env)
        user.write(".gitconfig", "[user]\nname = Ada\nemail = ada@corp.test\n")
        return user
