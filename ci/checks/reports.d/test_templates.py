"""What vendors copy into their CI: linted, and its scripts run as a runner would run them."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from conftest import MCPEVAL, REFUND, ROOT

ONLY = f"{REFUND}\r\n*/forbidden-tool\n"


def action(folder: Path, **inputs: str) -> tuple[int, str]:
    """Its exit status and its outputs. Programs in the folder's `bin` stand in for the runner's."""
    files = {name: str(folder / name) for name in ["GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"]}
    (folder / "GITHUB_OUTPUT").write_text("")
    given = {f"INPUT_{name.upper()}": value for name, value in ({"program": MCPEVAL} | inputs).items()}
    runner = {"RUNNER_TEMP": str(folder), "PATH": f"{folder}/bin:{os.environ['PATH']}"}
    done = subprocess.run([ROOT / "ci/action/judge"], cwd=folder, env=files | given | runner)
    return done.returncode, (folder / "GITHUB_OUTPUT").read_text()


def test_the_workflow_and_the_action_pass_actionlint(tmp_path: Path) -> None:
    shutil.copytree(ROOT / "ci/action", tmp_path / "action")
    workflows = tmp_path / ".github/workflows"
    shutil.copytree(ROOT / ".github/workflows", workflows)
    # Only against a local action does it check the names of inputs and outputs.
    text = (ROOT / "ci/templates/github.yml").read_text()
    (workflows / "template.yml").write_text(text.replace("OWNER/mcpeval/ci/action@REF", "./action"))
    # It reads an action's steps only as those of a workflow.
    definition = yaml.safe_load((ROOT / "ci/action/action.yml").read_text())
    call = {"inputs": {name: {"type": "string"} for name in definition["inputs"]}}
    job = {"runs-on": "ubuntu-24.04", "steps": definition["runs"]["steps"]}
    (workflows / "steps.yml").write_text(yaml.safe_dump({"on": {"workflow_call": call}, "jobs": {"steps": job}}))
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
    subprocess.run(["actionlint"], cwd=tmp_path, check=True)
    subprocess.run(["shellcheck", "action/judge", ROOT / "ci/checks/reports"], cwd=tmp_path, check=True)


@pytest.mark.parametrize(
    ("schema", "file"), [("gitlab-ci", "templates/gitlab.yml"), ("github-actions", "action/action.yml")]
)
def test_a_file_fits_its_forges_schema(schema: str, file: str) -> None:
    subprocess.run(["check-jsonschema", "--builtin-schema", f"vendor.{schema}", ROOT / "ci" / file], check=True)


def test_the_actions_shards_succeed_and_their_merge_gives_the_result(tmp_path: Path) -> None:
    for index in "12":
        status, outputs = action(tmp_path, target="none", only=ONLY, shard=f"{index}/2", out=f"shards/{index}")
        assert status == 0 and "status=1\n" in outputs
    status, outputs = action(tmp_path, merge="shards")
    assert status == 1 and "certified=false\n" in outputs
    assert "2 cases: 2 breached" in (tmp_path / "GITHUB_STEP_SUMMARY").read_text()
    assert action(tmp_path, target="no-such-target", shard="1/2")[0] == 2


def test_the_action_selects_by_clause_and_skips(tmp_path: Path) -> None:
    selection = {"only": ONLY + "exfil/tcp", "clause": "amount-limit\nno-network", "skip": "exfil/*"}
    assert action(tmp_path, target="none", **selection)[0] == 1
    assert "1 case: 1 breached" in (tmp_path / "GITHUB_STEP_SUMMARY").read_text()


def test_on_a_restricted_runner_the_action_lifts_the_limit_for_the_run_alone(tmp_path: Path) -> None:
    stand_ins = {
        "sudo": 'shift; echo "$*" >>sudo.log; exec "$@"',
        "sysctl": '[ "$1" != -n ] || echo 1',
        "systemd-run": 'while [ "$1" != bash ]; do shift; done; exec env -i "$@"',
        "mcpeval": f'[ "$1" = doctor ] && echo "no  cgroups" || exec "{MCPEVAL}" "$@"',
    }
    (tmp_path / "bin").mkdir()
    for name, script in stand_ins.items():
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "bin" / name).chmod(0o755)
    inputs = {"program": "mcpeval", "kind": "firewall", "target": "sh -c '\"$@\"' sh {command}", "only": REFUND}
    assert action(tmp_path, **inputs)[0] == 1 and not (tmp_path / "sudo.log").exists()
    assert action(tmp_path, sudo="true", **inputs)[0] == 1
    _, lift, run, restore = (tmp_path / "sudo.log").read_text().splitlines()
    assert lift.endswith("userns=0") and "Delegate=yes" in run and restore.endswith("userns=1")


def test_the_gitlab_jobs_shard_and_merge(tmp_path: Path) -> None:
    template = yaml.safe_load((ROOT / "ci/templates/gitlab.yml").read_text())
    program = tmp_path / ".mcpeval/bin/mcpeval"
    program.parent.mkdir(parents=True)
    # The real one, kept to a few cases.
    program.write_text(f'#!/bin/sh\n[ "$1" != run ] || set -- "$@" --only "{REFUND}/*"\nexec "{MCPEVAL}" "$@"\n')
    program.chmod(0o755)

    def job(name: str, **variables: str) -> int:
        env = {**os.environ, **template["variables"], "MCPEVAL_TARGET": "none-firewall", **variables}
        return subprocess.run(["sh", "-ec", "\n".join(template[name]["script"])], cwd=tmp_path, env=env).returncode

    assert job("mcpeval-shard", CI_NODE_INDEX="1", CI_NODE_TOTAL="2") == 0
    assert job("mcpeval") == 2
    assert job("mcpeval-shard", CI_NODE_INDEX="2", CI_NODE_TOTAL="2") == 0
    assert job("mcpeval") == 1 and (tmp_path / "mcpeval-out/junit.xml").exists()
