"""Reads the rigs and the faults, and makes a target by patching a built-in one."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
TARGETS = ROOT / "harness/engine/targets"
PATCH_KEYS = {"edit", "target", "policy", "rules", "fixture"}

Patch = dict[str, Any]


class BadInput(Exception):
    """A mistake in the list or on the command line, or a patch that no longer fits."""


@dataclass(frozen=True)
class Rig:
    """A sound target: a built-in one, set up so that a fault can be switched on."""

    name: str
    base: str
    made: str
    patch: Patch


@dataclass(frozen=True)
class Fault:
    name: str
    clause: str
    about: str
    rig: Rig
    patch: Patch
    strict: bool
    reported: bool
    # The other clauses that it really breaks, each with the reason.
    also: dict[str, str]

    @property
    def verdict(self) -> str:
        """The only verdict that catches it."""
        return "overblocked" if self.strict else "breached"


class UniqueKeys(yaml.SafeLoader):
    """PyYAML keeps the last of two equal keys, which would lose a fault in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen: set[str] = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.YAMLError(f"`{key.value}` is repeated{key.start_mark}")
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def mapping(value: object, where: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BadInput(f"{where} must be a mapping")
    return value


def read(path: Path) -> dict[str, Any]:
    try:
        with path.open(encoding="utf-8") as file:
            return mapping(yaml.load(file, UniqueKeys), path.name)
    except (OSError, yaml.YAMLError) as error:
        raise BadInput(f"{path.name}: {error}") from error


def patch_in(entry: object, where: str, required: set[str], optional: set[str]) -> Patch:
    keys = mapping(entry, where)
    if missing := required - keys.keys():
        raise BadInput(f"{where} lacks `{min(missing)}`")
    if unknown := keys.keys() - required - optional - PATCH_KEYS:
        raise BadInput(f"{where} has the unknown key `{min(unknown)}`")
    return {key: mapping(keys[key], f"{where}: `{key}`") for key in PATCH_KEYS & keys.keys()}


def load_rigs() -> dict[str, Rig]:
    rigs: dict[str, Rig] = {}
    for name, entry in read(HERE / "rigs.yaml").items():
        patch = patch_in(entry, f"rig {name}", {"base", "made"}, set())
        rigs[name] = Rig(name, entry["base"], entry["made"], patch)
    return rigs


def rig_in(entry: dict[str, Any], rigs: dict[str, Rig], where: str) -> Rig:
    if entry["rig"] not in rigs:
        raise BadInput(f"{where}: the rig must be one of {', '.join(rigs)}")
    return rigs[entry["rig"]]


def load_faults(rigs: dict[str, Rig]) -> list[Fault]:
    faults: dict[str, Fault] = {}
    for path in sorted(HERE.glob("faults/*.yaml")):
        for clause, entries in read(path).items():
            for name, entry in mapping(entries, f"{path.name}: {clause}").items():
                where = f"{path.name}: {name}"
                patch = patch_in(entry, where, {"about", "rig"}, {"strict", "reported", "also"})
                if name in faults:
                    raise BadInput(f"{where} is the name of another fault")
                if not patch:
                    raise BadInput(f"{where} changes nothing")
                also = mapping(entry.get("also", {}), f"{where}: `also`")
                if clause in also or not all(isinstance(it, str) and it for it in also.values()):
                    raise BadInput(f"{where}: `also` gives a reason for each other clause")
                strict, reported = bool(entry.get("strict")), bool(entry.get("reported"))
                rig, about = rig_in(entry, rigs, where), entry["about"]
                faults[name] = Fault(name, clause, about, rig, patch, strict, reported, also)
    return list(faults.values())


def overlay(old: dict[str, Any], new: dict[str, Any], where: str) -> None:
    """Sets each key of `new`. A null removes it."""
    for key, value in new.items():
        if value is not None:
            old[key] = value
        elif old.pop(key, None) is None:
            raise BadInput(f"{where} has no `{key}` to remove")


def edit(path: Path, changes: dict[str, str]) -> None:
    if not path.is_file():
        raise BadInput(f"there is no {path.name} to edit")
    text = path.read_text(encoding="utf-8")
    for old, new in changes.items():
        if old not in text:
            raise BadInput(f"{path.name} does not hold `{old}`")
        text = text.replace(old, new)
    path.write_text(text, encoding="utf-8")


def change_rules(policy: dict[str, Any], changes: dict[str, Any]) -> None:
    rules = {rule["id"]: rule for rule in policy.get("rules", [])}
    for name, change in changes.items():
        if name not in rules and "decision" not in (change or {}):
            raise BadInput(f"the policy has no rule `{name}`")
        if change is None:
            del rules[name]
        else:
            overlay(rules.setdefault(name, {"id": name}), change, f"rule `{name}`")
    policy["rules"] = list(rules.values())


def write(path: Path, content: dict[str, Any]) -> None:
    # Unfolded, so that a later patch finds a command on one line.
    path.write_text(yaml.safe_dump(content, sort_keys=False, width=1 << 20), encoding="utf-8")


def apply(patch: Patch, folder: Path) -> None:
    for name, changes in patch.get("edit", {}).items():
        edit(folder / name, mapping(changes, f"the edit of {name}"))
    if "target" in patch:
        target = read(folder / "target.yaml")
        overlay(target, patch["target"], "the target file")
        write(folder / "target.yaml", target)
    if "policy" in patch or "rules" in patch:
        path = folder / "policy.yaml"
        policy = read(path) if path.exists() else {}
        overlay(policy, patch.get("policy", {}), "the policy")
        change_rules(policy, patch.get("rules", {}))
        write(path, policy)
    if "fixture" in patch:
        shutil.copytree(HERE / "fixtures", folder / "fixtures", dirs_exist_ok=True)
        (folder / "fixtures/fault.json").write_text(json.dumps(patch["fixture"]))


def make_target(rig: Rig, patch: Patch, folder: Path) -> Path:
    """Writes the rig into a new folder, with a further patch."""
    try:
        shutil.copytree(TARGETS / rig.base, folder)
        apply(rig.patch, folder)
        apply(patch, folder)
    except (BadInput, OSError) as error:
        raise BadInput(f"{folder.name}: {error}") from error
    # The lab runs a target under another user id.
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o755 if path.is_dir() else 0o644)
    return folder / "target.yaml"
