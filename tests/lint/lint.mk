# `make lint` checks every file, or only FILES="a.c b.py folder"; `make format` lays them out.
LINT_FILES = $(wildcard $(shell git ls-files --cached --others --exclude-standard $(FILES)))
LINT_C = $(filter %.c %.h %.cl,$(LINT_FILES))
LINT_SHELL = $(filter %.sh %.bash %.postinst %.prerm %.postrm .ci/run tests/rig/init \
                      cross/linker/ld,$(LINT_FILES))
LINT_PYTHON = $(filter %.py,$(LINT_FILES))
LINT_TYPED = $(foreach file,$(LINT_PYTHON),$(if $(filter test_%,$(notdir $(file))),,$(file)))

# usage: $(call on_files,COMMAND,FILES), which does nothing for no files
on_files = $(if $(strip $(2)),@echo '$(1)'; $(1) $(2))

# These look at the whole tree, so FILES decides only whether they run.
LINT_WHOLE = $(if $(filter src/% cl/%,$(LINT_FILES)),lint-structure) \
             $(if $(filter src/% docs/% config/%,$(LINT_FILES)),lint-docs)

.PHONY: lint format lint-format lint-tidy lint-shell lint-python lint-asserts lint-structure

## Check the layout, style and structure of the code, or only of FILES
lint: packages-test packages-lint
	@$(MAKE) $(ALL_CORES) -k lint-format lint-shell lint-python lint-tidy lint-asserts $(LINT_WHOLE)

## Lay out the code, or only FILES
format: packages-lint
	$(call on_files,clang-format -i,$(LINT_C))
	$(call on_files,tests/lint/ruff.sh format -q,$(LINT_PYTHON))

lint-format:
	$(call on_files,clang-format --dry-run --Werror,$(LINT_C))

lint-shell:
	$(call on_files,shellcheck -x,$(LINT_SHELL))

lint-asserts:
	@! grep -HnE '\bassert_(float|double)_equal\b' /dev/null $(LINT_C) || { \
	    echo "These accept NaN: use assert_near, from tests/support/near.h"; exit 1; }
	@! grep -HnE '\bskip\(\)' /dev/null $(filter tests/%,$(LINT_C)) || { \
	    echo "A C test that cannot run must fail, and not skip"; exit 1; }

lint-structure: $(patsubst %.c,$(BUILD)/%.o,$(SOURCES) $(VIDEO_SOURCES) src/cli/main.c)
	@$(PYTHON) -m pytest -q tests/lint
	@echo tests/lint/structure.py; $(PYTHON) tests/lint/structure.py $^

# Folder by folder, since several hold a conftest.py.
lint-python:
	$(call on_files,tests/lint/ruff.sh check -q,$(LINT_PYTHON))
	@$(foreach folder,$(sort $(dir $(LINT_TYPED))),echo 'mypy $(folder)' && \
	    mypy --config-file tests/lint/mypy.ini --cache-dir $(BUILD)/mypy \
	    $(filter $(wildcard $(folder)*.py),$(LINT_TYPED)) &&) true

lint-tidy:
	@$(MAKE) -s $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(LINT_FILES))) $(BUILD)/tidy

$(BUILD)/tidy:
	@mkdir -p $@

$(BUILD)/tidy/%.ok: %.c .clang-tidy
	@mkdir -p $(@D)
	@echo "clang-tidy $<"
	@$(CC) $(ALL_CPPFLAGS) -Itests -MM -MP -MT $@ -MF $(@:.ok=.d) $<
	@clang-tidy --quiet $< -- $(ALL_CPPFLAGS) -Itests -std=c11 -fno-caret-diagnostics
	@touch $@

-include $(if $(wildcard $(BUILD)/tidy),$(shell find $(BUILD)/tidy -name '*.d'))
