"""The analyses of *Measured Game Design*, one module a chapter.

Nothing is imported here, so that an edit to one chapter reruns that chapter alone.
"""
