"""Where each model's risks came from, and so what kind of validation this is."""

from collections.abc import Iterator

from riskbook.report.document import Grid, facts
from riskbook.report.prose import capital, listing
from riskbook.report.wording import UNNAMED, Words

_FEW = 6  # models, that the summary describes one by one


def title(words: Words) -> str:
    if words.is_update:
        work = "Update of a risk model"
    elif words.each_term:
        work = "What each term adds to a risk model"
    elif len(words.models) > 1:
        work = f"Comparison of {'two' if len(words.models) == 2 else len(words.models)} risk models"
    elif words.internal_external:
        work = "Internal–external cross-validation of a risk model"
    elif words.cross_validated:
        work = "Internal validation of a risk model"
    elif words.refitted or words.made_here:
        work = "Apparent performance of a risk model"
    elif words.plan.external:
        work = "External validation of a risk model"
    else:
        work = "Performance of a fixed risk model"
    return work if words.event == UNNAMED else f"{work} for {words.outcome(words.last)}"


def standing(words: Words) -> Iterator[str]:
    """Say which models were fitted here and which were held fixed."""
    them = "it" if len(words.fixed) == 1 else "them"
    if words.fixed:
        yield f"{_described(words, words.fixed)} held fixed."
        if words.made_here:
            which = "it" if len(words.fixed) == 1 else "at least one of them"
            yield f"But {which} was fitted to these people, so that is no validation."
        elif words.plan.external:
            yield f"These people had no part in making {them}, so that is an external validation."
        else:
            yield f"If any of these people had a part in making {them}, the results are optimistic."
    if words.refitted:
        how = "by cross-validation" if words.cross_validated else "in the same people"
        if words.internal_external:
            how = "by internal–external cross-validation, leaving out one group at a time"
        if words.is_update:
            who = "The model was then updated for"
        elif words.each_term:
            each = f"the {len(words.models) - 1} models that each lack one of its terms"
            who = f"The full model ({source(words, words.reference)}) and {each} were fitted to"
        else:
            who = f"{_described(words, words.refitted)} fitted to"
        yield f"{who} these people, and evaluated {how}."
        if not words.cross_validated:
            yield "Such apparent performance is optimistic, so no verdict is drawn from it."


def models_table(words: Words) -> Iterator[Grid]:
    """List each model with its formula, column or file, if they are too many for the summary."""
    if len(words.featured) > _FEW:
        yield facts("The models", {words.heading(name): source(words, name) for name in words.models})


def source(words: Words, name: str) -> str:
    """A model's formula, column or name, with the file that it came from."""
    description, origin = words.findings.models[name], words.findings.origins[name]
    return f"{description}, from the file “{origin.source}”" if origin.source else description


def _described(words: Words, names: list[str]) -> str:
    if len(names) > _FEW:
        return f"{capital(words.several(names))} were"
    name = words.short if len(names) > 1 else words.model
    each = listing([f"{name(model)} ({source(words, model)})" for model in names])
    lead = "the models " if name(names[0]) != words.model(names[0]) else ""
    return f"{capital(lead + each)} {'was' if len(names) == 1 else 'were'}"
