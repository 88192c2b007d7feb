"""Ashdeck outside Python: the JavaScript kernel, the playable page, and drivers for both."""

__all__: list[str] = []
