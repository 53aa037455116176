"""What the new version can do that the old could not."""

from __future__ import annotations

from skill_eval.history.results import Capabilities, CapabilityChange
from skill_eval.skill.fingerprint import stored_name


def compare_capabilities(
    before: Capabilities, after: Capabilities, same_rules: bool, same_files: bool
) -> tuple[CapabilityChange, list[str]]:
    """The change, and notes on how far it can be trusted."""
    change = CapabilityChange(_beyond(after, before), _beyond(before, after))
    if same_rules or not any(change):
        return change, []
    if not same_files:
        return change, [
            "The baseline's capabilities were derived by other rules, so some may only be newly seen."
        ]
    seen = ", ".join(item for items in change.gained.values() for item in items)
    notes = [f"Newer rules see these capabilities in the same files: {seen}."] if seen else []
    return CapabilityChange({}, {}), notes


def count_of(change: CapabilityChange | None) -> str:
    """What was gained, as a reason to fail; empty if nothing was."""
    count = sum(map(len, change.gained.values())) if change else 0
    return f"{count} new {'capability' if count == 1 else 'capabilities'}" if count else ""


def _beyond(these: Capabilities, those: Capabilities) -> Capabilities:
    extra = {
        kind: sorted(set(map(stored_name, items)) - set(map(stored_name, those.get(kind, ()))))
        for kind, items in these.items()
    }
    return {kind: items for kind, items in extra.items() if items}
