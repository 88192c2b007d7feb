"""Writes the manual's command and Python references from the code: `make reference`."""

import ast
import importlib
import inspect
import pkgutil
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

import click

import ashcore
from ashcore.cli import main
from ashcore.pages.evaluate.sources import find_code

ROOT = Path(__file__).parent.parent
_FRONT_MATTER = "---\nsearch: {{boost: 0.2}}\nlive: false\nashcore: {{numbered: false}}\n---\n"
_HEAD = _FRONT_MATTER + "\n# {}\n\n<!-- Written by `make reference`. -->\n"
_WIDTH = 88


def commands_page() -> str:
    return "\n".join([_HEAD.format("Commands"), *_describe_command(main, "ashcore", None)])


def _describe_command(
    command: click.Command, name: str, parent: click.Context | None
) -> Iterator[str]:
    context = click.Context(command, parent, name, **command.context_settings)
    context.terminal_width = context.max_content_width = _WIDTH
    if parent:
        yield f"{'#' * len(context.command_path.split())} {context.command_path}\n"
    yield f"```text\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            if found := command.get_command(context, child):
                yield from _describe_command(found, child, context)


def public_modules() -> list[ModuleType]:
    found = pkgutil.walk_packages(ashcore.__path__, "ashcore.")
    private = r"\.(_|engine|starter|hosts|pages|publish|review)"
    names = [info.name for info in found if not re.search(private, info.name)]
    modules = map(importlib.import_module, ["ashcore", *sorted(names)])
    return [module for module in modules if getattr(module, "__all__", None)]


def api_page() -> str:
    parts = [
        _HEAD.format("Python API"),
        "These names are the whole public interface, and later releases keep them working. "
        "Anything else in the package is private.\n",
    ]
    described = set()
    for module in public_modules():
        names = [name for name in module.__all__ if id(getattr(module, name)) not in described]
        described |= {id(getattr(module, name)) for name in names}
        parts.append(f"## {module.__name__}\n\n{inspect.getdoc(module)}\n")
        parts += [_describe_name(module, name) for name in names]
    return "\n".join(parts)


def _describe_name(module: ModuleType, name: str) -> str:
    value = getattr(module, name)
    home = (
        value.__module__ if inspect.isclass(value) or inspect.isfunction(value) else module.__name__
    )
    node = ast.parse(find_code(f"{home}:{name}", ROOT, lambda _: None).text).body[0]
    code = "\n".join(_outline(node, with_docstring=False))
    prose = ast.get_docstring(node) if isinstance(node, ast.FunctionDef | ast.ClassDef) else None
    return f"### {name}\n\n```python\n{code}\n```\n" + (f"\n{prose}\n" if prose else "")


def _outline(node: ast.stmt, with_docstring: bool) -> Iterator[str]:
    """Yield the lines of a definition, without function bodies or private members."""
    if isinstance(node, ast.FunctionDef):
        yield from ("@property" for each in node.decorator_list if "property" in ast.unparse(each))
        yield _signature(node)
        if with_docstring and (docstring := ast.get_docstring(node)):
            yield textwrap.indent(f'"""{docstring}"""', "    ")
    elif isinstance(node, ast.ClassDef):
        bases = [name for name in map(ast.unparse, node.bases) if not name.startswith("_")]
        yield f"class {node.name}({', '.join(bases)})".removesuffix("()")
        for member in filter(_is_public, node.body):
            yield textwrap.indent("\n".join(_outline(member, with_docstring=True)), "    ")
    else:
        yield ast.unparse(node)


def _is_public(member: ast.stmt) -> bool:
    if isinstance(member, ast.FunctionDef):
        return member.name == "__init__" or not member.name.startswith(("_", "on_"))
    return isinstance(member, ast.AnnAssign) and not ast.unparse(member.target).startswith("_")


def _signature(function: ast.FunctionDef) -> str:
    arguments = re.sub(r"(?<=[\w\]])=", " = ", ast.unparse(function.args))
    returns = f" -> {ast.unparse(function.returns)}" if function.returns else ""
    line = f"def {function.name}({arguments}){returns}"
    if len(line) <= _WIDTH:
        return line
    one_a_line = re.sub(r", (?=[*/]|\w+:)", ",\n    ", arguments)
    return f"def {function.name}(\n    {one_a_line},\n){returns}"


PAGES = {"commands.md": commands_page, "api.md": api_page}

if __name__ == "__main__":
    for file, write in PAGES.items():
        (ROOT / "docs/manual" / file).write_text(write(), encoding="utf-8", newline="\n")
