"""Keeps builds from compiling the same theme again and again."""

import jinja2
from mkdocs.theme import Theme


def with_compiled_templates(theme, make_environment=Theme.get_env):
    """Jinja compiles a theme in each build, unless it is given a folder to keep the code in."""
    environment = make_environment(theme)
    environment.bytecode_cache = jinja2.FileSystemBytecodeCache()
    return environment
