"""The reports of `verify` and `diff`, for a terminal, a pull request, a browser or a program."""
