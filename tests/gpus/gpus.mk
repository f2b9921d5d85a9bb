# Mesa's own compilers for Mali and Adreno, with no hardware. GPUS takes pytest's -k, such as g52.
.PHONY: test-gpus

## Compile every kernel for a Mali G52 and G610 and an Adreno 630
test-gpus: packages-test packages-gpus
	BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/e2e:tests/drivers \
	    $(PYTHON) -m pytest -q -rP tests/gpus $(if $(GPUS),-k '$(GPUS)')
