// What NEON has for lib/strip.cl, by LLVM's own names: clang's builtins need NEON to be announced.
#if ON_NEON && !defined(PORTABLE_LANES)
#define NEON_LANES

#if defined(__aarch64__)
lanes multiply_lanes(lanes a, lanes b) __asm("llvm.aarch64.neon.sqrdmulh.v8i16");
lanes shift_rounding(lanes a, lanes left) __asm("llvm.aarch64.neon.srshl.v8i16");
lane_pairs add_pairwise(lanes a) __asm("llvm.aarch64.neon.uaddlp.v4i32.v8i16");
lanes add_byte_pairs(uchar16 a) __asm("llvm.aarch64.neon.uaddlp.v8i16.v16i8");

// `lane` must be a constant once loops are unrolled.
#define MULTIPLIES_BY_LANE
lanes multiply_by_lane(lanes a, lanes b,
                       int lane) __asm("llvm.aarch64.neon.sqrdmulh.laneq.v8i16.v8i16");
#else
lanes multiply_lanes(lanes a, lanes b) __asm("llvm.arm.neon.vqrdmulh.v8i16");
lanes shift_rounding(lanes a, lanes left) __asm("llvm.arm.neon.vrshifts.v8i16");
lane_pairs add_pairwise(lanes a) __asm("llvm.arm.neon.vpaddlu.v4i32.v8i16");
lanes add_byte_pairs(uchar16 a) __asm("llvm.arm.neon.vpaddlu.v8i16.v16i8");
#endif
uchar16 count_byte_bits(uchar16 a) __asm("llvm.ctpop.v16i8");

#endif
