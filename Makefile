PYTHON ?= python3
VENV ?= .venv
# For `make bench`: a regular expression that picks benchmarks, and --write to update the docs.
BENCH ?=

SHELL := bash
.SHELLFLAGS := -e -o pipefail -c
.DELETE_ON_ERROR:
export PATH := $(abspath $(VENV))/bin:$(PATH)
PYTEST := pytest --quiet --numprocesses auto --dist worksteal
KERNELS := $(shell find parstools/kernels -name '*.py' -o -name '*.pxd')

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
	$(PYTEST)

BEST_TARGET = $$(python -c 'from parstools import kernels; print(kernels.target)')

# Build a copy of the project in build/$(1), with the variables $(2). It may borrow the files $(3).
define build-copy
	mkdir -p build/$(1)
	tar --exclude='*.so' --format=posix -c parstools tests setup.* pyproject.toml README.md LICENSE \
	  | tar -xC build/$(1)
	$(if $(wildcard $(3)),tar --format=posix -c $(wildcard $(3)) | tar -xC build/$(1))
	best=$(BEST_TARGET) && cd build/$(1) && \
	  PARSTOOLS_CPU=$$best $(2) python setup.py --quiet build_ext --inplace > build.log
endef

# Test its kernels with the variables $(2): all of them on this processor's best target, then the
# vector code on lower ones. Readers get their text from malloc, where an overrun shows.
define test-copy
	best=$(BEST_TARGET) && cd build/$(1) && \
	  export PYTHONPATH=$$PWD && $(2) PYTHONMALLOC=malloc $(STRICT_PYTEST) $(READER_TESTS) && \
	  $(2) $(STRICT_PYTEST) $(METHOD_TESTS) && \
	  for target in baseline avx2; do \
	    test $$target != $$best || break; \
	    PARSTOOLS_CPU=$$target $(2) $(STRICT_PYTEST) $(VECTOR_TESTS) || exit; \
	  done
endef
STRICT_PYTEST := $(PYTEST) -W error::pytest.PytestUnraisableExceptionWarning
READER_TESTS := tests/test_fuzz.py tests/formats --ignore tests/formats/test_pictures.py
METHOD_TESTS := tests/test_models.py tests/methods
# These are slow under the sanitizer, and run the kernels of quicker tests on more data.
SLOW_TESTS := large_by_default or msprime or shorter_tree_met or kept_trees_are or sectors_serve
SLOW_TESTS += or beyond_64_bits or finds_the_proven_length
METHOD_TESTS += -k 'not ($(SLOW_TESTS))'
VECTOR_READER_TESTS := tests/formats/test_matrix.py tests/formats/test_sequence_formats.py
VECTOR_METHOD_TESTS := \
  $(addprefix tests/methods/test_,distances.py filling.py spanning.py parsimony.py criteria.py nj.py)
VECTOR_METHOD_TESTS += tests/methods/test_quartets.py::test_scores_equal_a_count_of_every_quartet
VECTOR_TESTS := $(VECTOR_READER_TESTS) $(VECTOR_METHOD_TESTS) -k 'not every_operation'
SANITIZER = LD_PRELOAD=$$($(CC) -print-file-name=libasan.so) \
  ASAN_OPTIONS=detect_leaks=0:malloc_context_size=0

build-checked: install $(VENV)/installed-checked
	$(call build-copy,test-checked,PARSTOOLS_CHECKED=1)

test-checked: build-checked $(VENV)/installed-test
	$(call test-copy,test-checked,$(SANITIZER))

CLANG := CC=clang CFLAGS='-U__BIGGEST_ALIGNMENT__ -D__BIGGEST_ALIGNMENT__=8'
BORROWED := build/c $(if $(PARSTOOLS_VECTOR_ONLY),parstools/kernels/baseline)

test-clang: install $(VENV)/installed-test $(VENV)/installed-checked
	$(call build-copy,$@,$(CLANG),$(BORROWED))
	$(call test-copy,$@)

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

.PHONY: install demo test build-checked test-checked test-clang lint bench paper clean
