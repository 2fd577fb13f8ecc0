"""The one error that users are meant to see, and help in wording it."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something given to balance cannot be used. The message names the cause and, if it can, the remedy."""


class SeveralCases(InputError):
    """A file holds several cases, such as colonies, where one was wanted."""


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or else lists them."""
    choices = {name.lower(): name for name in known}
    nearest = get_close_matches(word.lower(), choices, n=1)
    if nearest:
        return f"Did you mean '{choices[nearest[0]]}'?"
    names = list(choices.values())
    return f"Choose from: {', '.join(names[:40]) or 'nothing'}{', …' if len(names) > 40 else ''}."


def brief(value: object, width: int = 60) -> str:
    """A user's value as it should appear inside a message."""
    if isinstance(value, int) and value.bit_length() > 200:
        return "a number of over 60 digits"
    text = str(value).lower() if isinstance(value, bool) else repr(value)
    return text if len(text) <= width else text[: width - 1] + "…"


def whole_number(name: str, value: object, low: int, high: int) -> int:
    """`value` as an int, or an error that gives the allowed range."""
    index = getattr(value, "__index__", None)
    if isinstance(value, bool) or index is None or not low <= index() <= high:
        raise InputError(
            f"{name} = {brief(value)} is not allowed: give a whole number from {low:,} to {high:,}."
        )
    return int(index())
