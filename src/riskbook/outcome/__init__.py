"""What happened to whom and when: observed risk and censoring weights."""

from riskbook.outcome.outcome import ObservedRisks, Outcome, Role
from riskbook.outcome.steps import Steps
from riskbook.outcome.timeline import CENSORED, COMPETING, EVENT, Timeline

__all__ = ["CENSORED", "COMPETING", "EVENT", "ObservedRisks", "Outcome", "Role", "Steps", "Timeline"]
