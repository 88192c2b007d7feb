"""Says which kind of node each HTML element becomes, and with which variant."""

from ashcore.document.nodes import Kind


def _all(tags: str, kind: Kind, variant: str = "") -> dict[str, tuple[Kind, str]]:
    return dict.fromkeys(tags.split(), (kind, variant))


# The first CSS selector that matches an element decides. These come before the tag names below.
BY_SELECTOR: dict[str, tuple[Kind, str]] = {
    "div.footnote": ("footnotes", ""),
    "a.footnote-ref": ("link", "note"),
    "div.ash-plotly": ("embed", "plotly"),
    # A script draws this output. That of a scikit-learn model only adds tooltips.
    "div.ash-html:has(script, iframe[srcdoc]):not(:has(.sk-top-container))": ("group", "scripted"),
    "div.ash-picture": ("group", "picture"),
    ".ash-box": ("box", ""),
    "p.ash-box-title, p.ash-index-letter": ("paragraph", "title"),
    "p.ash-to-solution": ("paragraph", "pointer"),
    "div.ash-panels": ("panels", ""),
    "div.ash-index": ("index", ""),
    "span.ash-index-places": ("span", "places"),
    "span.ash-cited": ("span", "cited"),
    "div.ash-equation": ("equation", ""),
    "div.arithmatex": ("equation", "latex"),
    "span.arithmatex": ("span", "latex"),
    "div.tabbed-set": ("tabs", ""),
    ".tabbed-set > label, .tabbed-labels > label": ("widget", "tab title"),
    "div.tabbed-block, div.tabbed-content:not(:has(> .tabbed-block))": ("group", "tab"),
    "div.ash-explore": ("passage", ""),
    "form.ash-controls": ("controls", ""),
    "label.ash-control": ("widget", "control"),
    ".ash-control output": ("span", "chosen"),
    ".ash-control option[selected]": ("widget", "chosen"),
    "div.highlight.ash-output:has(pre)": ("listing", "output"),
    "div.highlight:has(pre)": ("listing", ""),
    "span.filename": ("span", "file name"),
    "span.ash-claim": ("span", "claim"),
    "span.ash-value": ("span", "value"),
    "pre span[class]": ("token", ""),
    "details, div.admonition, aside.admonition": ("aside", ""),
    "summary, p.admonition-title, div.admonition-title": ("paragraph", "title"),
    "ul.ash-references": ("bullets", "references"),
    "ul.ash-checks, ul.task-list": ("bullets", "checks"),
    "ol.task-list": ("numbered", "checks"),
    "td.ash-numeric": ("cell", "right"),
    "th.ash-numeric": ("header_cell", "right"),
    "a.ash-download": ("link", "download"),
    "a[role=doc-biblioref]": ("link", "citation"),
    "a[role=doc-backlink]": ("link", "back"),
    "img.twemoji, img.emojione, img.gemoji": ("image", "emoji"),
}

# An element with any other tag name, such as a button, becomes a widget.
BY_TAG: dict[str, tuple[Kind, str]] = {
    **_all("h1 h2 h3 h4 h5 h6", "heading"),
    **_all(
        "div section article aside header footer nav main center form fieldset address", "group"
    ),
    **_all("iframe video audio canvas object embed source", "embed"),
    **_all("figcaption caption", "caption"),
    **_all("span abbr bdi bdo data dfn font output q small time wbr", "span"),
    **_all("em i cite var", "style", "em"),
    **_all("strong b", "style", "strong"),
    **_all("del s strike", "style", "del"),
    **_all("u ins", "style", "u"),
    **_all("code tt samp", "style", "code"),
    **{tag: ("style", tag) for tag in ("sub", "sup", "mark", "kbd")},
    **{tag: ("input", tag) for tag in ("input", "progress", "meter")},
    **{tag: ("script", tag) for tag in ("script", "style")},
    **{f"t{part}": ("rows", part) for part in ("head", "body", "foot")},
    "p": ("paragraph", ""),
    "blockquote": ("quote", ""),
    "pre": ("code", ""),
    "hr": ("rule", ""),
    "ul": ("bullets", ""),
    "ol": ("numbered", ""),
    "li": ("item", ""),
    "dl": ("definitions", ""),
    "dt": ("term", ""),
    "dd": ("definition", ""),
    "table": ("table", ""),
    "tr": ("row", ""),
    "td": ("cell", ""),
    "th": ("header_cell", ""),
    "figure": ("figure", ""),
    "a": ("link", ""),
    "br": ("break", ""),
    "img": ("image", ""),
    "svg": ("drawing", ""),
    "math": ("formula", ""),
}

NUMBER_CLASSES = {"ash-number", "ash-ref", "ash-equation-number"}
ICON_CLASSES = {"headerlink", "md-content__button", "twemoji"}
OWN_WORDING = (
    ".ash-notebook, .ash-to-solution, .ash-box-title > b, .ash-box > summary > b, "
    ".ash-block > .admonition > .admonition-title, .ash-block > p, figcaption > .ash-download"
)
