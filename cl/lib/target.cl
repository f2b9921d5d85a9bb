// What the compiler is building for.

// On armhf, Debian's PoCL builds for a CPU with no NEON. An outlined kernel can ask for it, if the
// CPU has it. But PoCL's library would look for vectors in other registers, so only a program that
// hands it none may do that, and says so by defining CALLS_NO_VECTOR_BUILTINS first.
#if defined(__arm__) && OUTLINED && HOST_HAS_NEON && defined(CALLS_NO_VECTOR_BUILTINS)
#define ASKS_FOR_NEON 1
#define BODY_TARGET __attribute__((target("neon")))
#else
#define ASKS_FOR_NEON 0
#define BODY_TARGET
#endif

// Debian's PoCL builds for a generic arm64, and then does not say that it has NEON; all do.
#if defined(__aarch64__) || defined(__ARM_NEON) || ASKS_FOR_NEON
#define ON_NEON 1
#else
#define ON_NEON 0
#endif

// A CPU with vector registers, and clang's extensions to reach them.
#if defined(__SSE2__) || ON_NEON
#define ON_CPU 1
#else
#define ON_CPU 0
#endif

// The size of one such register, and how many there are.
#if defined(__AVX512BW__)
#define REGISTER_BYTES 64
#elif defined(__AVX2__)
#define REGISTER_BYTES 32
#else
#define REGISTER_BYTES 16
#endif
#if defined(__AVX512BW__) || defined(__aarch64__)
#define REGISTERS 32
#else
#define REGISTERS 16
#endif

// Converts a vector to one of OpenCL's own types. On some processors, PoCL's functions for that go
// a lane at a time.
#if ON_CPU
#define CONVERT(type, vector) __builtin_convertvector(vector, type)
#else
#define CONVERT(type, vector) CONVERT_BY_NAME(type, vector)
#define CONVERT_BY_NAME(type, vector) convert_##type(vector)
#endif

// Asks for memory that will be needed soon, while there is arithmetic to do. OpenCL's prefetch()
// does nothing on PoCL. A locality of 3 is the nearest cache.
#if ON_CPU
#define fetch_to_cache(pointer, locality)                                                          \
    __builtin_prefetch((const void *)(size_t)(pointer), 0, locality)
#else
#define fetch_to_cache(pointer, locality) (void)0
#endif
#define fetch_soon(pointer) fetch_to_cache(pointer, 3)
#define CACHE_LINE 64

// On Arm, PoCL also fails to inline its own library, so the inner loops' few calls are defined
// here.
#if defined(POCL_DEVICE_ADDRESS_BITS) && (defined(__aarch64__) || defined(__arm__))
#define BUILTIN __attribute__((overloadable, always_inline))

BUILTIN int min(int a, int b)
{
    return a < b ? a : b;
}

BUILTIN int max(int a, int b)
{
    return a > b ? a : b;
}

BUILTIN uint min(uint a, uint b)
{
    return a < b ? a : b;
}

BUILTIN uint abs(int value)
{
    return value < 0 ? -value : value;
}

BUILTIN int clamp(int value, int low, int high)
{
    return min(max(value, low), high);
}

BUILTIN uint clz(uint bits)
{
    return bits ? __builtin_clz(bits) : 32;
}
#endif
