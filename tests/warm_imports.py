"""What the process behind `warm_python` loads before it is forked."""

import gc
import importlib
import pkgutil

import jinja2
import markdown
import mkdocs.utils
from mkdocs.theme import Theme

import ashcore
from ashcore.engine.digests import own_code_digest
from ashcore.engine.tasks.schema import analysis_fields
from ashcore.files.documents import Document
from tests.themes import with_compiled_templates

LIBRARIES = [
    *("click", "jinja2.ext", "jinja2.sandbox", "chardet", "filelock", "psutil"),
    *("mkdocs.commands.build", "mkdocs.config.defaults", "mkdocs.contrib.search", "requests"),
    *("pymdownx.tabbed", "pymdownx.arithmatex", "concurrent.futures.thread"),
    *("pydantic.main", "pydantic.fields", "pydantic.types"),
    *("material.plugins.search.plugin", "mkdocs.commands.serve", "backrefs.bre", "colorama"),
]
PACKAGES = (
    "cli",
    "plugin",
    "pages",
    "document",
    "build",
    "review",
    "hosts",
    "engine.schedule",
    "engine.cache",
    "engine.tasks",
)


Theme.get_env = with_compiled_templates
for name in LIBRARIES:
    importlib.import_module(name)
for module in pkgutil.walk_packages(ashcore.__path__, "ashcore."):
    if module.name.removeprefix("ashcore.").startswith(PACKAGES):
        importlib.import_module(module.name)

# These compile their regular expressions when they are first used.
jinja2.Environment().from_string("{{ 1 }}")
markdown.markdown(
    "```python\nx = 1\n```", extensions=["extra", "toc", "admonition", "pymdownx.superfences"]
)
importlib.import_module("chardet").detect(b"It loads its models on first use.")

# These are worked out once in each process.
mkdocs.utils.get_themes()
analysis_fields(Document({"run": "a:f"}, "a.yml"))
markdown.markdown("# a\n\n<b>*a*</b> [b](c)", extensions=["toc", "tables", "fenced_code"])
own_code_digest("engine")
own_code_digest("files")
gc.freeze()
gc.set_threshold(100_000)  # A build is over before its garbage matters.
