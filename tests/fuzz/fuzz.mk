# `make fuzz-NAME` runs tests/fuzz/NAME_fuzz.c under libFuzzer, ASan and UBSan; `make fuzz` runs all.
# NAME_seeds.py, if there is one, is given a folder to fill. NAME.dict is used as a dictionary.
SECONDS ?= 300
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
FUZZ_NAMES := $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))

.PHONY: fuzz $(FUZZ_NAMES:%=fuzz-%)

$(BUILD)/tests/fuzz/%_fuzz: $(BUILD)/tests/fuzz/%_fuzz.o $(BUILD)/libtests.a $(BUILD)/libcamstat.a
	@$(CC) $(ALL_CFLAGS) $(LDFLAGS) -fsanitize=fuzzer -o $@ $^ $(TEST_LIBS) $(ALL_LIBS)

## Fuzz each parser for SECONDS; fuzz-NAME fuzzes one
fuzz: $(FUZZ_NAMES:%=fuzz-%)

$(FUZZ_NAMES:%=fuzz-%): fuzz-%: packages-test packages-fuzz
	@flock tests/fuzz $(MAKE) BUILD=$(FUZZ_BUILD) CC=clang CFLAGS='$(FUZZ_CFLAGS)' \
	    $(FUZZ_BUILD)/tests/fuzz/$*_fuzz
	@mkdir -p $(FUZZ_BUILD)/corpus/$*
	$(foreach script,$(wildcard tests/fuzz/$*_seeds.py),$(PYTHON) $(script) $(FUZZ_BUILD)/corpus/$*)
	$(FUZZ_BUILD)/tests/fuzz/$*_fuzz -max_total_time=$(SECONDS) -timeout=60 -verbosity=0 \
	    -print_funcs=0 -print_final_stats=1 -artifact_prefix=$(FUZZ_BUILD)/$*- \
	    $(addprefix -dict=,$(wildcard tests/fuzz/$*.dict)) $(FUZZ_FLAGS) $(FUZZ_BUILD)/corpus/$*

-include $(FUZZ_NAMES:%=$(BUILD)/tests/fuzz/%_fuzz.d)
