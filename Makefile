PYTHON_VERSION := $(shell cat .python-version)
PYTHON ?= python$(PYTHON_VERSION)
VENV := .venv
BIN := $(VENV)/bin
PIP := $(BIN)/pip install --quiet --constraint constraints.txt
TEST_MODELS := $(CURDIR)/.tools/models
WITH_TOOLS := PATH="$(CURDIR)/$(BIN):$(CURDIR)/.tools/mediamtx/bin:$$PATH" \
	SEATWISE_MODELS="$${SEATWISE_MODELS:-$(TEST_MODELS)}" OPENBLAS_NUM_THREADS=1

.PHONY: demo test lint verify bench pins clean

demo: $(VENV)/.demo
	$(BIN)/seatwise demo $(ARGS)

# The tests start Seatwise hundreds of times, so it is compiled once even where Python would not.
test: lint $(TEST_MODELS)
	$(BIN)/python -m compileall -q service
	$(WITH_TOOLS) $(BIN)/pytest -n 3 --dist worksteal -m "not slow" $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports

verify: $(VENV)/.dev $(TEST_MODELS)
	$(WITH_TOOLS) $(BIN)/pytest -m slow $(ARGS)

bench: $(VENV)/.dev $(TEST_MODELS)
	$(WITH_TOOLS) $(BIN)/python -m benchmarks.capacity $(ARGS)

pins: $(VENV)/.dev
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile --quiet --universal --python-version $(PYTHON_VERSION) --all-extras \
		--no-header --no-annotate pyproject.toml --output-file constraints.txt $(ARGS)

clean:
	rm -rf $(VENV) .tools dist

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.demo: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable ".[demo]"
	touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable ".[demo,cluster,dev]"
	touch $@ $(VENV)/.demo

$(TEST_MODELS): | $(VENV)/.dev
	$(BIN)/python -m tests.fetch_models $@
