# Every target sets up what it needs: only Python, make and a C++20 compiler must be there.
PYTHON ?= python3
ARGS ?=

SOURCES := CMakeLists.txt pyproject.toml README.md \
	$(shell find cmake cpp/c cpp/dispatch cpp/include cpp/src python -name __pycache__ -prune -o ! -name '*.so' -print)
CPP_FILES = $(shell find bench cmake cpp examples python -name '*.[ch]pp' -o -name '*.[ch]')
WHEEL := build/wheel/built
DEV := .venv-dev/bin
TIDY_EACH := xargs -n 1 -P "$$(getconf _NPROCESSORS_ONLN)" $(DEV)/clang-tidy --config-file=.clang-tidy --quiet
# The environment's own CMake and Ninja come first.
tools = PATH="$(CURDIR)/.venv-$(1)/bin:$$PATH"

.PHONY: help demo test test-cpp bench bench-docs dev stubs lint tidy tidy-deep clean
.DELETE_ON_ERROR:
.SECONDARY:

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 12

demo: .venv-demo/installed ## Analyse the Holzinger-Swineford tests and print the report
	@.venv-demo/bin/python examples/demo.py

test: .venv-test/installed ## Test the installed wheel, with each instruction set that this processor has
	set -e; levels=$$(.venv-test/bin/python -c 'from efakit import _core; print(*_core.usable_instruction_sets()[::-1])'); \
	for level in $$levels; do echo "With $$level:"; EFAKIT_ISA=$$level .venv-test/bin/pytest -q $(ARGS); done

test-cpp: build/dev/build.ninja ## Run the C++ tests; ARGS="-tc=*rotation*" selects
	@$(DEV)/cmake build/dev >/dev/null
	@! grep -q doctest_DIR-NOTFOUND build/dev/CMakeCache.txt || { \
		echo "The C++ tests need doctest, which is not on PyPI. Install it with one of:"; \
		echo "  apt install doctest-dev | dnf install doctest-devel | brew install doctest"; \
		exit 1; } >&2
	$(DEV)/cmake --build build/dev --target efakit_tests
	set -f; build/dev/efakit_tests $(ARGS)

bench: .venv-bench/installed ## Time efakit beside its peers; ARGS="-k row03" selects
	$(call tools,build) cmake --build build/wheel --target efakit_bench
	RSCRIPT="$$(sh bench/find_r.sh)" EFAKIT_BENCH_PROGRAM=build/wheel/efakit_bench .venv-bench/bin/pytest bench $(ARGS)

bench-docs: .venv-bench/ready ## Put the last runs with AVX-512 and AVX2 into docs/performance.md
	.venv-bench/bin/python bench/publish.py

dev: build/dev/build.ninja ## Build the module in place for this processor, for .venv-dev to import
	$(DEV)/cmake --build build/dev

stubs: dev ## Regenerate python/efakit/_core.pyi from the bindings
	$(DEV)/python python/bindings/stubs.py

lint: .venv-dev/ready ## Check style and types
	$(DEV)/ruff check
	$(DEV)/ruff format --check
	$(DEV)/mypy
	@$(DEV)/clang-format --dry-run --Werror $(CPP_FILES)

tidy: build/tidy/build.ninja ## Run clang-tidy on the library and the bindings, in the groups that a wheel compiles
	$(DEV)/cmake build/tidy
	sed -n 's/^ *"file": "\(.*\)".*/\1/p' build/tidy/compile_commands.json | \
		$(TIDY_EACH) -p build/tidy --checks='-clang-analyzer-*,-bugprone-suspicious-include'

tidy-deep: build/dev/build.ninja ## The same on each file alone, with the static analyser; five times as slow
	$(DEV)/cmake build/dev
	find cpp/c cpp/dispatch cpp/src python/bindings -name '*.cpp' | $(TIDY_EACH) -p build/dev

clean: ## Remove the builds and the environments
	rm -rf build dist .venv-* python/efakit/*.so

# .venv-NAME holds pyproject.toml's dependency group NAME.
.venv-%/ready: pyproject.toml
	$(PYTHON) -m venv --clear $(@D)
	$(@D)/bin/python -m pip install --quiet 'pip>=25.1'
	$(@D)/bin/pip install --quiet --group $*
	@touch $@

# One wheel serves demo, test and bench. Its build folder is kept, so a change recompiles little.
$(WHEEL): .venv-build/ready $(SOURCES)
	@echo "Compiling efakit. The first time takes a few minutes."
	rm -f build/wheel/efakit-*.whl
	$(call tools,build) pip wheel . --quiet --no-deps --no-build-isolation -C build-dir=build/wheel -w build/wheel
	@touch $@

.venv-%/installed: .venv-%/ready $(WHEEL)
	$(@D)/bin/pip install --quiet --no-deps --force-reinstall build/wheel/efakit-*.whl
	@touch $@

build/tidy/build.ninja: OPTIONS := -DEFAKIT_UNITY=ON -DCMAKE_DISABLE_FIND_PACKAGE_doctest=ON
build/dev/build.ninja build/tidy/build.ninja: .venv-dev/ready
	packages=$$($(DEV)/python -c 'import sysconfig; print(sysconfig.get_path("purelib"))') && \
	echo "$(CURDIR)/python" > "$$packages/efakit.pth" && \
	$(call tools,dev) cmake -S . -B $(@D) -G Ninja -DEFAKIT_PYTHON=ON -DEFAKIT_LEVELS=fastest $(OPTIONS) \
		-DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_PREFIX_PATH="$$packages" \
		-DPython_EXECUTABLE="$(CURDIR)/$(DEV)/python" -Dpybind11_DIR="$$($(DEV)/python -m pybind11 --cmakedir)"
	@touch $@
