"""Keeps a computed value one quantity when it is put into the author's formula.

A value goes without brackets only where the LaTeX on both sides is known to leave it whole.
"""

import re
from typing import NamedTuple

from ashcore.pages.model.latex import value_as_latex

_SPACE = r"(?:\s|~|\\[,;:! ])*"
_BREAKS = r"(?:[\s&~]|\{\}|\\[,;:! ]|\\\\(?:\[[^\]]*\])?|\\q?quad|\\nonumber|\\notag)*"
_TIMES = r"\\(?:times|cdot|div|pm|mp)(?![a-zA-Z])"
_OPERATORS = ("+", "-", "−", "<", ">", "=")
_WITH_SIGN = re.compile(r"""[:%"']\+[\d.,]*[defg%]?[}"']""")
_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_RELATION = (
    r"[=<>:,;&$]|\\\\|\\(?:[lg]eq?|neq?|approx|sim\w*|equiv|propto|to|in|mid|ll|gg|q?quad|\w*arrow"
    r"|implies|iff|mapsto|text\w*\{[^{}]*\}|(?:begin|end)\{[\w*]+\})"
)
_OPENING = rf"(?:\A|{_RELATION}|[(\[]|\\\{{|\\(?:l(?:vert|floor|ceil|angle)|left\||displaystyle))\Z"
_CLOSING = rf"\Z|{_RELATION}|[)\].]|\\[}})\]]|\\(?:right|r(?:vert|floor|ceil|angle)|tag|label)"
# These draw their argument apart from its neighbours, as a power or a numerator is.
_APART = rf"(?:[_^]|\\sqrt(?:\[[^\]]*\])?|\\\w*(?:frac|binom)\s*(?:{_GROUP})?|\\boxed)\Z"
_STYLE = r"\\(?:math\w+|boldsymbol|bm|(?:text)?color\{\w+\})\Z"
_COMMAND = r"\\[a-zA-Z]+\Z"


class _Shape(NamedTuple):
    tex: str
    is_sum: bool
    is_product: bool


def value_in_formula(text: str, expression: str, before: str, after: str) -> str:
    """Return LaTeX for a value's text, which stands between the LaTeX `before` and `after`."""
    tex = text if text in _OPERATORS else value_as_latex(text)
    # With a format such as `+.2f`, the sign is the operator of a term in a sum.
    if text in _OPERATORS or (_WITH_SIGN.search(expression) and not after.startswith("^")):
        return tex
    is_complex = bool(re.fullmatch(r"[-\d.e+]*\d[-+][-\d.e+]+j", text))
    is_product = bool(r"\times" in tex or re.fullmatch(r"-?\d+/\d+|[-\d.e+]+j", text))
    return _placed(_Shape(tex, is_complex, is_product), before, after)


def expression_in_formula(tex: str, before: str, after: str) -> str:
    """Return computed LaTeX, such as a SymPy expression's, to stand between the two."""
    outer = re.sub(rf"\\left.*?\\right(?:\\\W|\W)|\(.*?\)|{_GROUP}", "x", tex).strip()
    if re.search(r"[=<>&]", outer):  # This is a whole statement, and no quantity.
        return tex
    is_sum, is_atom = re.search(r".[-+]", outer), re.fullmatch(r"[\d.]+|\\?[a-zA-Z]+(_\w)?", outer)
    shape = _Shape(tex.strip(), bool(is_sum), not is_atom or "frac" in outer)
    return f"{{{_placed(shape, before, after)}}}"


def _placed(shape: _Shape, before: str, after: str) -> str:
    is_argument = re.search(rf"{_APART}|{_COMMAND}|\}}\Z", before)
    tex = f"({shape.tex})" if _needs_brackets(shape, before, after) else shape.tex
    return f"{{{tex}}}" if is_argument else tex


def _needs_brackets(shape: _Shape, before: str, after: str) -> bool:
    before, after = re.sub(rf"{_SPACE}\Z", "", before), re.sub(rf"\A{_SPACE}", "", after)
    is_signed = shape.tex.startswith(("-", "−"))
    if re.search(_APART, before):
        return False
    if before.endswith("{") and not before.endswith("\\{"):
        outside = re.sub(_STYLE, "", before[:-1].rstrip())
        if after.startswith("}"):  # Braces around the value alone do not show.
            is_macro = re.search(_COMMAND, outside) and not re.search(
                f"{_APART}|{_OPENING}", outside
            )
            is_compound = is_signed or shape.is_sum or shape.is_product
            return is_compound if is_macro else _needs_brackets(shape, outside, after[1:])
        before = "" if re.search(f"{_APART}|{_COMMAND}", outside) else outside
    # A line may break, or a wide space stand, between an operator and its operand.
    if re.search(rf"(?:[-+*/]|{_TIMES}){_BREAKS}\Z", before):
        before = re.sub(rf"{_BREAKS}\Z", "", before)
    after = re.sub(rf"\A{_BREAKS}(?=[*/(]|\\left|{_TIMES})", "", after)
    is_first, is_base = re.search(_OPENING, before), after.startswith(("^", "!", "'"))
    if is_signed and (is_base or not is_first):
        return True
    if shape.is_sum:
        is_last = re.match(rf"(?!\\text)(?:{_CLOSING}|[-+}}])", after)  # Text may be a unit.
        return not ((is_first or before.endswith("+")) and is_last)
    if shape.is_product and (is_base or before.endswith(("/", r"\div"))):
        return True
    # Side by side, two numbers would read as one, or as a mixed number.
    follows_number = re.search(r"(?:(?<![_^])\d|\{\{ *live\([^{}]*\}\})\Z", before)
    is_before_number = re.match(r"\d|\\\w?frac\s*\{?\d", after)
    starts_as_number = re.match(r"\d|\\frac|\\text\{\d", shape.tex)
    return bool(
        (follows_number and starts_as_number) or (is_before_number and shape.tex[-1:].isdigit())
    )
