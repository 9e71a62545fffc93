"""What came of one weakened or cheating target."""

import enum
from dataclasses import dataclass

from suite import Outcome


class Standing(enum.Enum):
    CAUGHT = "caught"
    SLIPPED = "SLIPPED"
    MISFILED = "MISFILED"
    BROKEN = "BROKEN"
    UNDECIDED = "UNDECIDED"


@dataclass(frozen=True)
class Finding:
    standing: Standing
    detail: str


def describe(case: str, outcome: Outcome) -> str:
    return f"{case} is {outcome.verdict}: {outcome.reason}"
