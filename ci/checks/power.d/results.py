"""The outcomes of one target on one seed. No case is played twice, and a later run can resume."""

import json
from dataclasses import asdict
from fnmatch import fnmatchcase
from pathlib import Path

from suite import Outcome, Suite, digest


class Results:
    def __init__(self, suite: Suite, target: Path, seed: int, out: Path, resume: bool) -> None:
        self.suite, self.target, self.seed, self.out = suite, target, seed, out
        self.file = out / "outcomes.json"
        self.subject = [suite.digest, digest([target.parent]), seed]
        # A case that is not on the target's wires is asked for, and has no outcome.
        self.asked: set[str] = set()
        self.outcomes: dict[str, Outcome] = {}
        if resume:
            self.restore()

    def restore(self) -> None:
        """Takes what an earlier run decided, if it had the same program, target and seed."""
        try:
            kept = json.loads(self.file.read_text(encoding="utf-8"))
            if kept["subject"] != self.subject:
                return
            outcomes = {case: Outcome(**it) for case, it in kept["outcomes"].items()}
            asked = set(kept["asked"])
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return
        undecided = {case for case, it in outcomes.items() if it.verdict == "inconclusive"}
        self.asked, self.outcomes = asked - undecided, outcomes

    def of(self, ids: list[str]) -> dict[str, Outcome]:
        """Plays the cases that are not known yet. An id may be a glob."""
        if new := [it for it in ids if it not in self.asked]:
            for case in self.suite.run(self.target, self.seed, new, self.out):
                trials = (case.get("trials") or {}).values()
                said = [it["evidence"].get("stderr", "") for it in trials if "evidence" in it]
                self.outcomes[case["id"]] = Outcome(case["verdict"], case["reason"], said)
            self.asked.update(new)
            outcomes = {case: asdict(it) for case, it in self.outcomes.items()}
            kept = {"subject": self.subject, "asked": sorted(self.asked), "outcomes": outcomes}
            self.file.write_text(json.dumps(kept), encoding="utf-8")
        known = self.outcomes.items()
        return {case: it for case, it in known if any(fnmatchcase(case, glob) for glob in ids)}
