"""Turns a task's changed inputs into a message that says why the task must run again."""

from ashcore.engine.outcome import Input
from ashcore.engine.worker.disk import ABSENT

_REASONS_LISTED = 3
# A new version of Python or of a package is listed first, as it explains many changed files.
_LISTED_FIRST = ("python", "package")


def explain(changes: list[tuple[Input, Input]]) -> str:
    ordered = sorted(changes, key=lambda change: change[0].kind not in _LISTED_FIRST)
    return first_few(list(dict.fromkeys(_reason(*change) for change in ordered)))


def first_few(reasons: list[str]) -> str:
    more = len(reasons) - _REASONS_LISTED
    return "; ".join(reasons[:_REASONS_LISTED]) + (f"; and {more} more" if more > 0 else "")


def _reason(was: Input, now: Input) -> str:
    name = was.name
    match was.kind:
        case "python":
            return f"Python changed from {was.digest} to {now.digest}"
        case "package":
            return f"the package {name} changed from {was.digest} to {now.digest or 'none'}"
        case "folder":
            return f"the list of files in {name}/ changed"
        case "pattern":
            return f"the files matching {name} changed"
        case "import":
            found = (now.digest or was.digest).split()[0]
            name = f"{name.rpartition('/')[0]}/{found}".removeprefix("./")
        case "variable":
            return f"the environment variable {name} changed"
        case "environment":
            lines = set(was.digest.splitlines()) ^ set(now.digest.splitlines())
            names = ", ".join(sorted({line.partition("=")[0] for line in lines})[:_REASONS_LISTED])
            reader = "one of its packages" if name else "it or its programs"
            return f"the environment changed in {names}, which {reader} may read"
        case "period":
            return "the date changed" if name == "date" else "its result is older than 'max_age'"
        case "time":
            return f"the time of {name} changed"
        case "result":
            name = f"the result of '{was.detail[0]}'"
        case "program" | "command":
            name = f"the program {name}"
        case "location":
            return "the book has moved, and its objects hold paths"
        case "editable":
            return "an editable install changed"
        case "ashcore":
            return "ashcore itself changed"
    if was.digest == ABSENT:
        return f"{name} appeared"
    return f"{name} is gone" if now.digest == ABSENT else f"{name} changed"
