"""The colour of each kind of token in printed code."""

# Each key is a prefix of a Pygments token class. Longer prefixes come first.
COLOURS = {
    "nf": "#6f2da8", "nc": "#6f2da8", "nd": "#6f2da8", "nb": "#1d4f91", "nt": "#1d4f91",
    "ow": "#1d4f91", "k": "#1d4f91", "s": "#1b6b3a", "c": "#666666", "m": "#b03a1e",
}  # fmt: skip


def colour_class(token: str) -> str:
    """Return the key in `COLOURS` for a Pygments token class, or "" for black text."""
    return next((start for start in COLOURS if token.startswith(start)), "")
