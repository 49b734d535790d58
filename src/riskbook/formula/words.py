"""What the words in a column of categories commonly mean."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

_NO_DATA = re.compile(
    r"\W*(missing( data| value)?|not (available|reported|recorded|evaluated|assessed|asked|stated|done)|no data"
    r"|#?n/?a|n\.a|nan|nat|null|unk|nask|blank\(s|discrepancy|#(div/0|value|ref|name|num))\W*|[-.?_*']+|\.[a-z]",
    re.IGNORECASE,
)
# These can be a category among several, such as a race, but not a third answer to a question that has two.
_NO_ANSWER = re.compile(
    r"\W*(unknown|not (known|applicable)|(don'?t|do not) know|refus(ed|al)|no answer|prefer not to \w+)\W*",
    re.IGNORECASE,
)
_SYNONYMS = {
    "female": ("f", "females", "woman", "women"),
    "male": ("m", "males", "man", "men"),
    "yes": ("y", "true"),
    "no": ("n", "false"),
    "black": ("african american", "black or african american"),
    "white": ("caucasian",),
}
_MEANING = {word: meaning for meaning, words in _SYNONYMS.items() for word in words}
_OPPOSITES = [{"female", "male"}, {"yes", "no"}, {"black", "white"}]
_NOTHING = {"0", "no", "none", "never", "absent", "negative", "normal"}


def says_missing(text: str, or_unknown: bool) -> bool:
    return bool(_NO_DATA.fullmatch(text) or (or_unknown and _NO_ANSWER.fullmatch(text)))


def missing_words(levels: Iterable[str]) -> list[str]:
    """Those of a factor's levels that plainly stand for a missing value."""
    levels = list(levels)
    levels = [level for level in levels if level != "-" or "+" not in levels]
    answers = sum(not says_missing(level, True) for level in levels)
    return [level for level in levels if says_missing(level, answers <= 2)]


def meaning(label: str) -> str:
    """What is left of a label when case, the joins between words, and common synonyms are ignored."""
    plain = re.sub(r"(?<=[a-z])[-_ ]+(?=[a-z])", " ", label.casefold())
    return _MEANING.get(plain, plain).replace(" ", "")


def is_reference(level: str, named: Iterable[str]) -> bool:
    """Whether a level is plainly what the `named` ones are set against: male against female, none against some."""
    own, others = meaning(level), set(map(meaning, named))
    if own in _NOTHING and not any(other in _NOTHING or other.startswith(("non", "not")) for other in others):
        return True
    return any(are_opposites(own, other) for other in others)


def are_opposites(one: str, other: str) -> bool:
    return {meaning(one), meaning(other)} in _OPPOSITES


def resemble(level: str, label: str) -> bool:
    """Whether a level may be a label misspelt, shortened or lengthened."""
    short, long = sorted((meaning(level), meaning(label)), key=len)
    return len(short) > 2 and (short in long or SequenceMatcher(None, short, long).ratio() >= 0.8)
