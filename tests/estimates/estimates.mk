# What a frame costs on a board, estimated with no hardware: see docs/development/algorithms.md.
# CASES picks some, and ESTIMATE takes more arguments, such as --size=640x360.
.PHONY: arm-cycles gpu-work

ESTIMATES = $(BUILD)/estimates
ESTIMATED_ARCH = $(or $(ARCH),arm64)
ESTIMATED_TRIPLET = $(TRIPLET_$(ESTIMATED_ARCH))
RUN_ESTIMATE = PYTHONPATH=tests/bench $(PYTHON) tests/estimates/$(1).py --folder $(ESTIMATES) \
               $(ESTIMATE) $(CASES)

$(ESTIMATES)/trace_plugin.so: tests/estimates/trace_plugin.c
	@mkdir -p $(@D)
	$(CC) -O2 $(WARNINGS) -shared -fPIC -o $@ $<

$(ESTIMATES)/opencv_stages-$(ESTIMATED_ARCH): tests/estimates/opencv_stages.cpp \
    tests/bench/opencv_core.hpp | packages-arm-cycles packages-cross
	@packaging/install-packages.sh c++-$(ESTIMATED_TRIPLET)
	@mkdir -p $(@D)
	root=$$(SYSROOT_WITH=opencv cross/sysroot.sh $(ESTIMATED_ARCH)) && \
	$(ESTIMATED_TRIPLET)-g++ --sysroot="$$root" -O3 -Wall -Wno-psabi -o $@ $< \
	    -isystem "$$root/usr/include/opencv4" \
	    -isystem "$$root/usr/include/$(ESTIMATED_TRIPLET)/opencv4" \
	    -L"$$root/usr/lib/$(ESTIMATED_TRIPLET)" -Wl,--allow-shlib-undefined \
	    -lopencv_core -lopencv_imgproc -lopencv_video -lopencv_features2d

## Estimate the cycles on four ARM cores, beside OpenCV; CASES=spots picks one
arm-cycles: $(ESTIMATES)/trace_plugin.so $(ESTIMATES)/opencv_stages-$(ESTIMATED_ARCH) \
    | packages-arm-cycles
	@$(MAKE) -s cross ARCH=$(ESTIMATED_ARCH)
	@$(call RUN_ESTIMATE,arm_cycles) --arch $(ESTIMATED_ARCH) --plugin $(word 1,$^) \
	    --peer $(word 2,$^) --camstat $(BUILD)/$(ESTIMATED_ARCH)/camstat

$(ESTIMATES)/work_plugin.so: tests/estimates/work_plugin.cpp tests/estimates/mali_costs.h \
    | packages-gpu-work
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -O1 -Wall -shared -fPIC -fno-rtti -DCL_TARGET_OPENCL_VERSION=120 \
	    -isystem "$$(llvm-config-14 --includedir)" -o $@ $< -loclgrind -lLLVM-14

## Estimate the work that a frame gives a Mali; CASES=motion picks one
gpu-work: $(ESTIMATES)/work_plugin.so $(BUILD)/camstat | packages-gpu-work
	@$(call RUN_ESTIMATE,gpu_work) --plugin $(word 1,$^) --camstat $(word 2,$^)
