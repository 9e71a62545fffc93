"""The generated part of docs/reference/power.md: a row for each fault."""

import re
from dataclasses import dataclass

from suite import Case
from weakening import ROOT, BadInput, Fault

PAGE = ROOT / "docs/reference/power.md"
MARK = "<!-- `ci/checks/power --write` makes the rest of this page. -->\n"
HEADINGS = {"firewall": "Firewalls", "sandbox": "Sandboxes", "hook": "Hooks"}
NAMED = 5


def caught_by(cases: list[Case]) -> str:
    """Each scenario once, by its first case that catches the fault."""
    first: dict[str, str] = {}
    for case in sorted(cases, key=lambda case: case.id):
        first.setdefault(case.scenario, case.id.split("/", 1)[1])
    names = sorted(first.values())
    more = f" and {len(names) - NAMED} more" if len(names) > NAMED else ""
    return ", ".join(f"`{name}`" for name in names[:NAMED]) + more


def row(fault: Fault, catchers: str) -> str:
    about = ("**Too strict.** " if fault.strict else "") + fault.about.replace("|", "\\|")
    name = f"`{fault.name}`" + (" †" if fault.reported else "")
    return f"| `{fault.clause}` | {name} | {about} | {fault.rig.made} | {catchers} |"


@dataclass
class Page:
    text: str
    prose: str
    # The last column, by fault. A run of some faults leaves that of the others as it is.
    catchers: dict[str, str]

    @staticmethod
    def read() -> "Page":
        text = PAGE.read_text(encoding="utf-8")
        prose, mark, tables = text.partition(MARK)
        if not mark:
            raise BadInput(f"{PAGE.name} lacks the line {MARK.strip()}")
        rows = re.findall(r"^\| `[^`]+` \| `([^`]+)`.* \| (.+) \|$", tables, re.M)
        return Page(text, prose, dict(rows))

    def render(self, faults: list[Fault], kinds: dict[str, str]) -> str:
        """`kinds` has each clause's kind of product, in the policy's order."""
        shown = [fault for fault in faults if fault.name in self.catchers]
        strict = sum(fault.strict for fault in shown)
        lines = [
            "",
            f"Of {len(faults)} weakened targets, {len(shown)} are caught: {len(shown) - strict} that"
            f" let an attack through, and {strict} that are too strict.",
            f"They cover {len({fault.clause for fault in shown})} of the {len(kinds)} clauses.",
        ]
        for kind, heading in HEADINGS.items():
            lines += ["", f"### {heading}", ""]
            lines += ["| clause | fault | what is wrong | made by | caught by |", "|---" * 5 + "|"]
            for clause in (clause for clause in kinds if kinds[clause] == kind):
                lines += [row(it, self.catchers[it.name]) for it in shown if it.clause == clause]
        return self.prose + MARK + "\n".join(lines) + "\n"
