"""Writes a formula as one line of plain text, for a title, a menu or a link's words."""

import unicodedata
from xml.etree.ElementTree import Element, fromstring

from ashcore.errors import InputError
from ashcore.pages.model.latex import Typesetter, written

_RAISED = dict(zip("0123456789+−′″‴", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻′″‴", strict=True))
_LOWERED = dict(zip("0123456789+−", "₀₁₂₃₄₅₆₇₈₉₊₋", strict=True))
_ACCENTS = dict(zip("¯ˆ^˜~˙¨→", "\u0304\u0302\u0302\u0303\u0303\u0307\u0308\u20d7", strict=True))
_SCRIPTS = {"msub": "_", "munder": "_", "msup": "^", "mover": "^"}
_SCRIPTS |= {"msubsup": "_^", "munderover": "_^"}
_ROWS = ("math", "mrow", "mstyle", "mspace", "mi", "mn", "mo", "mtext", "b", "i", "em", "code")


def as_words(tex: str) -> str:
    """Return a formula as text such as `α > 0` if that is possible, and else as LaTeX."""
    try:
        return _text(fromstring(Typesetter({}).mathml(tex, False)))
    except InputError:
        return written(tex)


def _text(element: Element) -> str:
    parts = [_text(each) + (each.tail or "") for each in element]
    if element.tag in _ROWS:
        return (element.text or "") + "".join(parts)
    if element.tag == "mfrac" and "linethickness" not in element.attrib:
        return "/".join(map(_as_one, parts))
    if element.tag == "msqrt":
        return f"√{_as_one(''.join(parts))}"
    if element.tag == "mover" and parts[1] in _ACCENTS:
        return _as_one(parts[0]) + _ACCENTS[parts[1]]
    if element.tag not in _SCRIPTS:
        raise InputError(f"<{element.tag}> has no form in plain text")
    base = f"({parts[0]})" if element[0].tag == "mfrac" else parts[0]
    return base + "".join(map(_script, _SCRIPTS[element.tag], parts[1:]))


def _script(sign: str, text: str) -> str:
    small = _RAISED if sign == "^" else _LOWERED
    return (
        "".join(map(small.__getitem__, text)) if small.keys() >= {*text} else sign + _as_one(text)
    )


def _as_one(text: str) -> str:
    """Put brackets around a text, unless it is one number, or one symbol with its accents."""
    symbols = [each for each in text if unicodedata.category(each) != "Mn"]
    return text if len(symbols) < 2 or text.isdecimal() else f"({text})"
