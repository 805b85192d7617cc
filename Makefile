PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test browser test-cluster chaos lint bench soak pins

install: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --constraint constraints.txt \
		--editable '.[webharvest,render,celery,dev]'
	touch $@

demo: install
	$(BIN)/freshcrawl demo

test: install browser
	$(BIN)/pytest --numprocesses=2 --dist=loadgroup --no-loadscope-reorder

# Without Chromium the browser tests are skipped, except in CI, where they fail.
browser:
	@command -v chromium >/dev/null || ! command -v apt-get >/dev/null || [ "$$(id -u)" != 0 ] || \
		{ apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium; }

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Real Celery workers, Valkey, S3 and two Solr nodes. Not part of CI.
test-cluster: install
	$(BIN)/pytest tests/cluster

# The fault suite of `make test`, with 300 faults. SEED=7 gives another order.
chaos: install
	CHAOS_FAULTS=300 CHAOS_SEED=$(SEED) $(BIN)/pytest --capture=no --timeout=0 tests/acceptance/test_chaos.py

# make bench ARGS=--quick, or ARGS="stock polite" for some parts only.
bench: install
	$(BIN)/python -m benchmarks.speed $(ARGS)

soak: install
	$(BIN)/python -m benchmarks.speed soak $(ARGS)

# Rewrites constraints.txt after a change to the dependencies in pyproject.toml.
pins:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		pyproject.toml --output-file constraints.txt
