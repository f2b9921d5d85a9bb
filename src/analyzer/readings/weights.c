#include "analyzer/readings/network.h"

// The assembler copies each file in. The Makefile knows that this one depends on them.
#define EMBED(symbol, file)                                                                        \
    __asm__(".pushsection .rodata\n"                                                               \
            ".global " #symbol "\n" #symbol ":\n"                                                  \
            ".incbin \"src/analyzer/readings/weights/" file "\"\n"                                 \
            ".popsection")

EMBED(wheel_weights, "wheels.net");
EMBED(segment_weights, "segments.net");
EMBED(dial_weights, "dials.net");
