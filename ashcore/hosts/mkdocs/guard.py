"""The Markdown extension `ashcore`, which stops a site generator that has not loaded the plugin.

Zensical reads `mkdocs.yml` and ignores its plugins, so it would publish raw tags and untested
claims. It does load Markdown extensions.
"""

from markdown import Extension, Markdown
from markdown.preprocessors import Preprocessor

_FIRST = 100_000
_REFUSAL = (
    "This book's numbers and claims need the ashcore plugin, and it has not been loaded. Zensical "
    "loads no plugins, so build with 'mkdocs build' or 'properdocs build'. If you did, list "
    "ashcore under 'plugins:' in mkdocs.yml."
)


class PluginGuard(Extension):
    is_plugin_loaded = False

    def extendMarkdown(self, md: Markdown) -> None:
        md.preprocessors.register(_Refusal(), "ashcore_guard", _FIRST)


class _Refusal(Preprocessor):
    def run(self, lines: list[str]) -> list[str]:
        if not PluginGuard.is_plugin_loaded:
            raise SystemExit(_REFUSAL)
        return lines
