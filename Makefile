PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e

export NO_MKDOCS_2_WARNING := 1
unexport PYTHONDONTWRITEBYTECODE # builds and tests start hundreds of processes
unexport ARGS # a new variable would rerun each analysis that starts a program

.PHONY: book pdf serve test lint bench reference

book: .venv/has-book
	$(BIN)/mkdocs build $(ARGS)

pdf: book
	$(BIN)/ashcore pdf -o site/book.pdf
	$(BIN)/ashcore epub -o site/book.epub
	$(BIN)/ashcore pdf --language zh -o site/zh/book.pdf
	$(BIN)/ashcore epub --language zh -o site/zh/book.epub

serve: .venv/has-book
	$(BIN)/mkdocs serve $(ARGS)

test: .venv/has-dev
	$(BIN)/pytest --numprocesses auto --dist loadfile --no-loadscope-reorder $(ARGS)

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Every benchmark runs, even after one has missed a target.
bench: .venv/has-bench
	@missed=; for name in build notebooks quarto serve slow_cells search story pdf typed_numbers; do \
		echo "benchmarks.$$name"; $(BIN)/python -m benchmarks.$$name || missed="$$missed $$name"; \
	done; \
	test -z "$$missed" || { echo "Missed a target or failed:$$missed"; exit 1; }

reference: .venv/has-browser
	$(BIN)/python -m tools.reference

# One stamp for each extra in pyproject.toml.
.PRECIOUS: .venv/has-%
.venv/has-%: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(INSTALL) '.[$*]'
	touch $@
