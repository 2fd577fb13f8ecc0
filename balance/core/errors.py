"""The error that is shown to users, and helpers for writing its messages."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something given to balance cannot be used. The message names the cause and, if it can, the remedy."""


class SeveralCases(InputError):
    """A file holds several cases where one was expected."""


class RunFailed(InputError):
    """A run of a user's game raised, died or passed its timeout. The message has several lines."""

    run = 0


def suggest(word: str, known: Iterable[str]) -> str:
    """Return a sentence that suggests the closest known word, or else lists the known words."""
    choices = {name.lower(): name for name in known}
    nearest = get_close_matches(word.lower(), choices, n=1)
    if nearest:
        return f"Did you mean '{choices[nearest[0]]}'?"
    names = list(choices.values())
    return f"Choose from: {', '.join(names[:40]) or 'nothing'}{', …' if len(names) > 40 else ''}."


def brief(value: object, width: int = 60) -> str:
    """Quote a user's value for a message, shortened to `width` characters."""
    if isinstance(value, int) and value.bit_length() > 200:
        return "a number of over 60 digits"
    text = str(value).lower() if isinstance(value, bool) else repr(value)
    return text if len(text) <= width else text[: width - 1] + "…"


def whole_number(name: str, value: object, low: int, high: int) -> int:
    """Return `value` as an int, or raise an error that gives the allowed range."""
    index = getattr(value, "__index__", None)
    if isinstance(value, bool) or index is None or not low <= index() <= high:
        raise InputError(
            f"{name} = {brief(value)} is not allowed: give a whole number from {low:,} to {high:,}."
        )
    return int(index())
