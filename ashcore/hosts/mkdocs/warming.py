"""Compiles the theme's templates while the build would otherwise only wait for its tasks."""

import re
from contextlib import suppress
from functools import cache

from jinja2 import TemplateError
from mkdocs.config.defaults import MkDocsConfig

from ashcore.engine.schedule.control import Listener

_USED_TEMPLATE = re.compile(r"""\{%-?\s*(?:extends|include|import)\s+["']([^"']+)["']\s*[-%aw]""")


class ThemeWarmer(Listener):
    def __init__(self, config: MkDocsConfig) -> None:
        self._theme = config.theme
        self._waiting: list[str] = []
        # Another plugin may change how templates are compiled, so this is only for ours alone.
        if len(config.plugins.events["env"]) == 1:
            vars(self._theme)["get_env"] = cache(self._theme.get_env)
            self._waiting = ["main.html", *self._theme.static_templates]

    def meanwhile(self) -> None:
        names, self._waiting = self._waiting, []
        for name in names:
            env = self._theme.get_env()
            with suppress(TemplateError, ValueError):  # MkDocs reports these when it needs them.
                env.get_template(name)
                source = env.loader.get_source(env, name)[0] if env.loader else ""
                names += {*_USED_TEMPLATE.findall(source)} - {*names}
