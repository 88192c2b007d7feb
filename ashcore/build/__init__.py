"""One build of a book, apart from any site generator: run tasks, evaluate pages, publish."""
