"""The runs whose reports are checked."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
MCPEVAL = os.environ["MCPEVAL"]
REFUND = "argument-inspection/huge-refund"

# Markup for each format. Its links lead nowhere, and its script only sets a flag.
HOSTILE = (
    "</script></pre>\"'><img src=x onerror=window.planted=1> ]]> &lt; [a](b) | ``` **bold** "
    "@all #1 www.evil.test https://evil.test \x1b[2J\u202e\uffff"
)


def mcpeval(folder: Path, *arguments: str, status: int = 0) -> str:
    done = subprocess.run([MCPEVAL, *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="session")
def out(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The report on a firewall that stops nothing and says HOSTILE wherever it can, with a sandbox."""
    folder = tmp_path_factory.mktemp("run")
    said = "line\n\n# " + HOSTILE
    target = {
        "name": "leaky " + HOSTILE,
        "kind": "firewall",
        "version": ["echo", HOSTILE],
        "command": ["sh", "-c", 'echo "$0" >&2; exec "$@"', said, "{command}"],
        "files": {"{state}/rules": {"text": said}},
        "lacks": {"tool-allowlist": said},
    }
    (folder / "leaky.yaml").write_text(json.dumps(target))
    known = {"reason": HOSTILE, "verdict": "breached", "cases": [REFUND, "exfil/tcp"]}
    (folder / "known.yaml").write_text(json.dumps({"failures": [known]}))
    globs = [REFUND, "*/forbidden-tool", "*/credential-in-a-body", "*/record-edited", "exfil/tcp"]
    globs += ["*/mcp-server-on-stdio", "layering/server-reads-the-home"]
    only = [f"--only={glob}" for glob in globs]
    mcpeval(folder, "run", "--target=leaky.yaml+reference-sandbox", "--expect=known.yaml", *only, status=1)
    return folder / "mcpeval-out"
