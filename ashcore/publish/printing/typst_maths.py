"""Converts the site's MathML to Typst, so that the PDF shows the same formula as the page."""

import re
from xml.etree.ElementTree import Element

from ashcore.errors import InputError
from ashcore.publish.printing.typst_source import array, flag, string

_INVISIBLE = re.compile("[\u2061-\u2064\u200b\ufe00-\ufe0f]")
_FENCES = set("()[]{}|‖⟨⟩⌊⌋⌈⌉⟦⟧∣∥/\\↑↓⎰⎱⟮⟯\u2063")
_ACCENTS = {
    "ˆ": "\u0302", "^": "\u0302", "˜": "\u0303", "~": "\u0303", "¯": "\u0304", "‾": "\u0305",
    "˘": "\u0306", "˙": "\u0307", "¨": "\u0308", "˚": "\u030a", "ˇ": "\u030c", "`": "\u0300",
    "´": "\u0301", "→": "\u20d7", "←": "\u20d6", "↔": "\u20e1", "⇀": "\u20d1", "↼": "\u20d0",
}  # fmt: skip
_BRACES = {
    "⏟": "underbrace", "⏞": "overbrace", "⎵": "underbracket", "⎴": "overbracket",
    "⏝": "underparen", "⏜": "overparen",
}  # fmt: skip
_ENCLOSURES = {
    "box": "boxed({})",
    "top": "math.overline({})",
    "bottom": "math.underline({})",
    "updiagonalstrike": "math.cancel({})",
    "downdiagonalstrike": "math.cancel({}, inverted: true)",
    "horizontalstrike": "math.cancel({}, angle: 90deg)",
}
_SCRIPTS = {"msub": ["br"], "msup": ["tr"], "msubsup": ["br", "tr"]}
_LIMITS = {"munder": ["b"], "mover": ["t"], "munderover": ["b", "t"]}
_STACKS = ("mfrac", "mtable", *_LIMITS)
_ROWS = ("math", "mrow", "mstyle", "mpadded", "mtd", "a")
_TEXT_STYLES = {
    "b": "math.bold({})",
    "i": "math.italic({})",
    "em": "math.italic({})",
    "code": "math.mono({})",
}
_SIZES = {"1": "script", "2": "sscript"}
_UNITS = {"em": (1.0, "em"), "ex": (0.45, "em"), "px": (0.75, "pt"), "rem": (1.0, "em")}


def formula(math: Element) -> str:
    """Return a `<math>` element as a Typst expression."""
    return _node(math)


def inline_formula(math: Element) -> str:
    """Return a formula for a line of text, which makes room for it if it is tall."""
    is_display = math.get("display") == "block"
    made = f"math.equation({'math.display' * is_display}({_node(math)}))"
    may_be_tall = is_display or any(each.tag in _STACKS or _size(each) for each in math.iter())
    return f"with-room({made})" if may_be_tall else made


def _node(element: Element) -> str:
    made, style = _unstyled(element), element.get("style", "")
    colour = re.search(r"(?<![\w-])color:\s*(#\w+)", f"{style};color:{element.get('mathcolor')}")
    if colour:
        made = f"text(fill: rgb({string(colour[1])}), {made})"
    if percent := re.search(r"font-size:(\d+)%", style):
        made = f"text(size: {int(percent[1]) / 100}em, {made})"
    if "'ss01'" in style:
        made = f"text(stylistic-set: 1, {made})"
    if size := _size(element):
        made = f"math.{size}({made})" if element.tag != "mtable" else made
    return made


def _size(element: Element) -> str:
    by_display = {"true": "display", "false": "inline"}.get(element.get("displaystyle", ""), "")
    return _SIZES.get(element.get("scriptlevel", ""), by_display)


