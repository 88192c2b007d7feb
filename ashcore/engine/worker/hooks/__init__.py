"""Traces a task from inside Python, with audit hooks and wrappers around library functions."""
