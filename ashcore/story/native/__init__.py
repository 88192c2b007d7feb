"""Reads stories in ashcore's own JSON or YAML format, and compiles them for the solver."""
