"""Renders Matplotlib figures as SVG, using bitmaps for the parts that have too many points."""

import io
from typing import Any

from ashcore.results.frames import is_a

BACKEND = "module://ashcore.results.plot_backend"

shown: list[Any] = []  # `plot_backend.show` adds each figure that a script shows to this list.

_DOTS_PER_INCH = 200
_MOST_MARKS = 3000  # A figure with more points than this has its dense parts drawn as bitmaps.
_MOST_BYTES = 800_000


def matplotlib_figure(value: Any) -> Any:
    """Return the Matplotlib figure behind a figure, axes or seaborn grid, or else None."""
    is_axes = is_a(value, "matplotlib.axes", "Axes") or is_a(value, "seaborn.axisgrid", "_BaseGrid")
    if is_axes or is_a(value, "matplotlib.figure", "SubFigure"):
        return value.figure.figure
    return value if hasattr(type(value), "savefig") else None


def matplotlib_svg(figure: Any, format: str, **options: Any) -> str:
    if format not in ("svg", "png"):
        raise ValueError(f"a figure's format is 'svg' or 'png', not '{format}'")
    if format == "png":
        return _bitmap(figure, options)
    all_axes = getattr(figure, "axes", ())
    marks = [each for axes in all_axes for each in (*axes.collections, *axes.lines)]
    if sum(map(_size, marks)) > _MOST_MARKS:
        options["dpi"] = _DOTS_PER_INCH
        for each in marks:
            each.set_rasterized(_size(each) > _MOST_MARKS // 100)
    text = io.StringIO()
    figure.savefig(text, format="svg", **options)
    return text.getvalue() if text.tell() <= _MOST_BYTES else _bitmap(figure, options)


def _size(artist: Any) -> int:
    if hasattr(artist, "get_coordinates"):  # This is a mesh: count its vertices, as paths are slow.
        return int(artist.get_coordinates().size // 2)
    if hasattr(artist, "get_offsets"):
        return max(len(artist.get_offsets()), len(artist.get_paths()))
    return 0 if artist.get_marker() in ("None", "", None) else len(artist.get_xydata())


def _bitmap(figure: Any, options: dict[str, Any]) -> str:
    """Return the figure as a PNG wrapped in an SVG, so that all figures are handled as SVG."""
    import base64

    png = io.BytesIO()
    options = options | {"dpi": _DOTS_PER_INCH}
    figure.savefig(png, format="png", metadata={"Software": None}, **options)
    data = png.getvalue()
    width, height = (int.from_bytes(data[at : at + 4]) * 72 / _DOTS_PER_INCH for at in (16, 20))
    return (
        f'<svg width="{width:g}pt" height="{height:g}pt" viewBox="0 0 {width:g} {height:g}">'
        f'<image width="{width:g}" height="{height:g}" '
        f'href="data:image/png;base64,{base64.b64encode(data).decode()}"/></svg>'
    )
