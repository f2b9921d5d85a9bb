// What x86 has for lib/strip.cl.
#if defined(__SSSE3__) && !defined(PORTABLE_LANES)

#if LANES == 32
#define multiply_lanes __builtin_ia32_pmulhrsw512
#define mean_of_lanes __builtin_ia32_pavgw512
#define sign_bits __builtin_ia32_cvtw2mask512
#elif LANES == 16
#define multiply_lanes __builtin_ia32_pmulhrsw256
#define mean_of_lanes __builtin_ia32_pavgw256
#else
#define multiply_lanes __builtin_ia32_pmulhrsw128
#define mean_of_lanes __builtin_ia32_pavgw128
#endif

#endif
