"""Compares the symbols that ashcore typesets with KaTeX's, each in its place in the formula."""

import json
import re
import subprocess
import unicodedata
import xml.etree.ElementTree as ET

from tests.support import ROOT

_SCRIPT = """
const katex = require("katex"), macros = {};
const set = (tex) => {
  const options = {output: "mathml", displayMode: true, strict: false, globalGroup: true, macros};
  try { return katex.renderToString(tex, options); } catch { return null; }
};
console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0, "utf8")).map(set)));
"""
# The two tools choose different code points for these, which a maths font draws alike.
_ALIKE = {
    "∣": "|", "∥": "‖", "-": "−", "·": "⋅", "*": "∗", "^": "ˆ", "\u0302": "ˆ", "~": "˜",
    "\u0303": "˜", "ˉ": "¯", "‾": "¯", "\u0304": "¯", "\u0305": "¯", "\u0307": "˙", "\u0308": "¨",
    "\u20d7": "→", "″": "′′", "‴": "′′′", "∶": ":", "≔": ":=", "⧵": "∖", "⟂": "⊥", "’": "'",
    "∙": "•", "⋯": "⋅⋅⋅", "…": "...", "∅": "⌀", "\u030c": "ˇ", "\u0306": "˘",
    # KaTeX draws these from its AMS font, under the code points of similar shapes.
    "◻": "□", "⨝": "⋈", "϶": "∍", "▴": "▲", "▾": "▼", "Ⓡ": "®", "⟍": "╲", "⟋": "╱", "≇": "≆",
    "▿": "▽", "▵": "△", "◁": "◃", "▷": "▹",
}  # fmt: skip
_UNSEEN = re.compile(r"[\s\u2061-\u2064\u200b\ufe00-\ufe0f]")
_FONTS = ("BOLD", "DOUBLE-STRUCK", "SCRIPT", "FRAKTUR", "SANS-SERIF", "MONOSPACE")
_FONT_OF_TAG = {"b": "bold", "code": "monospace"}
_PLACES = {
    "msub": "._", "munder": "._", "msup": ".^", "mover": ".^", "msubsup": "._^",
    "munderover": "._^", "mfrac": "/÷", "mroot": "√^",
}  # fmt: skip


def katex_mathml(formulas, node="node"):
    """KaTeX's MathML for each formula of one page, or None where it refuses."""
    command = [node, "--input-type=commonjs", "-e", _SCRIPT]
    done = subprocess.run(
        command, input=json.dumps(formulas), cwd=ROOT, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def symbols(mathml):
    """The symbols in reading order, each with its font and the scripts or fractions around it."""
    return [*_walk(ET.fromstring(re.sub(r' xmlns="[^"]*"', "", mathml)), "", "")]


def _walk(element, place, font):
    if element.tag in ("annotation", "mphantom"):
        return
    font = element.get("mathvariant") or _FONT_OF_TAG.get(element.tag, font)
    yield from _characters(element.text, place, font)
    steps = _PLACES.get(element.tag) or ("√" if element.tag == "msqrt" else ".") * len(element)
    for child, step in zip(element, steps, strict=True):
        yield from _walk(child, place + step.strip("."), font)
        yield from _characters(child.tail, place, font)
    if side := {"top": ("¯", "^"), "bottom": ("¯", "_")}.get(element.get("notation")):
        yield side[0], place + side[1], ()


def _characters(text, place, font):
    for each in unicodedata.normalize("NFC", _UNSEEN.sub("", text or "")):
        name = unicodedata.name(each, "").replace("BLACK-LETTER", "FRAKTUR")
        is_styled = unicodedata.decomposition(each).startswith("<font>")
        plain = chr(int(unicodedata.decomposition(each).split()[1], 16)) if is_styled else each
        fonts = tuple(f for f in _FONTS if f in font.upper() or (is_styled and f in name))
        # KaTeX's MathML names any font, but it draws Greek letters only in bold, or plain.
        fonts = tuple(f for f in fonts if f == "BOLD" or "GREEK" not in unicodedata.name(plain, ""))
        for character in _ALIKE.get(plain, plain):
            yield character, place, fonts if character.isalnum() else ()
