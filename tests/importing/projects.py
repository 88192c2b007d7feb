from tests.books import Book


def imported(folder, files):
    """Write another tool's project, make a book from it, and build that with --strict."""
    theirs, ours = Book(folder / "theirs", config=None), Book(folder / "ours", config=None)
    for name, text in files.items():
        theirs.write(name, text)
    ours.root.mkdir(exist_ok=True)
    done = ours.ashcore("new", ".", "--from", theirs.root)
    assert done.returncode == 0, done.log
    ours.build("--strict")
    return ours
