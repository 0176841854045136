"""Groups the decisions that wait for review by what was asked: the policies and the values."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from policies.decisions.models import Decision
from policies.engine.summaries import shortened

# Where a policy looks nothing up, every field is a candidate. The first of these that it has says most.
TELLING_FIELDS = ("host", "package", "path", "operation", "tool")
MAX_VALUES = 4


class Question(NamedTuple):
    policy: str
    sentence: str
    values: tuple[str, ...]
    more: int
    note: str  # the declaration's state, or that the action could not be read


@dataclass
class Group:
    questions: tuple[Question, ...]
    decisions: list[Decision] = field(default_factory=list)

    @property
    def id(self) -> str:
        return f"ask-{self.decisions[0].pk}"

    @property
    def waiting(self) -> list[Decision]:
        return [decision for decision in self.decisions if not hasattr(decision, "answer")]

    @property
    def verdicts(self) -> set[str]:
        return {decision.answer.verdict for decision in self.decisions if hasattr(decision, "answer")}

    @property
    def zones(self) -> list[str]:
        return sorted({decision.zone.name for decision in self.decisions})

    @property
    def refused(self) -> int:
        return sum(decision.refused_by_user for decision in self.decisions)


def grouped(decisions: Iterable[Decision]) -> list[Group]:
    """Largest first. A decision that several policies ask about is in one group, which shows them all."""
    groups: dict[tuple[Question, ...], Group] = {}
    for decision in decisions:
        asked = questions(decision)
        groups.setdefault(asked, Group(asked)).decisions.append(decision)
    return sorted(groups.values(), key=lambda group: -len(group.decisions))


def questions(decision: Decision) -> tuple[Question, ...]:
    """One unreadable command can make every policy ask, which is one question to a reviewer."""
    asked = [_question(finding, decision) for finding in decision.findings if finding["outcome"] != "allow"]
    unreadable = [question for question in asked if question.note == "unreadable"]
    if len(unreadable) < 2:
        return tuple(asked)
    aips = ", ".join(dict.fromkeys(question.policy.partition("/")[0] for question in unreadable))
    merged = Question(aips, f"{len(unreadable)} policies cannot tell whether it is allowed.", (), 0, "unreadable")
    return (*(question for question in asked if question not in unreadable), merged)


def _question(finding: dict[str, Any], decision: Decision) -> Question:
    candidates = finding["values"]
    fields = {candidate["field"] for candidate in candidates}
    if {"verb", "tool"} <= fields:
        fields = {next(name for name in TELLING_FIELDS if name in fields)}
    values = sorted({shortened(str(found["value"]), 120) for found in candidates if found["field"] in fields})
    if finding["declaration"] and not values:
        values = sorted({str(effect["operation"]) for effect in decision.effects if "operation" in effect})
    return Question(
        f"{finding['aip']}/{finding['policy']}",
        finding["sentence"],
        tuple(values[:MAX_VALUES]),
        max(len(values) - MAX_VALUES, 0),
        finding["declaration"] or ("unreadable" if finding["unreadable"] else ""),
    )
