"""Typesets the book as a PDF with Typst."""

import json
import re
import tempfile
import unicodedata
from importlib.resources import files as package_files
from pathlib import Path

import typst

from ashcore.engine.settings import Settings
from ashcore.errors import InputError
from ashcore.languages.words import base_language
from ashcore.publish.printing.code_colours import COLOURS
from ashcore.publish.printing.manuscript import Manuscript
from ashcore.publish.printing.text import printable
from ashcore.publish.printing.typst_book import typst_source
from ashcore.publish.site_files import maths_font

# Each paper has a width, a height, a side margin and a font size for code, all in points.
_PAPERS = {
    "a4": (595.3, 841.9, 78, 7.8),
    "letter": (612, 792, 86, 7.8),
    "b5": (498.9, 708.7, 50, 6.4),
    "a5": (419.5, 595.3, 42, 6.5),
}
_CJK_REGIONS = {"ja": "JP", "ko": "KR", "zh-TW": "TC", "zh-Hant": "TC", "zh-HK": "HK"}
_OTHER_CJK_FONTS = ["Source Han Serif SC", "Songti SC", "SimSun"]
_UNDRAWN = re.compile(r'the text `?"(.+?)"`? could not be displayed', re.DOTALL)
_ESCAPED = re.compile(r"\\u\{(\w+)\}")


def pdf_of(manuscript: Manuscript, settings: Settings, root: Path) -> bytes:
    width, height, margin, code_size = _PAPERS[settings.print_paper]
    page = {"width": width, "height": height, "margin": margin, "code_size": code_size}
    template = (package_files(__package__) / "book.typ").read_text(encoding="utf-8")
    files = {
        **manuscript.pictures.files,
        "book.typ": (template + typst_source(manuscript, width - 2 * margin)).encode(),
        "maths.ttf": maths_font(),
    }
    for folder in (each for each in settings.print_fonts if not (root / each).is_dir()):
        raise InputError(f"print_fonts: there is no folder {folder}")
    with tempfile.TemporaryDirectory(prefix="ashcore-") as scratch:
        for name, content in files.items():
            Path(scratch, name).write_bytes(content)
        # If the pages never settle, their references could be wrong. Plain floats always do settle.
        for figures_return in (True, False):
            given = _about(manuscript) | page | {"figures_return": figures_return}
            Path(scratch, "book.json").write_bytes(json.dumps(given).encode())
            try:
                pdf, warnings = typst.compile_with_warnings(
                    Path(scratch, "book.typ"),
                    font_paths=[Path(scratch), *(root / each for each in settings.print_fonts)],
                    pdf_standards="a-2b",  # PDF/A makes a missing glyph an error, not a silent box.
                    timestamp=manuscript.date,
                )
            except typst.TypstError as error:
                raise InputError(_explained(error, manuscript)) from None
            if not any("converge" in each.message for each in warnings):
                break
    assert isinstance(pdf, bytes)
    return pdf


def _about(manuscript: Manuscript) -> dict[str, object]:
    title_page, language = manuscript.title_page, base_language(manuscript.language)
    cjk = _CJK_REGIONS.get(manuscript.language) or _CJK_REGIONS.get(language, "SC")
    region = re.search(r"-([A-Za-z]{2})$", manuscript.language)
    return {
        "title": printable(title_page.title),
        "description": printable(title_page.description),
        "authors": [printable(title_page.author)] if title_page.author else [],
        "language": language if re.fullmatch(r"[a-z]{2,3}", language) else "en",
        "region": region and region[1],
        "is_cjk": language in ("zh", "ja", "ko"),
        "cjk_serif": [f"Noto Serif CJK {cjk}", *_OTHER_CJK_FONTS, f"Noto Sans CJK {cjk}"],
        "cjk_sans": [f"Noto Sans CJK {cjk}"],
        "words": {
            "contents": manuscript.words("Contents"),
            "on_page": manuscript.words(" (p.\xa0{page})"),
            "cited_on": manuscript.words("↑\xa0p.\xa0{page}"),
        },
        "colours": COLOURS,
    }


def _explained(error: typst.TypstError, manuscript: Manuscript) -> str:
    undrawn = _UNDRAWN.search(error.message)
    if not undrawn:
        return f"the PDF cannot be set: {error.message}"
    character = _ESCAPED.sub(lambda found: chr(int(found[1], 16)), undrawn[1])[0]
    place = manuscript.page_with(character) or "the title page"
    return (
        f"{place}: no font has '{character}' (U+{ord(character):04X}). Install "
        f"{font_for(character)}, or name a folder that has it in the setting print_fonts"
    )


def font_for(character: str) -> str:
    script = unicodedata.name(character, "").partition(" ")[0]
    if script in ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "IDEOGRAPHIC", "FULLWIDTH"):
        return "Noto Serif CJK (on Debian, the package fonts-noto-cjk)"
    if "\U0001f000" <= character <= "\U0001faff" or "\u2600" <= character <= "\u27bf":
        return "Noto Color Emoji (on Debian, the package fonts-noto-color-emoji)"
    is_of_script = script and unicodedata.category(character)[0] in "LM"
    family = f"Noto Sans {script.title()}" if is_of_script else "Noto Sans Symbols 2"
    return f"{family} (on Debian, the package fonts-noto-core)"
