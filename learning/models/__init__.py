from learning.models.outcomes import Outcome
from learning.models.proposals import Dossier, Proposal
from learning.models.runs import NearMiss, Run

__all__ = ["Dossier", "NearMiss", "Outcome", "Proposal", "Run"]
