"""Inspects Jinja expressions without running them."""

from collections.abc import Mapping

from jinja2 import nodes

Chain = nodes.Name | nodes.Getattr | nodes.Getitem

_OPERATORS = {nodes.Add: "+", nodes.Sub: "-", nodes.Mul: "*", nodes.Div: "/", nodes.FloorDiv: "//"}


def label(node: nodes.Node) -> str:
    """Return an expression roughly as the author wrote it, for use in messages."""
    match node:
        case nodes.Name():
            return str(getattr(node, "written", node.name))
        case nodes.Const():
            return repr(node.value)
        case nodes.Getattr():
            return f"{label(node.node)}.{node.attr}"
        case nodes.Getitem():
            return f"{label(node.node)}[{label(node.arg)}]"
        case nodes.Neg():
            return f"-{label(node.node)}"
        case nodes.Call():
            named = [f"{each.key}={label(each.value)}" for each in node.kwargs]
            return f"{label(node.node)}({', '.join([*map(label, node.args), *named])})"
        case nodes.Filter() if node.node:
            arguments = f"({', '.join(map(label, node.args))})" if node.args else ""
            return f"{label(node.node)} | {node.name}{arguments}"
        case nodes.BinExpr() if type(node) in _OPERATORS:
            return f"({label(node.left)} {_OPERATORS[type(node)]} {label(node.right)})"
    return "…"


def keys_behind(node: nodes.Node, names: Mapping[str, tuple[str, ...]]) -> tuple[str, ...]:
    """Return the result keys, such as `a.mean`, that an expression reads. `names` is the scope."""
    found: list[str] = []

    def visit(node: nodes.Node, steps: list[str]) -> None:
        match node:
            case nodes.Name() if hasattr(node, "key"):  # `CellVariables` sets `key` on its names.
                found.append(".".join([node.key, *steps]))
            case nodes.Name():
                is_analysis = names.get(node.name) == (node.name,)
                key = ".".join([node.name, *steps])
                found.extend([key] if is_analysis else names.get(node.name, ()))
            case nodes.Getattr():
                visit(node.node, [node.attr, *steps])
            case nodes.Getitem(arg=nodes.Const(value=step)) if not str(step).startswith("-"):
                visit(node.node, [str(step), *steps])
            case nodes.Call(node=nodes.Getattr(node=owner)):
                for child in (owner, *node.iter_child_nodes(exclude=("node",))):
                    visit(child, [])
            case _:
                for child in node.iter_child_nodes():
                    visit(child, [])

    visit(node, [])
    return tuple(dict.fromkeys(found))


def steps_written(tree: nodes.Template) -> set[str]:
    """Return every key and index that the tags spell out: `a.pay[0]` gives "pay" and "0"."""
    steps = {each.attr for each in tree.find_all(nodes.Getattr)}
    indexes = (each.arg for each in tree.find_all(nodes.Getitem))
    steps |= {str(each.value) for each in indexes if isinstance(each, nodes.Const)}
    variables = (getattr(each, "key", "") for each in tree.find_all(nodes.Name))
    return steps.union(*(key.split(".") for key in variables))


def is_typed_number(node: nodes.Node) -> bool:
    """Return whether an expression is only a typed number, such as `{{ 35 }}`."""
    constants = [node] if isinstance(node, nodes.Const) else list(node.find_all(nodes.Const))
    has_digit = any(char.isdigit() for constant in constants for char in str(constant.value))
    return has_digit and not isinstance(node, nodes.Name) and node.find(nodes.Name) is None


def names_in(target: nodes.Node) -> list[str]:
    parts = [target, *target.find_all(nodes.Name)]
    return [part.name for part in parts if isinstance(part, nodes.Name)]
