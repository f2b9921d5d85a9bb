# camstat beside its peers. BENCH names the parts to run: see `tests/bench/bench.py --help`.
# BASELINE is the path of an earlier camstat to compare with.
.PHONY: bench

$(BUILD)/bench/opencv_peer: tests/bench/opencv_peer.cpp tests/bench/opencv_core.hpp | packages-bench
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -O3 -march=native -Wall -Wextra -isystem /usr/include/opencv4 -o $@ $< \
	    -lopencv_imgproc -lopencv_core

## Time camstat beside OpenCV, Halide and FFmpeg; BENCH=filters picks a part
bench: packages-bench $(BUILD)/camstat $(BUILD)/bench/opencv_peer
	@PYTHONPATH=tests/e2e $(PYTHON) tests/bench/bench.py --camstat $(BUILD)/camstat \
	    --folder $(BUILD)/bench $(if $(BASELINE),--baseline $(BASELINE)) $(BENCH)
