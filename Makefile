# Needs only Python 3.11+ and make. What else is missing is installed into .tools/, .venv/ and node_modules/,
# apart from the Chromium that `make test` drives.

PYTHON ?= python3
UV := $(if $(shell command -v uv 2>/dev/null),uv,.tools/bin/uv)
BIN := .venv/bin
# Without `--python`, uv would make a missing .venv/ with the machine's Python.
SYNC = $(UV) sync --locked $$([ -z "$$UV_PYTHON" ] && [ -x .tools/python/bin/python ] && echo --python .tools/python/bin/python)

# Tests that install the package look for uv on PATH.
export PATH := $(CURDIR)/.tools/node/bin:$(PATH):$(CURDIR)/.tools/bin
export UV_PROJECT_ENVIRONMENT := .venv
# Without Python's caches, each pytest process and each server that it starts would compile the code again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: bench docs run check test suite thorough faults lint install python uv node chromium

run: python  ## Start everything. Pass flags as in: make run ARGS="--port 9000"
	@$(SYNC) --no-dev --inexact
	@exec $(BIN)/croupier serve --show-token $(ARGS)

check: lint  ## Run the linters and the quick tests, for use while working
	$(BIN)/pytest -n 2 -q -m "not slow and not thorough" $(addprefix --ignore=tests/,browser deploy end_to_end faults) $(ARGS)

test:  ## Run every check, and all tests but the thorough ones. Pass pytest's arguments as in: make test ARGS=tests/engine
	@$(MAKE) --no-print-directory --jobs 2 lint suite

# The tests spend much of their time waiting for clocks and failovers, so it takes four processes to fill two cores.
suite: node chromium
	$(BIN)/pytest -n 4 --dist worksteal -m "not thorough" $(ARGS)

thorough: node chromium  ## Run the costly variants that `make test` leaves out
	$(BIN)/pytest -n 3 --dist worksteal -m thorough $(ARGS)

faults: node  ## The long fault test. Pass flags as in: make faults ARGS="--seed 7 --seconds 60"
	$(BIN)/python -m tests.faults --seconds 300 $(ARGS)
	$(BIN)/python -m tests.faults --seconds 300 --cluster $(ARGS)

lint: install node
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	env npm run --silent lint

bench: install  ## Compare with boardgame.io and Colyseus. Needs Linux and Node 20+
	cd benchmarks/peers && npm ci
	$(BIN)/python -m benchmarks.compare $(ARGS)

docs: node  ## Regenerate the reference pages and both clients' types
	$(BIN)/python -m docs.generate

install: python
	@$(SYNC)

node chromium: install
	@$(BIN)/python -m tests.browser.programs $@

# conda-forge's Python is optimised, and often newer than the machine's. Set UV_PYTHON to choose another.
python: $(UV)
	@if [ -z "$$UV_PYTHON" ] && [ "$$(cat .tools/python/chosen 2>/dev/null)" != "$$(pwd -P)" ]; then \
		echo "Installing Python from conda-forge into .tools/python/"; \
		rm -rf .tools/python && $(UV) run --quiet --isolated --locked --no-dev python -m deploy.install_python; \
	fi

# Some Pythons come without venv's pip and some without their own, so either will do.
.tools/bin/uv:
	@echo "Installing uv into .tools/"
	@if $(PYTHON) -m venv --clear .tools >/dev/null 2>&1; then \
		.tools/bin/python -m pip install --quiet --disable-pip-version-check uv; \
	elif $(PYTHON) -m pip --version >/dev/null 2>&1; then \
		rm -rf .tools && $(PYTHON) -m pip install --quiet --disable-pip-version-check --target .tools uv; \
	else \
		echo "$(PYTHON) has neither venv nor pip; install one (Debian: apt install python3-venv), or uv" >&2; \
		exit 1; \
	fi
