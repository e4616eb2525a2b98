PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

# Tests and benchmarks may import ONNX Runtime before Fallax can switch this off.
export ORT_DISABLE_TELEMETRY := 1

.PHONY: run test lint extension bench system-packages

run: .venv/runtime-installed
	$(BIN)/fallax serve

test: .venv/dev-installed system-packages
	if scripts/check-node; then $(MAKE) extension; fi
	$(BIN)/pytest --numprocesses 2 --dist loadfile --ignore tests/extension
	@# Alone, since a browser that is short of CPU paints late and misses clicks.
	$(BIN)/pytest tests/extension

lint: .venv/dev-installed system-packages extension/node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	npm --prefix extension run check

extension: extension/node_modules
	npm --prefix extension run build

bench: .venv/dev-installed extension
	$(BIN)/python benchmarks/analysis.py
	$(BIN)/python benchmarks/extension.py
	$(BIN)/python benchmarks/bot.py
	$(BIN)/python benchmarks/solve.py
	$(BIN)/python benchmarks/threads.py
	$(BIN)/python benchmarks/load.py
	$(BIN)/python benchmarks/export.py

system-packages:
	scripts/install-test-programs

$(BIN)/python:
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/runtime-installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Fallax into .venv. The first time takes a few minutes."
	$(INSTALL) .
	touch $@

.venv/dev-installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[bot,cluster,train,dev]'
	touch $@ .venv/runtime-installed

extension/node_modules: extension/package-lock.json
	@scripts/check-node
	npm --prefix extension ci
	touch $@
