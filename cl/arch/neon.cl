// What NEON has for the kernels' vectors, by LLVM's own names: clang's builtins need NEON to be
// announced.
#include "lib/target.cl"

#if ON_NEON && !defined(PORTABLE_LANES)
#define NEON_LANES

#if defined(__aarch64__)
#define NEON(arm64, armhf) __asm("llvm.aarch64.neon." arm64)

// `lane` must be a constant once loops are unrolled.
#define MULTIPLIES_BY_LANE
short8 multiply_by_lane(short8 a, short8 b, int lane) NEON("sqrdmulh.laneq.v8i16.v8i16", );
#else
#define NEON(arm64, armhf) __asm("llvm.arm.neon." armhf)
#endif

short8 multiply_lanes(short8 a, short8 b) NEON("sqrdmulh.v8i16", "vqrdmulh.v8i16");
short8 mean_of_lanes(short8 a, short8 b) NEON("urhadd.v8i16", "vrhaddu.v8i16");
short8 shift_rounding(short8 a, short8 left) NEON("srshl.v8i16", "vrshifts.v8i16");
uint4 add_pairwise(short8 a) NEON("uaddlp.v4i32.v8i16", "vpaddlu.v4i32.v8i16");
short8 add_byte_pairs(uchar16 a) NEON("uaddlp.v8i16.v16i8", "vpaddlu.v8i16.v16i8");
uchar16 byte_differences(uchar16 a, uchar16 b) NEON("uabd.v16i8", "vabdu.v16i8");
uchar16 count_byte_bits(uchar16 a) __asm("llvm.ctpop.v16i8");

#endif
