PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
DEV_INSTALLED := .venv/.installed-dev
IN_BENCH_HOME := INGLENOOK_HOME=build/bench-home INGLENOOK_GATEWAY__HTTP_PORT=0 $(BIN)/python
IN_VOICES_HOME := INGLENOOK_HOME=build/voices-home INGLENOOK_GATEWAY__HTTP_PORT=0
PAGE_TOOLS := node_modules/.installed
ENVIRONMENTS := $(foreach extra,omni rvc kokoro,build/environments/.installed-$(extra))
SATELLITE := build/satellite/.installed

# Each is followed by its environment. Either way that has a pip, for extras and plug-ins.
ifneq ($(shell command -v uv),)
NEW_VENV := uv venv --seed --allow-existing --python $(PYTHON)
PIP_INSTALL = uv pip install --python $(1)/bin/python
else
NEW_VENV := $(PYTHON) -m venv
PIP_INSTALL = $(1)/bin/python -m pip install --disable-pip-version-check
endif

# The tests start hundreds of Pythons, and each would compile what it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run install install-dev programs test-models test-tools test test-voices voices-home lint bench questions orders chaos chaos-voices fallback soak page full-house room hosts capacity

run: install
	$(BIN)/inglenook up

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else \
		"Inglenook needs Python 3.11 or newer. Name one, as in: make run PYTHON=python3.12")'
	$(NEW_VENV) .venv
	$(call PIP_INSTALL,.venv) --constraint constraints.txt --editable .
	touch $@

install-dev: $(DEV_INSTALLED)

$(DEV_INSTALLED): $(INSTALLED)
	$(call PIP_INSTALL,.venv) --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

programs: install-dev
	$(BIN)/python -m harness.programs

$(PAGE_TOOLS): package.json | programs
	@command -v npm >/dev/null || { echo "The page's lint needs Node.js 20 or newer." >&2; exit 1; }
	npm install --silent --no-audit --no-fund
	touch $@

# The tests never use the network, so their models are fetched first.
test-models: programs
	INGLENOOK_HOME=build/test-home INGLENOOK_LLM__MODEL=HuggingFaceTB/SmolLM2-135M-Instruct \
		$(BIN)/inglenook models pull --missing
	INGLENOOK_HOME=build/test-home INGLENOOK_STT__MODEL=openai/whisper-tiny \
		$(BIN)/inglenook models pull --missing stt

# It needs an older `wyoming` than ours, and so an environment of its own.
$(SATELLITE):
	$(NEW_VENV) $(@D)
	$(call PIP_INSTALL,$(@D)) --quiet wyoming-satellite==1.0.0
	touch $@

# More processes than cores, since many tests spend their time waiting for speech to play.
test: test-models $(SATELLITE)
	$(BIN)/pytest --numprocesses=5 $(ARGS)

# Most of what they hold is never imported, so it is not compiled ahead.
build/environments/.installed-%: pyproject.toml | install-dev
	PIP_COMPILE=false INGLENOOK_HOME=$(@D) $(BIN)/inglenook voice install $* --no-model
	touch $@

# All that either suite needs. Its parts can be built side by side, with `make -j`.
test-tools: $(ENVIRONMENTS) test-models $(SATELLITE)

test-voices: test-models $(ENVIRONMENTS)
	$(BIN)/pytest tests/voices $(ARGS)

voices-home: test-models $(ENVIRONMENTS)
	$(BIN)/python -m tests.voices.house build/voices-home

lint: install-dev $(PAGE_TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

bench: install-dev
	INGLENOOK_STT__MODEL=$(WHISPER) $(IN_BENCH_HOME) -m bench.race $(ARGS)

questions: install-dev
	$(IN_BENCH_HOME) -m bench.open_questions $(ARGS)

orders: install-dev
	$(IN_BENCH_HOME) -m bench.orders $(ARGS)

chaos: install-dev
	$(IN_BENCH_HOME) -m bench.chaos $(ARGS)

chaos-voices: voices-home
	$(IN_VOICES_HOME) $(BIN)/python -m bench.chaos $(ARGS)

fallback: voices-home
	$(IN_VOICES_HOME) $(BIN)/python -m bench.fallback $(ARGS)

soak: install-dev
	$(IN_BENCH_HOME) -m bench.soak $(ARGS)

page: install-dev
	$(IN_BENCH_HOME) -m bench.page $(ARGS)

room: install-dev
	$(IN_BENCH_HOME) -m bench.room $(ARGS)

hosts: install-dev
	$(BIN)/python -m bench.hosts $(ARGS)

capacity: install-dev
	$(IN_BENCH_HOME) -m bench.capacity $(ARGS)

full-house: install-dev
	$(IN_BENCH_HOME) -m bench.full_house $(ARGS)
