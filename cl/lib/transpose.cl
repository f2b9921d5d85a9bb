// Transposes squares of 16 x 16 bytes on a CPU. A vector has SQUARE_BYTES, which the kernel
// defines, and holds one row of each of the squares that lie side by side in it.
#include "lib/strip.cl"

#define SQUARE 16

typedef VECTOR(uchar, SQUARE_BYTES) square_rows;

// Indexes that interleave two vectors' bytes from `first` on, in each square.
#define ZIP_2(i) i, SQUARE_BYTES + i, i + 1, SQUARE_BYTES + i + 1
#define ZIP_8(i) ZIP_2(i), ZIP_2(i + 2), ZIP_2(i + 4), ZIP_2(i + 6)
#if SQUARE_BYTES == 64
#define ZIP(first) ZIP_8(first), ZIP_8(first + 16), ZIP_8(first + 32), ZIP_8(first + 48)
#elif SQUARE_BYTES == 32
#define ZIP(first) ZIP_8(first), ZIP_8(first + 16)
#else
#define ZIP(first) ZIP_8(first)
#endif

// Four perfect shuffles do it. `rows` is a pointer and not an array, because in OpenCL C 3, the
// default from PoCL 5 on, an array parameter takes only private memory and a pointer takes any.
INLINE void transpose_squares(square_rows *rows)
{
    FOR_UNROLLED (int round = 0; round < 4; round++) {
        square_rows zipped[SQUARE];
        FOR_UNROLLED (int i = 0; i < SQUARE / 2; i++) {
            const square_rows a = rows[i], b = rows[i + SQUARE / 2];
            zipped[2 * i] = __builtin_shufflevector(a, b, ZIP(0));
            zipped[2 * i + 1] = __builtin_shufflevector(a, b, ZIP(8));
        }
        FOR_UNROLLED (int i = 0; i < SQUARE; i++) {
            rows[i] = zipped[i];
        }
    }
}
