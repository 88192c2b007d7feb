"""A unit of work, and the files that define one."""
