# Shortcuts for Debian and Ubuntu. Each target installs what it lacks, and says so.
# Elsewhere, or without root, use CMake directly: see docs/install.md.

MPI ?= openmpi
LIBRARIES := openmpi mpich
TOOLS := .venv/bin
BUILD = cmake --build --parallel $(shell nproc) --preset

.PHONY: run build test test-builds packages bench test-gpu gpu-bundle sanitize sanitize-build lint format lint-tools test-tools

run: build
	build/$(MPI)/bin/fabmark run

build:
	scripts/install-packages build $(MPI)
	cmake --preset $(MPI)
	$(BUILD) $(MPI)

# Through ccache, what does not depend on the MPI library, or on being in the Python module, is compiled once.
CHECKED = -DFABMARK_WERROR=ON -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DCMAKE_CUDA_COMPILER_LAUNCHER=ccache
test-builds: export CCACHE_BASEDIR = $(CURDIR)
# pip would call the compiler by another name, which ccache takes for another compiler.
test-builds packages: export CXX = c++
test-builds: test-tools
	for library in $(LIBRARIES); do \
	  cmake --preset $$library -DFABMARK_TESTS=ON $(CHECKED) && $(BUILD) $$library && \
	  MPICC=mpicc.$$library SKBUILD_BUILD_DIR=build/$$library-pip CMAKE_ARGS="$(CHECKED)" $(TOOLS)/pip install --quiet \
	    --no-build-isolation --upgrade --target build/$$library/site . || exit; \
	done

# Each build leaves a core idle at times, which the other then uses. No test runs beside a build.
test:
	$(MAKE) --jobs 2 --output-sync sanitize-build test-builds
	$(MAKE) sanitize
	scripts/offline $(TOOLS)/pytest

sanitize-build: test-tools
	cmake --preset sanitize
	$(BUILD) sanitize

sanitize: sanitize-build
	build/sanitize/tests/unit_tests --gtest_brief=1
	scripts/offline $(TOOLS)/pytest tests/sanitized

packages: test-tools
	scripts/check-packages $(CHECKED)

# PEERS is a folder with OMB and IMB built in it, and UCXX a python that has UCXX. Their targets need them.
bench: test-builds
	scripts/install-packages bench
	for library in $(LIBRARIES); do \
	  cmake --preset $$library -DFABMARK_BENCH=ON && $(BUILD) $$library --target all coroutine_cost || exit; \
	done
	scripts/offline $(TOOLS)/python bench/all.py $(PEERS:%=--peers %) $(UCXX:%=--ucxx %)

lint: lint-tools
	scripts/lint

format: lint-tools
	scripts/lint --fix

lint-tools: test-tools
	scripts/install-packages lint

test-tools:
	scripts/install-packages build test $(LIBRARIES)
	test -d .venv || /usr/bin/python3 -m venv .venv
	$(TOOLS)/pip install --quiet --requirement tests/requirements.txt

# For a host with a GPU and a CUDA-aware Open MPI on PATH. It installs nothing, and needs no network.
test-gpu:
	scripts/test-gpu

# CUDA_MPI is the prefix of a CUDA-aware Open MPI 5. PEERS is a directory with OMB and nccl-tests built against it.
GPU_PYTHON ?= python3.12
gpu-bundle:
	scripts/install-packages build
	scripts/make-gpu-bundle "$(CUDA_MPI)" "$(GPU_PYTHON)" $(PEERS)
