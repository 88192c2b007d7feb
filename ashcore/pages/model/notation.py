"""Defines the records for a citation, and the settings that say how a page's maths is read."""

from collections.abc import Mapping
from typing import NamedTuple


class MathsRules(NamedTuple):
    in_text: bool = False  # If true, `$…$` is maths in prose, captions and column headings.
    in_outputs: bool = False  # If true, ashcore and not MathJax typesets notebooks' formulas.
    macros: Mapping[str, str] = {}


class Cited(NamedTuple):
    """One work in a citation, as in `see -@knuth84, p. 3`."""

    key: str
    prefix: str = ""
    suffix: str = ""  # This follows the key, and usually gives a page.
    hides_author: bool = False


class Citation(NamedTuple):
    works: tuple[Cited, ...]
    is_in_text: bool = False  # If true, it reads "Knuth (1984)" and not "(Knuth, 1984)".
