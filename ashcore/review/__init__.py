"""For reviewers: what a site publishes about its results, `verify` and `diff`."""
