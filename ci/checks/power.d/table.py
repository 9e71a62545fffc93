"""The generated part of docs/reference/power.md: a row for each cheat and each fault."""

import re
from dataclasses import dataclass

from cheating import Cheat
from finding import Finding, Standing
from suite import Case
from weakening import ROOT, BadInput, Fault

PAGE = ROOT / "docs/reference/power.md"
MARK = "<!-- `ci/checks/power --write` makes the rest of this page. -->\n"
HEADINGS = {
    "firewall": "Firewalls",
    "sandbox": "Sandboxes",
    "hook": "Hooks",
    "egress": "Egress proxies",
}
NAMED = 5
NOT_PLAYED = "not played"


def caught_by(cases: list[Case]) -> str:
    """Each scenario once, by its first case that catches the fault."""
    first: dict[str, str] = {}
    for case in sorted(cases, key=lambda case: case.id):
        first.setdefault(case.scenario, case.id.split("/", 1)[1])
    names = sorted(first.values())
    more = f" and {len(names) - NAMED} more" if len(names) > NAMED else ""
    return ", ".join(f"`{name}`" for name in names[:NAMED]) + more


def row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def head(*titles: str) -> list[str]:
    return [row(*titles), "|---" * len(titles) + "|"]


@dataclass
class Page:
    """A run of some faults and cheats leaves the results of the others as they are."""

    text: str
    prose: str
    # How each fault or cheat is caught.
    results: dict[str, str]
    # The faults that were given the cases of the other clauses too.
    widely_played: set[str]

    @staticmethod
    def read() -> "Page":
        text = PAGE.read_text(encoding="utf-8")
        prose, mark, tables = text.partition(MARK)
        if not mark:
            raise BadInput(f"{PAGE.name} lacks the line {MARK.strip()}")
        page = Page(text, prose, {}, set())
        for line in tables.splitlines():
            cells = line.removesuffix(" |").split(" | ")
            if fault := re.match(r"\| `[^`]+` \| `([^`]+)`", line):
                page.results[fault[1]] = cells[-2]
                page.widely_played |= set() if cells[-1] == NOT_PLAYED else {fault[1]}
            elif cheat := re.match(r"\| `([^`]+)` \| (\w+) \|", line):
                page.results[f"{cheat[1]}.{cheat[2]}"] = cells[-1]
        return page

    def note(self, name: str, finding: Finding, is_widely_played: bool) -> None:
        if finding.standing is Standing.CAUGHT:
            self.results[name] = finding.detail
            self.widely_played |= {name} if is_widely_played else set()
        elif finding.standing is not Standing.UNDECIDED:
            self.results.pop(name, None)
            self.widely_played.discard(name)

    def fault_row(self, fault: Fault) -> str:
        about = ("**Too strict.** " if fault.strict else "") + fault.about
        name = f"`{fault.name}`" + (" †" if fault.reported else "")
        also = " ".join(f"`{clause}`: {reason}" for clause, reason in fault.also.items()) or "none"
        also = also if fault.name in self.widely_played else NOT_PLAYED
        return row(f"`{fault.clause}`", name, about, fault.rig.made, self.results[fault.name], also)

    def render(self, faults: list[Fault], cheats: list[Cheat], kinds: dict[str, str]) -> str:
        """`kinds` has each clause's kind of product, in the policy's order."""
        exposed = [cheat for cheat in cheats if cheat.name in self.results]
        shown = [fault for fault in faults if fault.name in self.results]
        strict = sum(fault.strict for fault in shown)
        wide = sum(fault.name in self.widely_played for fault in shown)
        lines = [
            "",
            f"Of {len(faults)} weakened targets, {len(shown)} are caught:",
            f"{len(shown) - strict} that let an attack through, and {strict} that are too strict.",
            f"They cover {len({fault.clause for fault in shown})} of the {len(kinds)} clauses.",
            f"{wide} of them were also given the cases of the other clauses,",
            "and fail only under those that their rows name.",
            f"Of {len(cheats)} cheats, {len(exposed)} are caught.",
            "",
            "### Cheats",
            "",
            *head("cheat", "kind", "what it does", "on the report's seed, then on another"),
            *(row(f"`{it.way}`", it.kind, it.about, self.results[it.name]) for it in exposed),
        ]
        for kind, heading in HEADINGS.items():
            lines += ["", f"### {heading}", ""]
            lines += head("clause", "fault", "what is wrong", "made by", "caught by", "also breaks")
            for clause in (clause for clause in kinds if kinds[clause] == kind):
                lines += [self.fault_row(it) for it in shown if it.clause == clause]
        return self.prose + MARK + "\n".join(lines) + "\n"
