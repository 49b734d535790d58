"""What a prediction is of: the event by a horizon, or its rate over person-years."""

from riskbook.evaluation.targets.horizon import Horizon
from riskbook.evaluation.targets.person_years import PersonYears
from riskbook.evaluation.targets.target import Prediction, Target

__all__ = ["Horizon", "PersonYears", "Prediction", "Target"]
