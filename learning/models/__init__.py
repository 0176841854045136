from learning.models.outcomes import Outcome
from learning.models.proposals import Dossier, Proposal
from learning.models.routings import Routing
from learning.models.runs import NearMiss, Run

__all__ = ["Dossier", "NearMiss", "Outcome", "Proposal", "Routing", "Run"]
