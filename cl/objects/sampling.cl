// Statistics of a frame from a fixed set of places, the same on every device.
#include "lib/float_plane.cl"

// Adds to a histogram in local memory, which a strip kernel has nobody to share with.
INLINE void tally(local uint *bin, uint amount)
{
#if TILE
    atomic_add(bin, amount);
#else
    *bin += amount;
#endif
}

// Successive n cover a plane evenly and keep in step with no grid of objects (Roberts' R2
// sequence). Both sides are below 2^16.
INLINE int2 scatter(uint n, uint width, uint height)
{
    return (int2)((n * 0xc13fa9a9 >> 16) * width >> 16, (n * 0x91e10da5 >> 16) * height >> 16);
}

INLINE uint total_of(local const uint *counts, int bins)
{
    uint total = 0;
    for (int bin = 0; bin < bins; bin++) {
        total += counts[bin];
    }
    return total;
}

// The place in a histogram that this share of it lies below. Bin i reaches from i to i + 1.
INLINE float quantile(local const uint *counts, int bins, float share)
{
    const uint wanted = (uint)(share * total_of(counts, bins));
    uint below = 0;
    for (int bin = 0; bin < bins; below += counts[bin++]) {
        if (below + counts[bin] > wanted) {
            return bin + (wanted - below) * inverse(counts[bin]);
        }
    }
    return 0.0f;
}
