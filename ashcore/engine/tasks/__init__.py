"""Defines a task, the engine's unit of work, and reads the files that describe tasks."""
