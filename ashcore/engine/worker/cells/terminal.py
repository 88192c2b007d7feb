"""Works out what a terminal would show of text with control characters, such as a progress bar."""

import re

_CONTROL = re.compile(
    r"([\r\n\b\a]|\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\a\x1b\n]*(?:\a|\x1b\\)|\x1b\([0-~]|\x1b)"
)
_MOVE = re.compile(r"\x1b\[(\d{0,4})([A-GK])")


def lines_on_screen(text: str) -> list[str]:
    """Return the lines that are left once all is written. Colours and links are left out."""
    lines, row, column = [""], 0, 0
    for at, part in enumerate(_CONTROL.split(text)):
        line, move = lines[row], _MOVE.fullmatch(part)
        if at % 2 == 0 and part:
            lines[row] = line[:column].ljust(column) + part + line[column + len(part) :]
            column += len(part)
        elif part in ("\r", "\n"):
            row, column = row + (part == "\n"), 0
        elif part == "\b":
            column = max(column - 1, 0)
        elif move and move[2] == "K":
            lines[row] = {"1": " " * column + line[column:], "2": ""}.get(move[1], line[:column])
        elif move:
            count, letter = int(move[1] or 1), move[2]
            row = max(row + count * ((letter in "BE") - (letter in "AF")), 0)
            columns = {"C": column + count, "D": column - count, "E": 0, "F": 0, "G": count - 1}
            column = max(columns.get(letter, column), 0)
        lines += [""] * (row + 1 - len(lines))
    while len(lines) > row and not lines[-1].strip():  # These are below the cursor, or erased.
        lines.pop()
    return lines
