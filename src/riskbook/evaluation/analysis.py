"""What a resampler works with: the models bound to one dataset, and their apparent and held-out predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from riskbook.arrays import lazy
from riskbook.cohort import Dataset
from riskbook.errors import InputError, option
from riskbook.evaluation import folds, likelihood
from riskbook.evaluation.comparison import Comparison, naming_the_model
from riskbook.evaluation.groups import subgroups
from riskbook.evaluation.sample import Sample
from riskbook.evaluation.targets import Prediction, Target
from riskbook.formula.expression import all_columns
from riskbook.inference.imputation import impute_within_folds
from riskbook.models.protocol import Learner


class Analysis:
    """The comparison in one dataset. `learners` has each model, bound to its rows.

    Attributes
    ----------
    imputation : int
        The dataset's number, which gives it random streams of its own.
    nested : dict
        For each pair of nested models, the smaller and the larger.
    """

    def __init__(
        self,
        comparison: Comparison,
        target: type[Target],
        dataset: Dataset,
        learners: Mapping[str, Learner],
        imputation: int,
    ) -> None:
        self.comparison, self.target, self.dataset, self.imputation = comparison, target, dataset, imputation
        self.nested = likelihood.nestings(comparison.models, learners, comparison.pairs)
        self.learners = likelihood.without_twins(learners, self.nested)

    @lazy
    def apparent(self) -> Sample:
        """The predictions of the models that were fitted to everyone."""
        models = self.comparison.models
        fitted = {name: Prediction(learner(self.dataset.outcome)) for name, learner in self.learners.items()}
        # A flexible model's own fit knows who had the event, which would pass for drop-out that depends on risk.
        honest = {name: each for name, each in fitted.items() if not models[name].slow}
        if self.comparison.is_cross_validated and len(honest) < len(models):
            honest = self._first_split[1] | honest
        return Sample(self.comparison, self._targets(self.dataset, honest), fitted)

    @lazy
    def held_out(self) -> Sample:
        """The predictions that tables and figures show: those of the first split, if there is one."""
        return self._held_out(*self._first_split) if self.comparison.is_cross_validated else self.apparent

    def split(self, repeat: int) -> Sample:
        """Split the rows into folds, and give each row the predictions of the models that were fitted without it."""
        return self._held_out(*self._out_of_fold(repeat)) if repeat else self.held_out

    @lazy
    def imputes_within_folds(self) -> bool:
        """Whether a split needs imputations of its own: the dataset's were made with everyone's outcome."""
        if self.comparison.is_cross_validated and self.dataset.imputed is None:
            raise InputError(
                "Cross-validation must know which values were imputed, but the imputations do not list the same "
                f"people in the same order. Name the column that identifies them with {option.id}, or give "
                f"{option.folds:0} for apparent values."
            )
        return self.comparison.is_cross_validated and bool(self.dataset.imputed)

    @lazy
    def _first_split(self) -> tuple[Dataset, dict[str, Prediction]]:
        return self._out_of_fold(0)

    def _out_of_fold(self, repeat: int) -> tuple[Dataset, dict[str, Prediction]]:
        comparison, dataset, learners = self.comparison, self.dataset, self.learners
        models, seed = comparison.models, (comparison.plan.seed, self.imputation, repeat)
        fold = folds.assign(dataset, comparison.plan.folds, seed)
        comparison.resampling = comparison.resampling._replace(
            folds=int(fold.max()) + 1, imputed_in_folds=self.imputes_within_folds
        )
        if not (repeat or self.imputation):
            for name, model in models.items():
                with naming_the_model(name, models):
                    model.check_folds(learners[name], fold, comparison.cohort)
        if self.imputes_within_folds:
            used = all_columns(*(model.columns for model in models.values()))
            dataset = impute_within_folds(dataset, used, fold, seed)
            cohort = replace(comparison.cohort, datasets=[dataset])
            bound = {name: model.bind(cohort, comparison.horizons)[0] for name, model in models.items()}
            learners = likelihood.without_twins(bound, self.nested)
        return dataset, folds.predict(models, learners, dataset.outcome, fold, comparison.plan.jobs)

    def _held_out(self, dataset: Dataset, predictions: dict[str, Prediction]) -> Sample:
        if dataset is not self.dataset:
            return Sample(self.comparison, self._targets(dataset, predictions), predictions)
        refitted = {name: each for name, each in predictions.items() if self.comparison.models[name].refits}
        return replace(self.apparent, predictions={**self.apparent.predictions, **refitted})

    def _targets(self, dataset: Dataset, predictions: Mapping[str, Prediction]) -> Sequence[Target]:
        comparison = self.comparison
        groups, notes = subgroups(dataset, comparison.plan.by, comparison.cohort.fewest_rows)
        if dataset is comparison.cohort.datasets[0]:
            comparison.notes += notes
        return self.target.each(comparison, dataset, groups, predictions)
