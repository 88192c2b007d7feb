"""Runs tasks in the background for a preview server."""
