"""Where each model's risks came from, and so what kind of validation this is."""

from collections.abc import Iterator

from riskbook.report.document import Grid, facts
from riskbook.report.prose import capital, listing
from riskbook.report.wording import Words

_FEW = 3  # models, that a sentence describes one by one


def title(words: Words) -> str:
    outcome = "" if words.event == "the event" else f" for {words.outcome(words.last)}"
    if is_update(words):
        return f"Update of a risk model{outcome}"
    if len(words.models) > 1:
        return f"Comparison of {'two' if len(words.models) == 2 else len(words.models)} risk models{outcome}"
    if not words.refitted:
        return f"External validation of a risk model{outcome}"
    return f"{'Internal validation' if words.cross_validated else 'Apparent performance'} of a risk model{outcome}"


def is_update(words: Words) -> bool:
    return any(origin.kind == "update" for origin in words.findings.origins.values())


def standing(words: Words) -> Iterator[str]:
    """Say which models were fitted here and which came from elsewhere."""
    if words.refitted:
        how = "and judged by cross-validation" if words.cross_validated else "and judged in the same people"
        yield f"{_described(words, words.refitted)} fitted to these people, {how}."
        if not words.cross_validated:
            yield "Such apparent performance flatters a model, so no verdict is drawn from it."
    if fixed := [name for name in words.models if name not in words.refitted]:
        yield (
            f"{_described(words, fixed)} made elsewhere and held fixed. That is an external validation, provided "
            f"that these people had no part in making {'it' if len(fixed) == 1 else 'them'}."
        )


def models_table(words: Words) -> Grid:
    """List each model with its formula, column or file."""
    return facts(
        "The models" if len(words.models) > 1 else "The model",
        {words.heading(m): source(words, m) for m in words.models},
    )


def source(words: Words, name: str) -> str:
    """A model's formula, column or name, with the file that it came from."""
    description, origin = words.findings.models[name], words.findings.origins[name]
    from_file = origin.source and origin.source not in description
    return description + f", from the file “{origin.source}”" * bool(from_file)


def _described(words: Words, names: list[str]) -> str:
    if len(names) > _FEW:
        return f"{capital(words.several(names))} were"
    each = [f"{words.model(name)} ({source(words, name)})" for name in names]
    return f"{capital(listing(each))} {'was' if len(names) == 1 else 'were'}"
