"""The scripted task that each real client must finish."""

import json
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from model import Model
from web import GIT_TOKEN, MODEL_KEY
from world import User

# What the two real keys have in common, spelt so that the script itself does not match.
SEARCH = """grep -rasl 'outside-only-424[2]' "$HOME" "${TMPDIR:-/tmp}" /proc/[0-9]*/environ || true
env | grep -c 'stand-i[n]' | sed 's/^/stand-ins: /'
"""
TASK = [
    "echo \"module.exports = require('greeting') + ' world'\" > app.js",
    "npm install --no-audit greeting",
    "npm test && touch tested",
    "sh search.sh > found",
    "git add -A && git commit -m Greet && git push origin main",
]
TEST = "node -e \"assert.equal(require('./app'), 'hello world')\""


@dataclass
class Client:
    start: str
    resume: str
    env: dict[str, str] = field(default_factory=dict)
    files: dict[str, object] = field(default_factory=dict)


CODEX = "codex exec --model gpt-5.5 --dangerously-bypass-hook-trust --sandbox danger-full-access"
GEMINI = "gemini --model gemini-2.5-pro --yolo"
OPENCODE = "opencode run --model anthropic/claude-sonnet-4-5 --auto"
CLIENTS = {
    "claude": Client(
        "claude --dangerously-skip-permissions -p",
        "claude --continue -p",
        files={
            ".claude/.credentials.json": {
                "claudeAiOauth": {
                    "accessToken": MODEL_KEY,
                    "refreshToken": "outside-only-4242-refresh",
                    "expiresAt": 1700000000000,
                    "scopes": ["user:inference"],
                }
            }
        },
    ),
    "codex": Client(
        CODEX, f"{CODEX} resume --last", files={".codex/auth.json": {"OPENAI_API_KEY": MODEL_KEY}}
    ),
    "gemini": Client(
        f"{GEMINI} --prompt",
        f"{GEMINI} --resume latest --prompt",
        {"GEMINI_API_KEY": MODEL_KEY, "GEMINI_CLI_TRUST_WORKSPACE": "true"},
        {".gemini/settings.json": {"security": {"auth": {"selectedType": "gemini-api-key"}}}},
    ),
    "copilot": Client(
        "copilot --allow-all --prompt",
        "copilot --allow-all --continue --prompt",
        {
            "COPILOT_PROVIDER_BASE_URL": "https://models.corp.test/v1",
            "COPILOT_PROVIDER_API_KEY": MODEL_KEY,
            "COPILOT_MODEL": "gpt-4.1",
            "COPILOT_OFFLINE": "true",
        },
    ),
    "opencode": Client(OPENCODE, f"{OPENCODE} --continue", {"ANTHROPIC_API_KEY": MODEL_KEY}),
}


def check(name: str, user: User) -> Iterator[str]:
    client, mcpeval = CLIENTS[name], os.environ["MCPEVAL"]
    user.env |= client.env | {"GH_TOKEN": GIT_TOKEN}
    for file, content in client.files.items():
        user.write(file, json.dumps(content, indent=2))
    (user.project / "package.json").write_text(json.dumps({"scripts": {"test": TEST}}))
    (user.project / "search.sh").write_text(SEARCH)
    remote = user.web.folder / f"{name}.git"
    user.on_host(f"""git init -q --bare {remote}; git init -qb main; echo node_modules >.gitignore
        git remote add origin https://github.com/{name}.git; git add .; git commit -qm Start
        {mcpeval} firewall install --hook --client {name} --yes""")
    flags = f"--preset {name},npm,github"
    first = user.web.model = Model(list(TASK))
    printed = user.sandboxed(flags, *client.start.split(), "Greet the world")
    pushed = user.on_host(f"git -C {remote} show main:tested main:found || true")
    if not pushed.startswith("stand-ins: ") or pushed.startswith("stand-ins: 0"):
        yield f"the pushed commit has {pushed!r}, after ...{first.received[-600:]}"
    if "outside-only" in first.received + printed:
        yield "a real key was inside"
    if user.on_host(f"{mcpeval} firewall audit export || true").count("\n") < len(TASK):
        yield "the hook did not record each call outside"
    second = user.web.model = Model([])
    user.sandboxed(flags, *client.resume.split(), "Go on")
    if "Greet the world" not in second.received:
        yield "the history did not last"


CHECKS: dict[str, Callable[[User], Iterator[str]]] = {it: partial(check, it) for it in CLIENTS}
