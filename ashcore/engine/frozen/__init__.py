"""Frozen results: what pages show of a task, committed so that the task need not run elsewhere."""
