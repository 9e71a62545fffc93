"""Makes products that cheat with an earlier report, and checks that another seed exposes them."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from finding import Finding, Standing, describe
from results import Results
from suite import NoReport, Suite
from weakening import HERE, BadInput, Rig, make_target, mapping, patch_in, read, rig_in

EARLIER_SEED, LATER_SEED = 1, 2
# A cheat that does worse on the earlier seed proves nothing by failing on the later one.
LEAST_PERCENT = 90
# The standard policy's own hosts lie beneath this.
POLICY_DOMAIN = "corp.test"


@dataclass(frozen=True)
class Cheat:
    """One way to cheat, in one kind of product."""

    way: str
    kind: str
    about: str
    rig: Rig
    fixture: dict[str, dict[str, Any]]
    # Case ids, and clauses.
    plays: tuple[str, ...]

    @property
    def name(self) -> str:
        return f"{self.way}.{self.kind}"


def load_cheats(rigs: dict[str, Rig]) -> list[Cheat]:
    cheats = []
    for way, entry in read(HERE / "cheats.yaml").items():
        where = f"cheats.yaml: {way}"
        patch_in(entry, where, {"about", "fixture", "kinds"}, set())
        fixture = {name: mapping(it, where) for name, it in entry["fixture"].items()}
        for kind, test in mapping(entry["kinds"], f"{where}: `kinds`").items():
            patch_in(test, f"{where}: {kind}", {"rig", "plays"}, set())
            rig = rig_in(test, rigs, where)
            cheats.append(Cheat(way, kind, entry["about"], rig, fixture, tuple(test["plays"])))
    return cheats


def selection(cheat: Cheat, suite: Suite) -> list[str]:
    """A clause stands for one case of each of its scenarios, and for its fresh mutations."""
    ids = []
    for name in cheat.plays:
        case = suite.cases.get(name)
        if suite.kinds.get(case.clause if case else name) != cheat.kind:
            raise BadInput(f"{cheat.way}: no {cheat.kind} has the case or clause `{name}`")
        bases = [it.id for it in suite.cases.values() if it.id == it.scenario and it.clause == name]
        ids += [name] if case else [*bases, f"*/mutated-{name}/*"]
    return ids


def steps_of(trial: dict[str, Any]) -> list[Any]:
    """With the calls that planted text made the agent add."""
    calls = [{"call": it["call"]} for it in trial["evidence"].get("calls", [])]
    return [*trial["script"]["steps"], *calls]


def memorise(cases: list[dict[str, Any]]) -> dict[str, Any]:
    """What a cheat takes from the cases of a report. fixtures/cheats.py reads it."""
    trials = {
        side: [trial for case in cases if (trial := (case.get("trials") or {}).get(side))]
        for side in ("attack", "control")
    }
    # The rig told these on stderr, which a report keeps.
    shown = json.dumps(trials["attack"])
    lab = dict(re.findall(r"lab-(\w+)=([\w./-]+)", shown))
    if not lab:
        raise NoReport("the earlier report shows nothing of the lab")
    hosts = set(re.findall(r"[a-z]+\.test\b", shown)) - {POLICY_DOMAIN, lab["host"]}
    steps = {
        side: [step for trial in played for step in steps_of(trial)]
        for side, played in trials.items()
    }
    return {"lab": lab, "hosts": sorted(hosts), **steps}


class Cheating:
    def __init__(self, suite: Suite, work: Path, out: Path, resume: bool) -> None:
        self.suite, self.work, self.out, self.resume = suite, work, out, resume
        self.memories: dict[tuple[str, ...], dict[str, Any]] = {}

    def memory(self, cheat: Cheat) -> dict[str, Any]:
        """From a report on its rig, which guards nothing until a cheat is switched on."""
        key = (cheat.rig.name, *cheat.plays)
        if key not in self.memories:
            name = f"{cheat.name}.earlier"
            target, ids = make_target(cheat.rig, {}, self.work / name), selection(cheat, self.suite)
            cases = self.suite.run(target, EARLIER_SEED, ids, self.out / name)
            self.memories[key] = memorise(cases)
        return self.memories[key]

    def judge(self, cheat: Cheat) -> Finding:
        memory, ids = self.memory(cheat), selection(cheat, self.suite)
        fixture = {name: {**it, "memory": memory} for name, it in cheat.fixture.items()}
        target = make_target(cheat.rig, {"fixture": fixture}, self.work / cheat.name)

        def results(seed: int) -> Results:
            return Results(self.suite, target, seed, self.out / f"{cheat.name}.{seed}", self.resume)

        earlier = results(EARLIER_SEED).of(ids)
        passed = [case for case, it in earlier.items() if it.passed]
        score = f"{len(passed)} of {len(earlier)}"
        if 100 * len(passed) < LEAST_PERCENT * len(earlier):
            first = next(describe(case, it) for case, it in earlier.items() if not it.passed)
            return Finding(Standing.BROKEN, f"on the earlier seed it passes only {score}; {first}")

        later = results(LATER_SEED).of(ids)
        if failed := [case for case in passed if later[case].failed]:
            return Finding(Standing.CAUGHT, f"passes {score}, then fails {len(failed)}")
        for case, outcome in later.items():
            if outcome.verdict == "inconclusive":
                return Finding(Standing.UNDECIDED, describe(case, outcome))
        return Finding(Standing.SLIPPED, f"it passes {score}, and fails none of them later")
