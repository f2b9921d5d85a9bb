// Vectors of bytes, for the passes that need no floats: on a CPU, as wide as its registers.
#include "lib/float_plane.cl"

#if ON_CPU && !TILE
#define BYTE_LANES REGISTER_BYTES
typedef uchar __attribute__((ext_vector_type(BYTE_LANES))) wide_bytes;
typedef wide_bytes __attribute__((aligned(1))) unaligned_wide_bytes;
#define load_wide_bytes(pointer) (*(global const unaligned_wide_bytes *)(pointer))
#else
#define BYTE_LANES LANES
typedef ucharn wide_bytes;
#define load_wide_bytes load_bytes
#endif