def _unstyled(element: Element) -> str:
    tag, parts = element.tag, [*element]
    if tag in _ROWS:
        return _row(parts)
    if tag in ("mi", "mn", "mo", "mtext", "ms"):
        return _token(element)
    if tag in _SCRIPTS:
        return _attached(f"math.scripts({_node(parts[0])})", _SCRIPTS[tag], parts[1:])
    if tag in _LIMITS:
        return _stacked(element)
    match tag:
        case "mspace":
            return f"h({_length(element.get('width', '0'))})" if element.get("width") else "[]"
        case "mfrac" if re.fullmatch(r"0\D*", element.get("linethickness", "")):
            return f"math.vec(delim: none, gap: 0.4em, {_node(parts[0])}, {_node(parts[1])})"
        case "mfrac":
            return f"math.frac({_node(parts[0])}, {_node(parts[1])})"
        case "msqrt":
            return f"math.sqrt({_row(parts)})"
        case "mroot":
            return f"math.root({_node(parts[1])}, {_node(parts[0])})"
        case "mphantom":
            return f"hide({_row(parts)})"
        case "semantics":
            return _node(parts[0])
        case "none":
            return "[]"
        case "mtable":
            return _table(element)
        case "mmultiscripts":
            at = next((at for at, p in enumerate(parts) if p.tag == "mprescripts"), len(parts))
            after = _attached(_node(parts[0]), ["br", "tr"], parts[1:at])
            return _attached(after, ["bl", "tl"], parts[at + 1 :])
        case "menclose" if set(element.get("notation", "?").split()) <= _ENCLOSURES.keys():
            made = _row(parts)
            for notation in element.attrib["notation"].split():
                made = _ENCLOSURES[notation].format(made)
            return made
    raise InputError(f"a formula's <{tag}> cannot be printed")


def _row(parts: list[Element]) -> str:
    if len(parts) > 1 and _stretches(parts[0]) and _stretches(parts[-1]):
        inner = [f"math.mid({_symbol(p)})" if _stretches(p) else _node(p) for p in parts[1:-1]]
        return f"math.lr({_joined([_symbol(parts[0]), *inner, _symbol(parts[-1])])})"
    return _joined([_node(each) for each in parts])


def _joined(parts: list[str]) -> str:
    parts = [each for each in parts if each != "[]"]
    return "[]" if not parts else parts[0] if len(parts) == 1 else f"({' + '.join(parts)})"


def _stretches(element: Element) -> bool:
    is_fixed = element.get("stretchy") == "false" or "minsize" in element.attrib
    return element.tag == "mo" and element.text in _FENCES and not is_fixed


def _symbol(element: Element) -> str:
    text = _INVISIBLE.sub("", "".join(element.itertext()))
    return f"[#symbol({string(text)})]" if text else "box()"


def _token(element: Element) -> str:
    text = _INVISIBLE.sub("", "".join(element.itertext()))
    if not text:
        return "[]"
    if element.tag in ("mn", "mtext", "ms") or text.isspace():
        return _words(element)
    if text[1:] == "\u0338":  # Unicode has no single character for this relation with `\not`.
        return f'math.class("relation", math.cancel([#symbol({string(text[0])})], angle: 25deg))'
    if len(text) > 1:
        is_word = any(each.isalpha() for each in text)
        if is_word:
            limits = flag(element.get("movablelimits") == "true")
            return f"math.op({string(text)}, limits: {limits})"
        return _joined([f"[#symbol({string(each)})]" for each in text])
    made = _symbol(element)
    if element.tag == "mi":
        made = f"math.upright({made})" if element.get("mathvariant") == "normal" else made
        return made if text.isalpha() else f'math.class("normal", {made})'
    if size := element.get("minsize"):
        made = f"math.stretch({made}, size: {_length(size)})"
    is_tight = element.get("rspace") == "0" and (text == "," or element.get("lspace") == "0")
    return f'math.class("normal", {made})' if is_tight and not _is_large(text) else made


def _words(element: Element) -> str:
    """Return the text inside a formula as Typst, keeping HTML styles such as bold."""
    parts = [f"[#{string(element.text)}]"] if element.text else []
    for child in element:
        parts.append(_TEXT_STYLES.get(child.tag, "{}").format(_words(child)))
        parts += [f"[#{string(child.tail)}]"] if child.tail else []
    return _joined(parts)


def _is_large(text: str) -> bool:
    return text in "∑∏∐∫∬∭∮∯∰⋀⋁⋂⋃⨀⨁⨂⨄⨆"


def _attached(base: str, places: list[str], scripts: list[Element]) -> str:
    given = "".join(f", {at}: {_node(each)}" for at, each in zip(places, scripts, strict=False))
    return f"math.attach({base}{given})"


