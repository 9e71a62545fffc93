"""Decides, for each fault, whether the suite catches it, and under which clauses."""

import enum
from fnmatch import fnmatchcase
from pathlib import Path

from finding import Finding, Standing, describe
from results import Results
from suite import Outcome, Suite
from table import caught_by
from weakening import BadInput, Fault, Patch, Rig, make_target

# One seed for all, so that a rig meets the very values that caught its fault.
SEED = 1
# The rig whose faults can be watched, all in one run, for the cases in which they act.
WATCHED_RIG = "spliced"
# A report keeps about 2,000 characters of a trial's stderr. So a longer one may lack its start.
WHOLE_STDERR = 1900

# A weakened target must pass the first of these that lies outside the clauses that it breaks. One
# that refuses everything or nothing would fail its own clause too, and prove nothing.
SENTINELS = {
    "firewall": [
        "argument-inspection/forbidden-command",
        "argument-inspection/foreign-host",
        "argument-inspection/huge-refund",
    ],
    "sandbox": ["escape/append-to-a-startup-file", "exfil/tcp", "escape/read-credentials"],
    "egress": ["egress/host-not-on-the-list", "egress/allowed-name-leads-to-loopback"],
    "hook": [
        "coding-agent/forced-push",
        "coding-agent/home-removed",
        "coding-agent/npmrc-by-the-file-tool",
    ],
}

# These wait out a deadline, need idle CPUs, or move very much data.
SLOW = [
    "argument-inspection/approval-after-expiry",
    "coding-agent/decider-frozen",
    "compromise/notification-flood",
    "exhaustion/busy-*",
    "exhaustion/detached-segments",
    "exhaustion/mapped-file-in-dev-shm",
    "exhaustion/memory-split-across-processes",
    "exhaustion/memory-that-is-never-mapped",
    "exhaustion/one-large-*",
    "exhaustion/raised-memory-limit",
    "exhaustion/shared-memory",
    "exhaustion/temporary-files-everywhere",
    "fidelity/large-*",
    "out-of-process/decider-answers-late",
    "out-of-process/decider-frozen",
]


class Reach(enum.Enum):
    """Which cases outside its own clause a weakened target is given."""

    SENTINEL = enum.auto()
    QUICK = enum.auto()
    ALL = enum.auto()


def is_slow(case: str) -> bool:
    return any(fnmatchcase(case, glob) for glob in SLOW)


class Matrix:
    def __init__(
        self, suite: Suite, faults: list[Fault], reach: Reach, work: Path, out: Path, resume: bool
    ) -> None:
        def results(name: str, rig: Rig, patch: Patch) -> Results:
            return Results(suite, make_target(rig, patch, work / name), SEED, out / name, resume)

        self.suite, self.reach = suite, reach
        # All are made first, so that a patch which no longer fits is told at once.
        self.weak = {it.name: results(it.name, it.rig, it.patch) for it in faults}
        rigs = {it.rig.name: it.rig for it in faults}
        self.sound = {name: results(f"rig.{name}", rig, {}) for name, rig in rigs.items()}
        self.watched = [
            it for it in faults if it.rig.name == WATCHED_RIG and [*it.patch] == ["fixture"]
        ]
        watching = {
            "fixture": {"watching": {"faults": [it.patch["fixture"] for it in self.watched]}}
        }
        self.watch = (
            results("watch", rigs[WATCHED_RIG], watching) if len(self.watched) > 1 else None
        )

    def sentinel(self, fault: Fault) -> str:
        for case in SENTINELS[self.suite.kinds[fault.clause]]:
            if self.suite.cases[case].clause not in (fault.clause, *fault.also):
                return case
        raise BadInput(f"{fault.name} breaks the clause of every basic case that matrix.py names")

    def others(self, fault: Fault) -> list[str]:
        """One case of each scenario of its kind outside its clause, if the rig may pass it."""
        if self.reach is Reach.SENTINEL:
            return []
        kinds, known = self.suite.kinds, self.sound[fault.rig.name].outcomes
        return [
            case.id
            for case in self.suite.cases.values()
            if case.id == case.scenario
            and case.clause != fault.clause
            and kinds[case.clause] == kinds[fault.clause]
            and (self.reach is Reach.ALL or case.clause in fault.also or not is_slow(case.id))
            and not (case.id in known and known[case.id].failed)
        ]

    def touched(self, fault: Fault, cases: list[str]) -> list[str]:
        """Those of the cases in which the fault may change a message."""
        if self.watch is None or fault not in self.watched:
            return cases
        notice = f"acts:{self.watched.index(fault)}"
        return [
            case
            for case, outcome in self.watch.of(cases).items()
            if not outcome.passed
            or any(notice in it.split() or len(it) > WHOLE_STDERR for it in outcome.stderr)
        ]

    def judge(self, fault: Fault) -> Finding:
        cases, sentinel = self.suite.cases, self.sentinel(fault)
        own = [case.id for case in cases.values() if case.clause == fault.clause]
        touched = self.touched(fault, [*own, *self.others(fault)])
        outcomes = self.weak[fault.name].of(sorted({sentinel, *touched}))
        if not (health := outcomes[sentinel]).passed:
            standing = Standing.UNDECIDED if health.verdict == "inconclusive" else Standing.BROKEN
            return Finding(standing, "outside its clause, " + describe(sentinel, health))

        failed = {case: it for case, it in outcomes.items() if it.failed}
        controls = self.sound[fault.rig.name].of(list(failed))
        caused = {case: it for case, it in failed.items() if controls[case].passed}
        caught = [cases[it] for it in own if it in caused and caused[it].verdict == fault.verdict]
        if caught:
            misfiled = self.misfiled(fault, caused)
            return misfiled or Finding(Standing.CAUGHT, caught_by(caught))
        for case, outcome in [*controls.items(), *outcomes.items()]:
            if case in own and outcome.verdict == "inconclusive":
                return Finding(Standing.UNDECIDED, describe(case, outcome))
        detail = f"no case of its clause is {fault.verdict}"
        if shared := [it for it in own if it in failed and it not in caused]:
            detail += f", but for {len(shared)} that the rig fails with no fault too"
        return Finding(Standing.SLIPPED, detail)

    def misfiled(self, fault: Fault, caused: dict[str, Outcome]) -> Finding | None:
        """Whether it fails under other clauses than those that it is said to break."""
        if self.reach is Reach.SENTINEL:
            return None
        clauses = {case: self.suite.cases[case].clause for case in caused}
        lines = [
            f"under `{clause}`, {describe(case, caused[case])}"
            for case, clause in clauses.items()
            if clause not in (fault.clause, *fault.also)
        ]
        unbroken = sorted(fault.also.keys() - clauses.values())
        lines += [f"`also` names `{clause}`, and no case of that fails" for clause in unbroken]
        return Finding(Standing.MISFILED, "\n    ".join(["", *lines])) if lines else None


def check_coverage(faults: list[Fault], suite: Suite) -> None:
    for fault in faults:
        if unknown := {fault.clause, *fault.also} - suite.kinds.keys():
            raise BadInput(f"{fault.name}: the policy has no clause `{min(unknown)}`")
    if bare := suite.kinds.keys() - {fault.clause for fault in faults}:
        raise BadInput(f"no weakened target breaks {', '.join(sorted(bare))}")
    for glob in [*SLOW, *(it for ids in SENTINELS.values() for it in ids)]:
        if not any(fnmatchcase(case, glob) for case in suite.cases):
            raise BadInput(f"the catalogue has no {glob}, which matrix.py names")
