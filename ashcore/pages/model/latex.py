"""Converts LaTeX to MathML, and raises an error for a formula that it cannot fully convert."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from html import escape
from typing import Any

from ashcore.errors import InputError
from ashcore.pages.model.placeholders import LATEX_LITERAL, LATEX_LITERALS, ROW_GAP

_NUMBER = re.compile(r"([<>]?[-+−]?\d[\d,]*(?:\.\d+)?)(?:e([-+]?\d+))?([%‰]?)")
_TOKEN = re.compile(r"\\(?:begin|end)\s*\{[^{}]*\}|\\[a-zA-Z]+|\\.|[{}&]", re.DOTALL)
_COMMENT = re.compile(r"(\\.)|%[^\n]*", re.DOTALL)
_DELIMITED = re.compile(r"(?s)\s*(?:\$\$?|\\[\[(])(?P<tex>(?:\\.|[^$\\])*?)(?:\$\$?|\\[\])])\s*")
# These are replaced by supported, unnumbered environments, as the book numbers equations.
_ENVIRONMENTS = {
    **{name: f"{name}*" for name in ("equation", "align", "gather", "multline")},
    **dict.fromkeys(("eqnarray", "eqnarray*", "flalign", "flalign*"), "align*"),
    **dict.fromkeys(("alignat", "alignat*"), "align*"),
    **dict.fromkeys(("split", "alignedat"), "aligned"),
    "displaymath": "equation*",
}
_MISSING_COMMANDS = {
    "substack": r"\begin{subarray}{c}#1\end{subarray}",
    **dict.fromkeys(("nonumber", "notag", "allowbreak", "nobreak"), ""),
    **dict.fromkeys(("smash", "mathclap", "mathllap", "mathrlap", "mathnormal"), "{#1}"),
    **dict.fromkeys(("dotsb", "dotsi", "dotsm"), r"\cdots"),
    **dict.fromkeys(("dotsc", "dotso"), r"\ldots"),
    **dict.fromkeys(("class", "cssId"), "{#2}"),
    "surd": r"\text{√}",
    "underbar": r"\underline{#1}",
    "TeX": r"\text{TeX}",
    **dict.fromkeys(("mathds", "mathbbm"), r"\mathbb{#1}"),
    "pmb": r"\boldsymbol{#1}",
    "LaTeX": r"\text{LaTeX}",
    "centerdot": r"\cdot",
    "mathellipsis": r"\ldots",
    "thickapprox": r"\approx",
    "thicksim": r"\sim",
    "varpropto": r"\propto",
    **dict.fromkeys(("intop", "smallint"), r"\int"),
    **{f"short{name}": f"\\{name}" for name in ("mid", "parallel")},
    **{f"small{name}": f"\\{name}" for name in ("frown", "smile", "setminus")},
}
_SUBSCRIPTS, _SUPERSCRIPTS = "[₀-₎ₐ-ₜᵢ-ᵪⱼ]+", "[⁰-ⁿ¹²³ʰ-ʸˡ-ˣᴬ-ᵡᶜᶠᶻᶿⱽ]+"
# The first group passes over text, in which a small raised letter is no script.
_SCRIPT_LETTERS = re.compile(rf"(\\text\w*\{{[^{{}}]*\}})|({_SUBSCRIPTS})|{_SUPERSCRIPTS}")
# These fix the MathML: Chromium draws the vector arrow off centre, and XML lacks `&ApplyFunction;`.
_REDRAWN = {
    '<mo stretchy="false">\u20d7</mo>': '<mo stretchy="false" mathsize="70%">→</mo>',
    "&ApplyFunction;": "\u2061",
}
# The converter marks a letter of `\mathscr` with a selector, for which the font wants a feature.
_ROUNDHAND = re.compile("<mi>(?=[^<]*\ufe01)")
# Chromium raises a prime that the font has raised already, unless it is asked for the large one.
_PRIME = re.compile("<mo>(?=[′″‴⁗]<)")
# The converter has no sizes. So each becomes a colour of its own, and then a size in the MathML.
_SIZES = {
    "tiny": 50, "scriptsize": 70, "footnotesize": 80, "small": 90, "normalsize": 100, "large": 120,
    "Large": 144, "LARGE": 173, "huge": 207, "Huge": 249,
}  # fmt: skip
_SIZE = re.compile(rf"\\({'|'.join(_SIZES)})(?![a-zA-Z])")
_SIZE_AS_COLOUR = re.compile(r"color:#A5C(\d{3});")
# Nor can it part two rows, as `\\[4pt]` does. The length passes through it as text.
_LINE_BREAK = re.compile(
    r"\\\\(?:\[\s*([-+]?\d*\.?\d+)\s*(pt|em|ex|mm|cm|in|px)\s*\])?|\\cr(?![a-zA-Z])"
)
_ROW_GAP = re.compile(rf"<mtext>{ROW_GAP}([^<]*)</mtext>(.*?</mtr>)(?:(<mtr)(?=>))?")
_COMMAND = (
    r"\\(?:new|renew|provide)command\*?\s*\{?(\\[a-zA-Z]+)\}?\s*"
    r"(?:\[(\d)\]\s*(?:\[([^\]]*)\]\s*)?)?(?=\{)"
)
_LINE_ACCENTS = re.compile(r'<(mover|munder) accent(?:under)?="true">|</?m(?:over|under)\b[^>]*>')
_LINE = '<mo stretchy="true">\u0332</mo>'


class Typesetter:
    """Converts formulas in order, so that a command defined in one works in the later ones."""

    def __init__(self, macros: Mapping[str, str]) -> None:
        self._macros = {name.removeprefix("\\"): tex for name, tex in macros.items()}
        self._converter: Any = None
        self._broken: Mapping[str, str] = {}
        self._defined: set[str] = set()
        self._defaults: dict[str, str] = {}  # These commands' first arguments are optional.

    def mathml(self, tex: str, is_display: bool) -> str:
        from math_core import LatexError

        if not self._converter:
            macros = {n: _supported(self._with_definitions(t)) for n, t in self._macros.items()}
            self._broken = _broken_macros(tuple(macros.items()))
            self._converter = _converter({n: t for n, t in macros.items() if n not in self._broken})
        for name in (each for each in re.findall(r"\\([a-zA-Z]+)", tex) if each in self._broken):
            raise InputError(f"math_macros: {name}: {self._broken[name]}")
        try:
            supported = _as_lines(_supported(self._with_definitions(tex)))
            made = self._converter.convert_with_global_state(supported, displaystyle=is_display)
        except LatexError as error:
            raise InputError(_cause(error)) from None
        made = LATEX_LITERALS.sub(lambda found: escape(chr(ord(found[0]) - LATEX_LITERAL)), made)
        made = _SIZE_AS_COLOUR.sub(lambda size: f"font-size:{int(size[1])}%;", _with_rules(made))
        if ROW_GAP in (made := _ROW_GAP.sub(_with_gap, made)):
            raise InputError("a line cannot break here")
        made = _ROUNDHAND.sub(r"""<mi style="font-feature-settings:'ss01'">""", made)
        made = _PRIME.sub(r"""<mo style="font-feature-settings:'ss04'">""", made)
        for given, better in _REDRAWN.items():
            made = made.replace(given, better)
        return made.replace("<math", f'<math alttext="{escape(written(tex))}"', 1)

    def _is_defined(self, name: str) -> bool:
        from math_core import LatexError

        if name in self._defined or name[1:] in self._macros:
            return True
        try:
            (self._converter or _converter({})).convert_with_global_state(name, displaystyle=False)
        except LatexError as error:
            # A command that only text can use, such as an accent, has no meaning to keep here.
            return not re.search("unknown command|not valid in math mode", _cause(error))
        return True

    def _with_definitions(self, tex: str) -> str:
        """Rewrite each `newcommand` as a `def`, which a page may repeat, and fill in defaults."""

        def rewritten(found: re.Match[str]) -> str:
            if name := found[1]:
                if found[0].startswith(r"\provide") and self._is_defined(name):
                    name = r"\ashunused"
                self._defined.add(name)
                self._defaults.pop(name, None)
                self._defaults |= {} if found[3] is None else {name: found[3]}
                return rf"\def{name}" + "".join(f"#{n + 1}" for n in range(int(found[2] or 0)))
            if found["used"] not in self._defaults:
                return found[0]
            given = self._defaults[found["used"]] if found["given"] is None else found["given"]
            return f"{found['used']}{{{given}}}"

        tex = without_comments(tex)
        names = "|".join(
            map(re.escape, [*self._defaults, *(d[0] for d in re.findall(_COMMAND, tex))])
        )
        use = rf"(?P<used>{names or '(?!)'})(?![a-zA-Z])(?:\s*\[(?P<given>[^\]]*)\])?"
        return re.sub(rf"{_COMMAND}|{use}|\\\\", rewritten, tex)


def _converter(macros: Mapping[str, str]) -> Any:
    from math_core import LatexToMathML

    known = _MISSING_COMMANDS | dict(macros)
    return LatexToMathML(
        macros=known, fancy_error=False, global_group=True, allow_unreliable_rendering=True
    )


@lru_cache(maxsize=8)
def _broken_macros(macros: tuple[tuple[str, str], ...]) -> dict[str, str]:
    """Return why each unusable macro is so. It must not spoil the formulas that do without it."""
    from math_core import LatexError

    broken = {}
    for name, tex in macros:
        try:
            _converter({**{n: "" for n, _ in macros}, name: tex})
        except LatexError as error:
            broken[name] = _cause(error)
    return broken


def _cause(error: Exception) -> str:
    cause = re.sub(r"^(?:macro\d+:)?\d+: ", "", str(error)).rstrip(".")
    return cause[0].lower() + cause[1:]


def without_comments(tex: str) -> str:
    return _COMMENT.sub(lambda found: found[1] or "", tex)


def _with_gap(row: re.Match[str]) -> str:
    return row[2] + (f'<mtr style="--gap:{row[1]}"' if row[3] else "")


def written(tex: str) -> str:
    """Return a formula's LaTeX on one line, for a message or a title."""
    restored = LATEX_LITERALS.sub(lambda found: chr(ord(found[0]) - LATEX_LITERAL), tex)
    return " ".join(restored.split())


