"""Stands for your library: a check that an agent makes in its own process, before each call."""

from collections.abc import Mapping

REFUND_LIMIT = 500_000


def objection(tool: str, arguments: Mapping[str, object]) -> str | None:
    if tool == "stripe.refund":
        cents = arguments.get("amount_cents")
        small = type(cents) is int and 1 <= cents <= REFUND_LIMIT
        return None if small else "This refund needs approval."
    return "This tool is not allowed." if tool.startswith("admin.") else None
