"""What every kind of proposal provides."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, ClassVar
from uuid import UUID

from django.db.models import Model

from learning.models import Proposal
from learning.records import Answered, Records
from policies.decisions.impact import Change, Measure, impact
from policies.models import AIP
from policies.snapshot import Snapshot
from zones.models import Organization
from zones.tree import Tree
from zones.writing import Actor

ANSWERS_NEEDED = 3


class FallsShort(Exception):
    """Why something is not, or no longer, worth proposing."""

    def __init__(self, reason: str, progress: float = 1) -> None:
        super().__init__(reason)
        self.reason, self.progress = reason, progress


@dataclass
class Idea:
    """A change with its evidence. Unless it falls short, it becomes a proposal when there is room."""

    kind: "Kind"
    zone: int
    subject: dict[str, str]  # the proposal's aip, policy, table, value and expect, as far as they apply
    target: UUID
    title: str
    effect: str
    answers: Sequence[Answered] = ()
    days: list[dict[str, Any]] = field(default_factory=list)
    checks: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    shortfall: FallsShort | None = None

    def falling_short(self, shortfall: FallsShort) -> "Idea":
        return replace(self, shortfall=shortfall)


class Kind(ABC):
    name: ClassVar[str]
    label: ClassVar[str]
    undo_label: ClassVar[str] = "Undo"
    measure: ClassVar[Measure] = "outcome"
    returns_after_expiry: ClassVar[bool] = True
    always_tightens: ClassVar[bool] = False
    one_per_zone: ClassVar[bool] = False  # whether the zone is part of a proposal's identity

    @abstractmethod
    def find(self, records: Records) -> Iterator[Idea]:
        """Everything that holds in the window, and what nearly does."""

    @abstractmethod
    def check_again(self, proposal: Proposal, records: Records) -> Idea:
        """The same rules over the proposal's own window, extended to now. Raises FallsShort."""

    @abstractmethod
    def after(self, idea: Idea, today: Snapshot) -> Snapshot:
        """The policies as they would be."""

    @abstractmethod
    def apply(self, by: Actor, proposal: Proposal) -> None:
        """Makes the change, through the function that a change by hand uses."""

    @abstractmethod
    def undo(self, by: Actor, applied: Any) -> None:
        """Reverses the change, given the row that `applied` found."""

    @property
    @abstractmethod
    def model(self) -> type[Model]:
        """The model whose rows name the proposal that made them as they are."""

    def applied(self, proposal: Proposal) -> Any:
        """The row that still carries the proposal's change, if any."""
        return self.model._default_manager.filter(proposal=proposal.pk).first()

    def impact(self, idea: Idea, records: Records, since: datetime) -> list[Change]:
        return impact(records.snapshot, self.after(idea, records.snapshot), records.window(since), self.measure)

    def aips_relied_on(self, subject: dict[str, str], zone_id: int, today: Snapshot) -> list[str]:
        return [subject["aip"]]

    def identity(self, target: UUID, zone_id: int) -> tuple[UUID, int | None]:
        return target, zone_id if self.one_per_zone else None

    def dismissal_covers(self, dismissed_in: int, zone_id: int, tree: Tree) -> bool:
        return not self.one_per_zone or dismissed_in == zone_id


def require_answers(answers: Sequence[Answered], organization: Organization) -> str:
    """Returns the check that passed, in words."""
    reviewers, wanted = len({answer.by for answer in answers}), organization.min_reviewers
    if not answers:
        raise FallsShort("no answer supports it any more", 0)
    if len(answers) < ANSWERS_NEEDED:
        raise FallsShort(f"{len(answers)} of {ANSWERS_NEEDED} answers", len(answers) / ANSWERS_NEEDED)
    if reviewers < wanted:
        raise FallsShort(f"{reviewers} of {wanted} reviewers", reviewers / wanted)
    return (
        f"{len(answers)} answers from {counted(reviewers, 'reviewer')} agree; "
        f"it takes {ANSWERS_NEEDED} answers from at least {counted(wanted, 'reviewer')}."
    )


def forbid(contrary: Sequence[Answered], what: str, progress: float = 1) -> None:
    if reviewers := len({answer.by for answer in contrary}):
        raise FallsShort(f"{'one reviewer' if reviewers == 1 else f'{reviewers} reviewers'} {what}", progress)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def zone_names(zone_ids: Collection[int], tree: Tree, most: int = 8) -> str:
    names = [zone.name for zone in tree if zone.pk in zone_ids]
    return listed([*names[:most], f"{len(names) - most} more"] if len(names) > most else names)


def aip_of(proposal: Proposal) -> AIP:
    return AIP.objects.get(organization=proposal.organization_id, key=proposal.aip)
