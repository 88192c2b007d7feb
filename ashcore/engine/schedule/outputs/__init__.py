"""The files that a script lists under `outputs`."""
