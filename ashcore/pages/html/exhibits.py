"""HTML for tables, figures and files."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from html import escape
from typing import NamedTuple

from ashcore.languages.phrasebook import fill
from ashcore.languages.words import Words
from ashcore.pages.evaluate.jinja.filters import format_cell
from ashcore.pages.html.cells import rich_html
from ashcore.pages.html.inline_svg import inline_svg
from ashcore.pages.html.maths import PageMaths
from ashcore.pages.model.downloads import is_image
from ashcore.pages.model.marks import Mark
from ashcore.pages.model.shown import MAX_ROWS_SHOWN
from ashcore.results import Figure, File, Table
from ashcore.results.exhibits import Rich


def download_link(url: str, text: str, searched: bool = True) -> str:
    unlisted = "" if searched else " data-search-exclude"
    return f'<a class="ash-download" href="{escape(url)}" download{unlisted}>{escape(text)}</a>'


def notebook_link(url: str, words: Words) -> str:
    text = words("Download this notebook")
    return f'<p class="ash-notebook">{download_link(url, text, False)}</p>'


class ExhibitParts(NamedTuple):
    body: str
    after_caption: str  # This has the download link, and a note on any rows that are left out.


def exhibit_parts(mark: Mark, url: str, scope: str, maths: PageMaths, words: Words) -> ExhibitParts:
    exhibit, note = mark.exhibit, ""
    assert exhibit
    described = mark.text or exhibit.caption
    if isinstance(exhibit, Table):
        body = table_html(exhibit, maths.text)
        download, note = _about_rows(exhibit, not mark.part or mark.part.has_all_rows, words)
    elif isinstance(exhibit, Figure):
        body, download = _picture(exhibit, scope, described), "SVG"
    elif isinstance(exhibit, Rich):
        body, download = rich_html(exhibit, maths), ""
    else:
        body, download = _file(exhibit, url, mark.height, described), exhibit.name
    if mark.width:
        width = f"{mark.width}px" if mark.width[-1].isdigit() else mark.width
        body = body.replace(
            '<div class="ash-picture', f'<div style="width: {width}" class="ash-picture', 1
        )
    stop = words(".") if note and exhibit.caption[-1:].isalnum() else ""
    link = download and download_link(url, download, searched=False)
    return ExhibitParts(body, f"{escape(stop + note)} {link}")


def figure_html(mark: Mark, body: str, caption: str, attributes: str) -> str:
    caption = f"<figcaption>{caption}</figcaption>"
    is_table = mark.family == "table" or (mark.letter and isinstance(mark.exhibit, Table))
    classes = "ash-exhibit" if mark.family or mark.letter else "ash-exhibit ash-unnumbered"
    content = caption + body if is_table else body + caption
    return f'<figure class="{classes}"{attributes}>{content}</figure>'


def panels_html(whole: Mark, caption: str, attributes: str) -> tuple[str, str]:
    """Return the HTML that goes before and after a figure's panels."""
    caption = caption and f"<figcaption>{caption}</figcaption>"
    above, below = (caption, "") if whole.family == "table" else ("", caption)
    grid = f'<div class="ash-panels" style="--columns: {whole.content}">'
    return f'<figure class="ash-exhibit"{attributes}>{above}{grid}', f"</div>{below}</figure>"


def _about_rows(table: Table, offers_all: bool, words: Words) -> tuple[str, str]:
    """Return the words of a table's download link, and a note on the rows that are left out."""
    rows = len(table.rows) - bool(table._gap)
    offered = rows if offers_all else min(rows, MAX_ROWS_SHOWN)
    total = table._gap[1] if table._gap else rows
    link = words("CSV, {shown} of {all} rows", shown=f"{offered:,}", all=f"{total:,}")
    note = words.of_sentence(table._note) if table._note else ""
    if len(table.rows) > MAX_ROWS_SHOWN and offers_all:
        counts = {"shown": MAX_ROWS_SHOWN, "all": rows}
        note = words("The first {shown} of {all} rows; the CSV has them all.", **counts)
    elif len(table.rows) > MAX_ROWS_SHOWN:
        note = words("The first {shown} of {all} rows.", shown=MAX_ROWS_SHOWN, all=rows)
    return link if offered < total else "CSV", note and f" {note}"


def caption_lead(number: str, words: Words) -> str:
    """Return the bold start of a caption, such as "Figure 3.". `number` is already HTML."""
    lead = fill(escape(words("{label}.")), {"label": number})
    return f'<b class="ash-number">{lead}</b> '


def table_html(table: Table, heading: Callable[[str], str] = escape) -> str:
    """Return a table as HTML. A space after each cell keeps words apart in the search index."""
    rows = table.rows[:MAX_ROWS_SHOWN]
    specs = table._column_formats()
    columns = ([row[at] for row in rows] for at in range(len(specs)))
    classes = [' class="ash-numeric"' if _is_numeric(column) else "" for column in columns]
    headings = zip(map(heading, table.columns), classes, strict=True)
    head = "".join(f'<th scope="col"{kind}>{text}</th> ' for text, kind in headings)
    body = "\n".join(
        "<tr>"
        + "".join(
            f"<td{kind}>{escape(format_cell(cell, spec), quote=False)}</td> "
            for cell, spec, kind in zip(row, specs, classes, strict=True)
        )
        + "</tr>"
        for row in rows
    )
    grid = f"<table><thead><tr>{head}</tr></thead>\n<tbody>{body}</tbody></table>"
    return f'<div class="ash-table">{grid}</div>'


def _is_numeric(cells: list[object]) -> bool:
    numbers = sum(type(cell) in (int, float, Fraction, Decimal) for cell in cells)
    return numbers > 0 and 2 * numbers >= sum(cell is not None for cell in cells)


def _picture(figure: Figure, scope: str, described: str) -> str:
    # An SVG with fixed colours gets a light background, so that it shows in a dark theme.
    paper = "" if "currentcolor" in figure.svg.lower() else " ash-on-paper"
    svg = inline_svg(figure.svg, scope, described)
    return f'<div class="ash-picture{paper}" id="{scope}" data-search-exclude>{svg}</div>'


def _file(file: File, url: str, height: int | None, described: str) -> str:
    described = escape(described or file.name)
    if height is None and is_image(file):
        return f'<div class="ash-picture"><img src="{escape(url)}" alt="{described}"></div>'
    return f'<iframe src="{escape(url)}" title="{described}" height="{height}"></iframe>'
