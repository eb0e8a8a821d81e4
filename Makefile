PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
LOWEST ?= .venv-lowest
EXTRAS := models,fast,documents,serve,chat,meteor,bertscore,dawid-skene
PYTEST := pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

.PHONY: install spacy-model label-studio demo test install-lowest test-lowest lint schemas constraints

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[$(EXTRAS),dev]"
	touch $@

# The tagger and parser that IGND and some baselines read. conda-forge has it too, for machines that cannot reach GitHub.
spacy-model: install
	$(BIN)/python -c "import importlib.util, sys; sys.exit(not importlib.util.find_spec('en_core_web_sm'))" || { \
	  if command -v micromamba >/dev/null; then \
	    micromamba create --yes --quiet --no-deps --prefix "$(abspath $(VENV))/spacy" --channel conda-forge \
	      spacy-model-en_core_web_sm && cp -r $(VENV)/spacy/en_core_web_sm* $(VENV)/lib/python3*/site-packages/; \
	  else $(BIN)/python -m spacy download en_core_web_sm; fi; }

# In an environment of its own, in your cache. Without it, the tests against a real server skip.
label-studio: install
	$(BIN)/python -c "from annotation.channels.label_studio.server import install_server; install_server()"

demo: install
	$(BIN)/sqg-data build-from-coqa --demo -o demo/built
	$(BIN)/sqg repair demo/built -o demo/dataset
	$(BIN)/sqg-data stats demo/dataset
	$(BIN)/sqg-data audit demo/dataset --sample 0.1 --via xlsx
	$(BIN)/sqg train demo/dataset -o demo/run --overwrite --preset small --minutes 2 --set epochs=2 --set batch_size=8
	$(BIN)/sqg generate demo/run demo/dataset -o demo/predictions.jsonl
	$(BIN)/sqg evaluate demo/predictions.jsonl demo/dataset
	$(BIN)/sqg ask builtin sqg_data/demo/lighthouse.txt --count 6

test: spacy-model
	OMP_NUM_THREADS=1 $(BIN)/$(PYTEST)

# Every dependency at the lower end of its range, but torch, which stays as installed. The test tools come second, at the
# newest versions that fit, and `datasets` needs a say in fsspec's. uv is told where pip finds wheels.
install-lowest: export UV_FIND_LINKS ?= $(PIP_FIND_LINKS)
install-lowest: spacy-model
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python $(LOWEST)
	$(BIN)/pip freeze | grep '^torch==' | $(BIN)/uv pip compile --quiet --python $(LOWEST) --resolution lowest-direct \
	  --extra $(EXTRAS) --no-emit-package fsspec --constraint - pyproject.toml > $(LOWEST)/constraints.txt
	$(BIN)/uv pip install --quiet --python $(LOWEST) --constraint $(LOWEST)/constraints.txt --editable ".[$(EXTRAS),dev]"
	cp -r $(VENV)/lib/python3*/site-packages/en_core_web_sm* $(LOWEST)/lib/python3*/site-packages/

test-lowest: install-lowest
	OMP_NUM_THREADS=1 $(LOWEST)/bin/$(PYTEST)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

schemas: install
	$(BIN)/python -m tests.stored_formats

# Pins what is installed. Local labels such as +cpu go, so that the pins hold on any platform.
constraints:
	$(BIN)/pip freeze --exclude-editable | grep '==' | grep -v '^en.core' | sed 's/+.*//' > constraints.txt
