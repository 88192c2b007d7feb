"""Defines the error for unusable input, and builds hints for misspelt names."""

from collections.abc import Iterable

_NAMES_LISTED = 12


class InputError(ValueError):
    """A file, argument or setting cannot be used. The message names the place and the cause."""


def suggest(name: object, valid: Iterable[object]) -> str:
    """Return a hint such as "; did you mean 'rate'?", or else one that lists the valid names."""
    import difflib  # This import is slow, and only error messages need it.

    names = [str(option) for option in valid]
    by_folded = {option.casefold(): option for option in names}
    nearest = difflib.get_close_matches(str(name).casefold(), by_folded, n=1, cutoff=0.5)
    if nearest:
        return f"; did you mean '{by_folded[nearest[0]]}'?"
    if not names:
        return ""
    more = ", …" if len(names) > _NAMES_LISTED else ""
    return f"; choose from {', '.join(names[:_NAMES_LISTED])}{more}"
