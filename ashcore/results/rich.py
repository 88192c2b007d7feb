"""Renders objects that draw themselves through Jupyter's methods, such as `_repr_html_`."""

import base64
import hashlib
import json
import re
from collections.abc import Mapping
from html import escape
from typing import Any

from ashcore.errors import InputError
from ashcore.results.exhibits import Figure, File, Rich
from ashcore.results.frames import is_a

_METHODS = {
    "text/html": "_repr_html_",
    "image/svg+xml": "_repr_svg_",
    "text/latex": "_repr_latex_",
    "text/markdown": "_repr_markdown_",
    "image/png": "_repr_png_",
    "image/jpeg": "_repr_jpeg_",
}
_ADDRESS = re.compile(r"(?<= at )0x[0-9a-fA-F]{6,16}\b")
_UUID = r"[0-9a-f]{8}(?:[-_]?[0-9a-f]{4}){4}[0-9a-f]{8}"
_RANDOM_ID = re.compile(r"(?<=T_)[0-9a-f]{5}(?![0-9a-z])|" + _UUID)
_ID_ATTRIBUTE = re.compile(r"""\b(?:id=|docid":)["']([^"']+)""")
_OF_FOLIUM = re.compile(r"(?:var |function |id=&quot;)(\w+)")
_BOKEH_LOADER = "application/vnd.bokehjs_load.v0+json"


def drawn(value: Any) -> Figure | File | Rich | None:
    if isinstance(value, type):
        return None
    if is_a(value, "plotly.basedatatypes", "BaseFigure"):
        return Rich("plotly", value.to_json())
    if is_a(value, "altair", "TopLevelMixin"):
        return _vega_lite(value.to_dict())
    bundle = {}
    if hasattr(type(value), "_repr_mimebundle_"):
        bundle = dict(_data(value._repr_mimebundle_(include=None, exclude=None)) or {})
    for kind, method in _METHODS.items():
        if kind not in bundle and callable(getattr(value, method, None)):
            bundle[kind] = _data(getattr(value, method)())
        if bundle.get(kind):
            break
    return from_bundle(bundle, {}, {})


def from_bundle(
    bundle: Mapping[str, Any], metadata: Mapping[str, Any], stable_ids: dict[str, str]
) -> Figure | File | Rich | None:
    """Return the best rendering in a mapping by media type, or None if there is only plain text.

    `stable_ids` has the element ids that earlier outputs were given, which a script may look for.
    """
    if spec := bundle.get("application/vnd.plotly.v1+json"):
        return Rich("plotly", json.dumps(spec))
    if code := bundle.get("application/javascript"):
        return Rich("html", _with_stable_ids(_script(code, _BOKEH_LOADER in bundle), stable_ids))
    for kind in (*_METHODS, "image/gif"):
        if not (data := bundle.get(kind)):
            continue
        if kind == "image/svg+xml":
            return Figure(data)
        if kind.startswith("image/"):
            binary = base64.b64decode(data) if isinstance(data, str) else data
            return _image(kind, binary, metadata.get(kind) or {})
        text = _with_stable_ids(without_addresses(data), stable_ids)
        return Rich(kind.removeprefix("text/"), text)
    if "application/json" in bundle:
        text = json.dumps(bundle["application/json"], indent=2, ensure_ascii=False, default=str)
        return Rich("html", f"<pre><code>{escape(text, quote=False)}</code></pre>")
    return None


def _script(code: str, is_loader: bool) -> str:
    """Return HTML that runs a script as Jupyter does, with `element` as its place in the page."""
    code = re.sub(r"(?i)<(?=/script|!--)", r"\\x3c", code)
    start = "var element = document.currentScript.parentElement;"
    return f"<div{' hidden' * is_loader}><script>{start}\n{code}\n</script></div>"


def _image(kind: str, data: bytes, given: Mapping[str, Any]) -> File | Rich:
    wanted = {
        name: escape(str(given[name])) for name in ("width", "height", "alt") if name in given
    }
    if not wanted:
        return File(f"image.{kind.removeprefix('image/')}", data)
    attributes = "".join(f' {name}="{text}"' for name, text in ({"alt": ""} | wanted).items())
    return Rich(
        "html", f'<img src="data:{kind};base64,{base64.b64encode(data).decode()}"{attributes}>'
    )


def without_addresses(text: str) -> str:
    """Replace memory addresses, as in `<Line2D at 0x7f3a>`, which differ on every run."""
    return _ADDRESS.sub("0x…", text)


def _data(returned: Any) -> Any:
    # A `_repr_*_` method may return a pair of data and metadata.
    return returned[0] if isinstance(returned, tuple) else returned


def _with_stable_ids(html: str, stable: dict[str, str]) -> str:
    """Replace random element ids in HTML with ids derived from its content, and note them."""
    names = _ID_ATTRIBUTE.findall(html) + (_OF_FOLIUM.findall(html) if "folium-map" in html else [])
    random = dict.fromkeys(_RANDOM_ID.findall(" ".join(names)))
    if not (random or stable):
        return html
    stem = hashlib.sha256(_RANDOM_ID.sub("", html).encode()).hexdigest()[:8]
    taken = sum(each.startswith(stem) for each in stable.values())
    new = (each for each in random if each not in stable)
    stable |= {old: f"{stem}n{number}" for number, old in enumerate(new, taken)}
    return _RANDOM_ID.sub(lambda found: stable.get(found[0], found[0]), html)


def _vega_lite(spec: dict[str, Any]) -> Figure:
    """Render an Altair chart as SVG, since Altair's own HTML loads scripts from the network."""
    try:
        import vl_convert
    except ImportError:
        raise InputError("an Altair chart needs: pip install 'ashcore[altair]'") from None
    return Figure(vl_convert.vegalite_to_svg(spec))
