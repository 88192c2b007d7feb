"""A finished page as a tree of nodes, and the one reader that makes that tree from HTML."""
