"""The one error that linkcast raises for things a user can put right."""

from collections.abc import Iterable
from difflib import get_close_matches


class LinkcastError(Exception):
    """A problem with the user's input or machine. The message says what to do about it."""


def suggest(given: str, known: Iterable[str]) -> str:
    """A sentence that names the closest known word, or lists them all if none is close."""
    words = sorted(known)
    close = get_close_matches(given.lower(), words, n=1)
    if close:
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(words)}." if words else "There are none to choose from."
