"""For reviewers: what a site publishes about its results, `verify` and `diff`."""

__all__: list[str] = []
