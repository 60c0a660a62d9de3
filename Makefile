PYTHON ?= python3
WHISPER ?= openai/whisper-base
BIN := .venv/bin
INSTALLED := .venv/.installed
IN_BENCH_HOME := INGLENOOK_HOME=build/bench-home INGLENOOK_GATEWAY__HTTP_PORT=0 $(BIN)/python

.PHONY: run install test lint bench chaos soak

run: install
	$(BIN)/inglenook up

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else \
		"Inglenook needs Python 3.11 or newer. Name one, as in: make run PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

# The tests never use the network, so their models are fetched first.
test: install
	INGLENOOK_HOME=build/test-home INGLENOOK_LLM__MODEL=HuggingFaceTB/SmolLM2-135M-Instruct \
		$(BIN)/inglenook models pull --missing
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	INGLENOOK_STT__MODEL=$(WHISPER) $(IN_BENCH_HOME) -m bench.race $(ARGS)

chaos: install
	$(IN_BENCH_HOME) -m bench.chaos $(ARGS)

soak: install
	$(IN_BENCH_HOME) -m bench.soak $(ARGS)
