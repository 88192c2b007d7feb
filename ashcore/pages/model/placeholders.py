"""Every character that stands for something else while a page is being converted.

Most are from Unicode's two private-use planes. Markdown and syntax highlighters pass those through
unchanged, and no ordinary text has them. They are all listed here so that no two ranges overlap.
"""

import re

# In a formula, this offset is added to ASCII punctuation that must not be read as LaTeX.
LATEX_LITERAL = 0xF0000
LATEX_LITERALS = re.compile("[\U000f0020-\U000f007e]")
ROW_GAP = "\U000f0000"  # The length of the space below a row of a formula follows this.

# The readers of Quarto and MyST write these. They start a formula in the line, start a displayed
# one, and end either.
FORMULA_EDGES = "\U000f0001", "\U000f0002", "\U000f0003"
WITHOUT_PARAGRAPH = "\U000f0004"  # This starts a line of Markdown that gets no `<p>` around it.
JOINED = "\U000f0005"  # The line break after this is there only to keep the lines' numbers.
HIDDEN_BAR = "\U000f0007"  # This stands for a `|` in a formula, which must not end a table's cell.
NOTHING = "\U000f0006"  # This keeps a line that has lost its text from ending its paragraph.

# This replaces the first brace of our tags while the mkdocs-macros plugin reads a page.
HIDDEN_BRACE = "\U000f7fff"

# A token is the placeholder for a tag's output. Its two characters number the page and the output.
_FIRST_PAGE, _FIRST_MARK = 0xF8000, 0x100000
MAX_MARKS = 0xFFFE
TOKEN = re.compile("[\U000f8000-\U000ffffd][\U00100000-\U0010fffd]")

# `parse/probe.py` puts these in place of tags. It uses no tokens, so it can reuse their range.
PROBE_MARKERS = range(_FIRST_MARK, _FIRST_MARK + MAX_MARKS)

# Jinja reads only the delimiters that follow this character, so other braces stay text.
LIVE = "\x00"

# This masks each `$` or `@` in code or in a tag, so it is not taken for maths or a citation.
HIDDEN_SIGN = "\x01"


def with_dollars(text: str) -> str:
    """Return a text with its formulas' edges and bars as an author types them."""
    inline, display, end = FORMULA_EDGES
    text = re.sub(f"{display}([^{end}]*){end}", r"$$\1$$", text)
    return re.sub(f"[{inline}{display}{end}]", "$", text).replace(HIDDEN_BAR, "|")


def make_token(page: int, mark: int) -> str:
    return chr(_FIRST_PAGE + page) + chr(_FIRST_MARK + mark)


def read_token(token: str) -> tuple[int, int]:
    """Return the page's number and the output's index that a placeholder encodes."""
    return ord(token[0]) - _FIRST_PAGE, ord(token[1]) - _FIRST_MARK