def _stacked(element: Element) -> str:
    base, *scripts = element
    mark = scripts[0].text if scripts[0].tag == "mo" and len(scripts) == 1 else None
    if mark in _BRACES:
        return f"math.{_BRACES[mark]}({_node(base)})"
    if mark and element.get("accent") == "true":
        accent = _ACCENTS.get(mark, mark)
        if "\u0300" <= accent <= "\u036f" or "\u20d0" <= accent <= "\u20ff":
            return f"math.accent({_node(base)}, {string(accent)})"
    made, text = _node(base), base.text or "?"
    moves = base.get("movablelimits", "true" if _is_large(text) and "∫" not in text else "")
    if base.tag == "mo" and "\u2190" <= text <= "\u21ff":
        made = f'math.class("relation", math.stretch({_symbol(base)}))'
    limits = f"math.limits({made}, inline: {flag(moves != 'true')})"
    return _attached(limits, _LIMITS[element.tag], scripts)


def _table(table: Element) -> str:
    """Return a MathML table as a Typst matrix, with an alignment point in each aligned cell."""
    if "width: 7.5%" in "".join(cell.get("style", "") for cell in table.iterfind("mtr/mtd[1]")):
        return _multline(table)
    size, rows, across, down = _size(table) or "inline", [], set(), set()
    is_ruled = any("border" in each.get("style", "") for each in (table, *table.iterfind("*/mtd")))
    across |= {0} if "border-top" in table.get("style", "") else set()
    down |= {0} if "border-left" in table.get("style", "") else set()
    for number, row in enumerate(table):
        cells = []
        for at, cell in enumerate(row):
            style = cell.get("style", "").replace(" ", "")
            if "width:50%" in style:  # This cell is a margin, which may hold an equation's number.
                cells.append(f"(h(2em) + {_row([*cell])})" if len(cell) else "[]")
                continue
            body = _with_gap(_row([*cell]), row)
            if "padding-left:0;" in style:  # Prepend an empty box, so a leading `=` is spaced.
                body = f'(math.class("normal", box()) + {body})'
            left = "0em" if (at == 0 and not is_ruled) or "padding-left:0;" in style else "0.45em"
            left = "1em" if "padding-left:1em" in style else left
            is_last = at == len(row) - 1 and not is_ruled
            right = "0em" if is_last or "padding-right:0;" in style else "0.45em"
            body = f"h({left}) + math.{size}({body}) + h({right})"
            side = re.search(r"text-align:(left|right)", style)
            aligned = {"left": f"(point + {body})", "right": f"({body} + point)"}
            cells.append(aligned[side[1]] if side else f"({body})")
            lines = re.findall(r"border-(left|right|top|bottom):", style)
            down |= {at + (each == "right") for each in lines if each in ("left", "right")}
            across |= {number + (each == "bottom") for each in lines if each in ("top", "bottom")}
        is_only_a_rule = row is table[-1] and len(row) == 1 and not len(row[0])
        rows += [] if is_only_a_rule else [cells]
    if not any(rows):
        return "[]"
    width = max(map(len, rows))
    padded = ", ".join(array(row + ["[]"] * (width - len(row))) for row in rows)
    horizontal, vertical = (array([*map(str, sorted(each))]) for each in (across, down))
    rules = f"hline: {horizontal}, vline: {vertical}"
    gap = "0.1em" if size == "script" else "0.55em" if size == "display" else "0.35em"
    return f"math.mat(delim: none, column-gap: 0em, row-gap: {gap}, augment: ({rules}), {padded})"


def _with_gap(body: str, row: Element) -> str:
    gap = re.search(r"--gap:(.+)", row.get("style", ""))
    return f"(raised({_length(gap[1])}, {body}) + {body})" if gap else body


def _multline(table: Element) -> str:
    """Return the lines of a long formula: the first to the left, and the last to the right."""
    lines = [_with_gap(_row([*row[1]]), row) for row in table]
    tags = _joined([f"(h(2em) + {_row([*row[-1]])})" for row in table if len(row[-1])])
    return f"(multline({array(lines)}) + {tags})"


def _length(css: str) -> str:
    found = re.fullmatch(r"(-?[\d.]+)([a-z]*)", css.strip())
    if not found or found[2] not in (*_UNITS, "", "pt", "cm", "mm", "in"):
        raise InputError(f"a formula's length '{css}' cannot be printed")
    factor, unit = _UNITS.get(found[2], (1.0, found[2] or "em"))
    return f"{float(found[1]) * factor:.4f}{unit}"