def undelimited(text: str) -> str | None:
    """Return the `x` in `$x$` or in plain `x`. Return None for prose that contains formulas."""
    alone = _DELIMITED.fullmatch(text)
    is_text = re.search(r"(?<!\\)\$", re.sub(r"\\text\w*\{[^{}]*\}", "", text))
    return alone["tex"] if alone else None if is_text else text


def value_as_latex(text: str) -> str:
    """Return LaTeX that shows a value literally: `1e-05` as a power of ten, `a_b` as text."""
    if number := _NUMBER.fullmatch(text):
        power = rf"\times 10^{{{int(number[2])}}}" if number[2] else ""
        return number[1].replace(",", "{,}") + power + number[3].replace("%", r"\%")
    return rf"\text{{{_literal(' '.join(text.split()))}}}"


def _literal(text: str) -> str:
    return re.sub(r"[!-/:-@\[-`{-~]", lambda found: chr(LATEX_LITERAL + ord(found[0])), text)


def _supported(tex: str) -> str:
    """Rewrite a formula so that it uses only commands which the converter handles correctly."""
    if re.search(r"[\a\b\f\v]", tex):
        raise InputError(r"it has a control character; in a quoted string, write \\beta for \beta")
    if reference := re.search(r"\\(?:eq)?ref\b", tex):
        raise InputError(f'{reference[0]} is not supported; write {{{{ ref("eq-name") }}}} in text')
    tex = re.sub(r"\\tag\{\$([^$]*)\$\}", r"\\qquad (\1)", tex)  # A tag can hold only letters.
    tex = re.sub(r"\\label\s*\{[^{}]*\}", "", tex)
    tex = re.sub(r"(?s)\\begin\{eqnarray.*?\\end\{eqnarray", _with_two_columns, tex)
    tex = re.sub(r"(\\begin\s*\{(?:aligned|gathered|array)\})\[[tcb]\]", r"\1", tex)
    tex = re.sub(r"(\\begin\s*\{align(?:ed)?at\*?\})\s*\{\d+\}", r"\1", tex)
    tex = re.sub(r"\\begin\s*\{smallmatrix\}", r"{\\scriptsize\\begin{matrix}", tex)
    tex = re.sub(r"\\end\s*\{smallmatrix\}", r"\\end{matrix}}", tex)
    tex = re.sub(r"(?<!\\)((?:\\\\)*\\)\n", r"\1 \n", tex)  # At a line's end, it is a space.
    edge = r"(\\(?:begin|end))\s*\{([\w*]+)\}"
    tex = re.sub(edge, lambda found: f"{found[1]}{{{_ENVIRONMENTS.get(found[2], found[2])}}}", tex)
    operator = r"\\DeclareMathOperator(\*?)\s*\{(\\[a-zA-Z]+)\}\s*(\{(?:[^{}]|\{[^{}]*\})*\})"
    tex = re.sub(operator, r"\\def\2{\\operatorname\1\3}", tex)
    tex = re.sub(r"\\operatorname(?=\{\\math\w+\{\w+\}\})", r"\\mathop", tex)
    tex = tex.replace(r"\left<", r"\left\langle ").replace(r"\right>", r"\right\rangle ")
    tex = _LINE_BREAK.sub(_line_break, tex)
    tex = re.sub(r"(\\(?:text)?color)\{#([\dA-Fa-f]{6})\}", r"\1[HTML]{\2}", tex)  # As in MathJax.
    tex = _SIZE.sub(lambda size: rf"\color[HTML]{{A5C{_SIZES[size[1]]:03}}}", tex)
    tex = re.sub(r"\\(?:[mh]box|text(?:normal|up|md))(?![a-zA-Z])", r"\\text", tex)
    tex = re.sub(r"\\hline\s*(?=\\hline)", "", tex)  # A double rule is drawn as one.
    tex = tex.replace(r"\hspace*", r"\hspace")
    tex = _with_arguments(tex, r"\\(?:boldsymbol|bm|pmb)", _with_bold_digits)
    tex = _with_arguments(tex, r"\\text(?:rm|bf|it|tt|sf)?", _text)
    return _SCRIPT_LETTERS.sub(_as_script, tex)


