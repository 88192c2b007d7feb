"""The code inside a worker process.

`start.py` loads this package under another name, so that `ashcore` itself is first imported with
the book's root leading the path and tracing on. So imports within it are relative, and it imports
`ashcore` only inside functions that run after that.
"""
