"""Draws a throwaway chart in a fork server, so that each worker's first chart is fast."""

import io
from contextlib import suppress

from matplotlib.figure import Figure

with suppress(ImportError):  # Do Matplotlib 3.9's slow search for backends now, before any fork.
    from matplotlib.backends.registry import backend_registry

    backend_registry.list_all()  # type: ignore[no-untyped-call]

_figure = Figure()
_axes = _figure.subplots()
_axes.plot([0, 1])
_axes.bar(["a"], [1])
_figure.savefig(io.StringIO(), format="svg")