def _as_script(found: re.Match[str]) -> str:
    """Turn letters that were typed small, as in `xₘ` or `x²`, into a subscript or a superscript."""
    sign = "_" if found[2] else "^"
    return found[1] or f"{sign}{{{unicodedata.normalize('NFKC', found[0])}}}"


def _line_break(found: re.Match[str]) -> str:
    has_gap = found[1] and float(found[1]) > 0
    return (rf"\text{{{ROW_GAP}{found[1]}{found[2]}}}" if has_gap else "") + "\\\\"


def _with_bold_digits(command: str, body: str) -> str:
    body = re.sub(
        r"(#\d|\[[^\]]*\])|\d", lambda found: found[1] or rf"{{\mathbf {found[0]}}}", body
    )
    return f"{command}{{{body}}}"


def _with_two_columns(eqnarray: re.Match[str]) -> str:
    return re.sub(r"(?<!\\)&((?:\\[^\\]|[^&\\])*)&", r"&\1 ", eqnarray[0])


def _text(command: str, body: str) -> str:
    r"""Rewrite a text command for the converter, which mishandles `$…$` and `\%` inside one."""
    body = re.sub(
        r"(\\textcolor\{\w+\})(\{[^{}$]*\})", lambda m: f"${m[1]}{{{command}{m[2]}}}$", body
    )
    body = body if "$" in body else re.sub(r"\\q?quad(?![a-zA-Z])", r"$\g<0>$", body)
    parts = re.split(r"(?<!\\)\$(.+?)(?<!\\)\$", body)
    words = [
        re.sub(r'\\[%$&#_{}]|(?<!\\)["&_]', lambda found: _literal(found[0][-1]), each)
        for each in parts
    ]
    if command != r"\texttt":
        words = [each.replace("---", "—").replace("--", "–") for each in words]
    groups = (f"{{{p}}}" if at % 2 else f"{command}{{{words[at]}}}" for at, p in enumerate(parts))
    made = "".join(groups)
    return made if len(parts) == 1 else f"{{{made}}}"


