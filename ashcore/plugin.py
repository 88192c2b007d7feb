"""The MkDocs adapter. Load it with `plugins: [search, ashcore]`, or from a hook."""

from collections.abc import Callable
from typing import Any

from ashcore.hosts.mkdocs.events import AshcorePlugin

__all__ = ["AshcorePlugin", "hook_events"]


def hook_events() -> dict[str, Callable[..., Any]]:
    """Return the plugin's event handlers by name. A hook uses `globals().update(hook_events())`."""
    plugin = AshcorePlugin()
    return {name: getattr(plugin, name) for name in vars(AshcorePlugin) if name.startswith("on_")}
