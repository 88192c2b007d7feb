"""Holds the code that runs inside a worker process.

`start.py` loads this package under another name, so that `ashcore` itself is first imported after
tracing has started. Imports within this package must therefore be relative, and `ashcore` may be
imported only inside functions.
"""