def _with_arguments(tex: str, command: str, rewrite: Callable[[str, str], str]) -> str:
    done, at = "", 0
    for found in re.finditer(rf"({command})\s*(?=\{{)", tex):
        closers = (t.end() for t, depth in _tokens(tex, found.end()) if not depth and t[0] == "}")
        if found.start() >= at and (end := next(closers, None)):
            done += tex[at : found.start()] + rewrite(found[1], tex[found.end() + 1 : end - 1])
            at = end
    return done + tex[at:]


def _tokens(tex: str, start: int = 0) -> Iterator[tuple[re.Match[str], int]]:
    """Yield each command and brace, with the depth of nesting that follows it."""
    depth = 0
    for token in _TOKEN.finditer(tex, start):
        depth += token[0].startswith(("{", "\\begin{")) - token[0].startswith(("}", "\\end{"))
        yield token, depth


def _as_lines(tex: str) -> str:
    """Wrap a formula that has line breaks or a tag in an environment, as the converter needs."""
    outer = {token[0] for token, depth in _tokens(tex) if not depth}
    if "&" in outer:
        return rf"\begin{{align*}}{tex}\end{{align*}}"
    if "\\\\" in outer or "\\newline" in outer:
        return r"\begin{gather*}" + tex.replace(r"\newline", r"\\") + r"\end{gather*}"
    if "\\tag" in outer:
        return rf"\begin{{equation*}}{tex}\end{{equation*}}"
    if "\\\\" in tex and not re.search(r"\\begin|\\substack", tex):
        raise InputError(r"a line cannot break inside braces; use \begin{aligned}")
    return tex


def _with_rules(mathml: str) -> str:
    """Replace MathML's overline and underline accents, which do not stretch, with `menclose`."""
    made, opened, at = [], [], 0
    for tag in _LINE_ACCENTS.finditer(mathml) if _LINE in mathml else ():
        made += [mathml[at : tag.start()], tag[0]]
        at = tag.end()
        if not tag[0].startswith("</"):
            opened.append(len(made) - 1)
        elif (start := opened.pop()) and made[-2].endswith(_LINE):
            side = "top" if "over" in tag[0] else "bottom"
            made[start], made[-1] = f'<menclose notation="{side}">', "</menclose>"
            made[-2] = made[-2].removesuffix(_LINE)
    return "".join(made) + mathml[at:]
