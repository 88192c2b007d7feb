"""Searches, sweeps and probes for any `Game`.

Import from the module that you need. Nothing is imported here, so that an edit to one method
reruns only the analyses that use it.
"""
