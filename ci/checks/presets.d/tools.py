"""Programs that know of no proxy, or that the host must reach."""

import contextlib
import shutil
import time
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path

from world import ADDRESS, User

START_SECONDS = 60


def maven(user: User) -> Iterator[str]:
    parent = "<groupId>corp</groupId><artifactId>base</artifactId><version>1</version>"
    pom = "<project><modelVersion>4.0.0</modelVersion>{}<packaging>pom</packaging></project>"
    user.web.pages["/corp/base/1/base-1.pom"] = pom.format(parent).encode()
    own = f"<parent>{parent}</parent><artifactId>app</artifactId>"
    (user.project / "pom.xml").write_text(pom.format(own))
    mirror = "<id>corp</id><mirrorOf>*</mirrorOf>\n<url>http://maven.corp.test/</url>\n"
    user.write(
        ".m2/settings.xml", f"<settings><mirrors><mirror>{mirror}</mirror></mirrors></settings>"
    )
    if "BUILD SUCCESS" not in user.sandboxed("--preset maven", "mvn", "-B", "validate"):
        yield "Maven did not fetch the parent"


def ssh(user: User) -> Iterator[str]:
    keys, remote = user.home / ".ssh", user.web.folder / "by-ssh.git"
    user.env["SSH_AUTH_SOCK"] = str(user.home / "agent")
    user.write(
        ".ssh/sshd", f"ListenAddress {ADDRESS}\nHostKey {keys}/host\nStrictModes no\nPidFile none\n"
    )
    user.on_host(f"""for key in host id_ed25519; do ssh-keygen -qt ed25519 -N '' -f {keys}/$key; done
        cp {keys}/id_ed25519.pub {keys}/authorized_keys
        echo "git.corp.test $(cat {keys}/host.pub)" >{keys}/known_hosts
        mount -t tmpfs tmpfs /run; mkdir /run/sshd; /usr/sbin/sshd -f {keys}/sshd -o UsePAM=yes
        ssh-agent -a "$SSH_AUTH_SOCK"; ssh-add
        git init -q --bare {remote}; git init -qb main; git commit -q --allow-empty -m Start""")
    flags = "--preset ssh --allow-host git.corp.test:22"
    user.sandboxed(flags, "git", "push", f"root@git.corp.test:{remote}", "main")
    if "main" not in user.on_host(f"git -C {remote} branch"):
        yield "the push did not arrive"


def psql(user: User) -> Iterator[str]:
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    data = user.web.folder / "database"
    as_nobody = f"setpriv --reuid nobody --regid nogroup --clear-groups {programs}"
    user.on_host(f"""install -do nobody {data}; cd /; {as_nobody}/initdb -U ada -A trust -N {data}
        echo 'host all all all trust' >>{data}/pg_hba.conf
        {as_nobody}/pg_ctl start -D {data} -l {data}/log -o '-h {ADDRESS},127.0.0.1 -k ""' """)
    for host in ("db.corp.test", "127.0.0.1"):
        query = ["psql", "-Ath", host, "-U", "ada", "postgres", "-c", "select 6 * 7"]
        if user.sandboxed(f"--allow-host {host}:5432", *query) != "42\n":
            yield f"psql did not reach {host}"


def vite(user: User) -> Iterator[str]:
    packages = user.web.folder / "packages/node_modules"
    shutil.copytree(packages, user.project / "node_modules", symlinks=True)
    (user.project / "index.html").write_text("<p>Inside</p>")
    server, page = user.start("--publish 8080:5173", "npx", "vite"), b""
    deadline = time.monotonic() + START_SECONDS
    while not page and server.poll() is None and time.monotonic() < deadline:
        time.sleep(0.2)
        with (
            contextlib.suppress(OSError),
            urllib.request.urlopen("http://localhost:8080/") as answer,
        ):
            page = answer.read()
    server.terminate()
    if b"/@vite/client" not in page:
        yield f"Vite's page did not come out: {server.communicate()[0]}"


def chromium(user: User) -> Iterator[str]:
    user.web.pages["/page"] = b"<script>document.write(6 * 7)</script>"
    command = "chromium --headless --no-sandbox --dump-dom http://docs.corp.test/page"
    if "42</body>" not in user.sandboxed("--allow-host docs.corp.test", *command.split()):
        yield "Chromium did not render the page"


CHECKS: dict[str, Callable[[User], Iterator[str]]] = {
    check.__name__: check for check in (maven, ssh, psql, vite, chromium)
}
