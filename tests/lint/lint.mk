# `make lint` checks every file, or only FILES="a.c b.py folder"; `make format` lays them out.
LINT_FILES = $(wildcard $(shell git ls-files --cached --others --exclude-standard $(FILES)))
LINT_C = $(filter %.c %.h %.cl,$(LINT_FILES))
LINT_SHELL = $(filter %.sh %.bash %.postinst %.prerm %.postrm .ci/run tests/rig/init \
                      cross/linker/ld,$(LINT_FILES))
LINT_PYTHON = $(filter %.py,$(LINT_FILES))
LINT_TYPED = $(foreach file,$(LINT_PYTHON),$(if $(filter test_%,$(notdir $(file))),,$(file)))

# usage: $(call on_files,COMMAND,FILES), which does nothing for no files
on_files = $(if $(strip $(2)),@echo '$(1)'; $(1) $(2))

.PHONY: lint format lint-format lint-tidy lint-shell lint-python

lint: packages-test packages-lint
	@$(MAKE) $(ALL_CORES) -k lint-format lint-shell lint-python lint-tidy

format: packages-lint
	$(call on_files,clang-format -i,$(LINT_C))
	$(call on_files,tests/lint/ruff.sh format -q,$(LINT_PYTHON))

lint-format:
	$(call on_files,clang-format --dry-run --Werror,$(LINT_C))

lint-shell:
	$(call on_files,shellcheck -x,$(LINT_SHELL))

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
