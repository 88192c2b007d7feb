"""HTML for one page's formulas."""

import re
from contextlib import suppress
from html import escape

from ashcore.errors import InputError
from ashcore.pages.model.latex import Typesetter, written
from ashcore.pages.model.marks import LivePage
from ashcore.pages.parse.notation import formulas_in

FONT_PATH = "assets/ashcore/STIXTwoMath-Regular.ttf"

_QUOTED_CHARACTERS = 60


class PageMaths:
    """Typesets one page's formulas. The caller sets `line`, so that errors get a place."""

    def __init__(self, page: LivePage) -> None:
        self.line = 0
        self._page = page
        self._typesetter = Typesetter(page.maths.macros)

    def formula(self, tex: str, is_display: bool, attributes: str = "", number: str = "") -> str:
        try:
            body = self._typesetter.mathml(tex, is_display)
        except InputError as error:
            quoted = written(tex)
            short = quoted[:_QUOTED_CHARACTERS] + "…" * (len(quoted) > _QUOTED_CHARACTERS)
            self._page.doubt(self.line, f"cannot typeset `{short}`: {error}")
            body = f'<code class="ash-gap">{escape(quoted)}</code>'
        if not is_display:
            return f'<span class="ash-formula"{attributes}>{body}</span>'
        tag = number and f'<span class="ash-equation-number">({number})</span>'
        return f'<div class="ash-equation"{attributes}><div>{body}</div>{tag}</div>'

    def learn_macros(self, tex: str) -> None:
        """Take in the commands that a formula defines. Its faults are reported where it stands."""
        if re.search(r"command|\\def|DeclareMath", tex):
            with suppress(InputError):
                self._typesetter.mathml(tex, True)

    def in_output(self, tex: str, is_display: bool) -> str:
        """Typeset a formula from a cell's output, or leave it to the site's MathJax or KaTeX."""
        if self._page.maths.in_outputs:
            return self.formula(tex, is_display)
        tex = escape(tex, quote=False)
        if is_display:
            return f'<div class="arithmatex">\\[{tex}\\]</div>'
        return f'<span class="arithmatex">\\({tex}\\)</span>'

    def text(self, text: str) -> str:
        """Return a caption or a heading as escaped text, with its `$…$` formulas typeset."""
        if not (self._page.maths.in_text and "$" in text):
            return escape(text)
        done, at = "", 0
        for start, end, tex, _ in formulas_in(text):
            done += escape(text[at:start].replace("\\$", "$")) + self.formula(tex, False)
            at = end
        return done + escape(text[at:].replace("\\$", "$"))
