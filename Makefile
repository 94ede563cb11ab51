# A thin front for CMake.
#   make [ARCH=gfx90a]   build everything, after installing what is missing if that is possible
#   make run             build what this machine needs, and print the table for its device
#   make test | lint | clean
# SOURCES=FOLDER takes missing libraries from unpacked sources. INSTALL_DEPS=no installs nothing.

# Not from the environment, where Conda and others put these names to other uses.
BUILD = build
CONFIG = configs/ladder.yaml
JOBS ?= $(shell nproc | awk '{ print ($$1 > 16 ? 16 : $$1) }')
INSTALL_DEPS ?= yes

# Conda and some module systems export an ARCH of their own, such as x86_64.
ifeq ($(origin ARCH),environment)
ARCH := $(filter gfx% sm_%,$(ARCH))
endif

.PHONY: all run test lint clean configure
.NOTPARALLEL:

all: configure
	@cmake --build "$(BUILD)" --parallel $(JOBS) --target gemmlab_everything -- $(QUIET)

run: configure
	@cmake --build "$(BUILD)" --parallel $(JOBS) --target gemmlab_for_this_machine -- $(QUIET)
	@if [ -f "$(BUILD)/lib/gemmlab/opencl.recipe" ] && { $(NAMES_OPENCL) grep -qsi opencl "$(CONFIG)"; }; then \
	  cmake --build "$(BUILD)" --parallel $(JOBS) --target gemmlab_opencl -- $(QUIET); fi
	"$(BUILD)/bin/runner" --config "$(CONFIG)" $(ARGS)

test: configure
	@cmake --build "$(BUILD)" --parallel $(JOBS) -- $(QUIET)
	ctest --test-dir "$(BUILD)" --output-on-failure --parallel $(JOBS) $(ARGS)

lint: configure
	scripts/lint "$(BUILD)"

clean:
	rm -rf "$(BUILD)"

NAMES_OPENCL = $(if $(findstring opencl,$(ARGS)),true ||)
QUIET = $$(test -f "$(BUILD)/Makefile" && echo --no-print-directory)

# ARCH and SOURCES are remembered until `make clean`, so that `make ARCH=gfx90a; make run` works.
configure:
ifeq ($(INSTALL_DEPS),yes)
	@scripts/install-deps
endif
	@cmake -S . -B "$(BUILD)" $(if $(ARCH),"-DGEMMLAB_ARCH=$(ARCH)") \
	  $(if $(SOURCES),"-DGEMMLAB_SOURCES=$$(realpath "$(SOURCES)")") $(CMAKE_FLAGS)
