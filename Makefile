PYTHON ?= python3
VENV ?= .venv
# For `make bench`: a regular expression that picks benchmarks, and --write to update the docs.
BENCH ?=

SHELL := bash
.SHELLFLAGS := -e -o pipefail -c
.DELETE_ON_ERROR:
export PATH := $(abspath $(VENV))/bin:$(PATH)
KERNELS := $(wildcard parstools/kernels/*.py parstools/kernels/*.pxd)

install: $(VENV)/installed

$(VENV)/installed: setup.cfg setup.py $(KERNELS) $(wildcard man/*)
	test -d $(VENV) || $(PYTHON) -m venv $(VENV)
	pip install --quiet --editable .
	python -m compileall -q parstools
	touch $@

# The test, lint and bench tools are extras in setup.cfg.
$(VENV)/installed-%: setup.cfg | install
	python -c "import configparser as c; f = c.ConfigParser(); f.read('setup.cfg'); \
	print(f['options.extras_require']['$*'])" | pip install --quiet -r /dev/stdin
	touch $@

demo: install
	examples/demo.sh build/demo

test: install $(VENV)/installed-test
	pytest --quiet --numprocesses auto

# The parsers and kernels again, in a copy built with bounds checks and AddressSanitizer.
test-checked: install $(VENV)/installed-test $(VENV)/installed-checked
	mkdir -p build/checked
	tar --exclude='*.so' -c parstools tests setup.* pyproject.toml README.md LICENSE \
	  | tar -xC build/checked
	cd build/checked && PARSTOOLS_CHECKED=1 python setup.py --quiet build_ext --inplace > build.log
	cd build/checked && LD_PRELOAD=$$($(CC) -print-file-name=libasan.so) PYTHONMALLOC=malloc \
	  ASAN_OPTIONS=detect_leaks=0 PYTHONPATH=$$PWD pytest --quiet --numprocesses auto \
	  -W error::pytest.PytestUnraisableExceptionWarning $(CHECKED_TESTS)
CHECKED_TESTS := tests/test_fuzz.py tests/formats/test_newick.py tests/formats/test_matrix.py \
  $(addprefix tests/methods/test_,distances.py spanning.py parsimony.py search.py nj.py)

lint: install $(VENV)/installed-lint
	ruff check .
	ruff format --check .
	mypy
	lint-imports

bench: install $(VENV)/installed-bench
	python -m benchmarks $(BENCH)

paper: install
	mkdir -p build/paper
	$(MAKE) -C build/paper -f ../../examples/paper/Makefile \
	  $(if $(PARSTOOLS_DATA),PARSTOOLS_DATA='$(abspath $(PARSTOOLS_DATA))')
	python examples/mrp_paper.py build/paper

clean:
	rm -rf build $(VENV) *.egg-info parstools/kernels/{baseline,avx2,avx512}

.PHONY: install demo test test-checked lint bench paper clean
