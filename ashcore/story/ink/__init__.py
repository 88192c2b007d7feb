"""Reads stories written in ink, and compiles them for the solver."""
