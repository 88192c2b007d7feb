"""Evaluates pages on frozen results, which hold only what the pages showed.

A tag is first tried on those values. If it needs more, as `staff | length` does, the page takes the
answer that the same tag gave when the result was frozen.
"""
