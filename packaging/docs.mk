# The files that are generated from the option tables. They are committed, so that they can be read
# in the repository and a cross build need not run the generator.
KEY_TOOL := $(BUILD)/docs/tools/keys
KEY_PAGE := docs/reference/configuration.md
GENERATED_DOCS := $(KEY_PAGE) config/camstat.conf

.PHONY: docs lint-docs

$(KEY_TOOL): $(KEY_TOOL).o $(BUILD)/libcamstat.a
	@$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LIBS)

# The page keeps what is written above its marker.
$(BUILD)/generated/$(KEY_PAGE): $(KEY_PAGE) $(KEY_TOOL)
	@mkdir -p $(@D)
	@sed '/^<!-- Generated/q' $< > $@ && $(KEY_TOOL) manual >> $@

$(BUILD)/generated/config/camstat.conf: $(KEY_TOOL)
	@mkdir -p $(@D)
	@$(KEY_TOOL) example > $@

## Generate the manual's key tables and config/camstat.conf from the option tables
docs: $(GENERATED_DOCS:%=$(BUILD)/generated/%)
	@for file in $(GENERATED_DOCS); do cp $(BUILD)/generated/$$file $$file || exit; done

lint-docs: $(GENERATED_DOCS:%=$(BUILD)/generated/%)
	@for file in $(GENERATED_DOCS); do diff -u $$file $(BUILD)/generated/$$file || { \
	    echo "$$file differs from the option tables: change those, and run 'make docs'"; \
	    exit 1; }; done

-include $(KEY_TOOL).d
