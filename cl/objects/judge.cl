// Whether a peak is a spot, and what kind.
#include "objects/clutter.cl"
#include "objects/grid.cl"
#include "objects/texture.cl"

#define STRENGTH_OF_ONE 32768.0f

#define NOISE_PARAMS struct noise plane_noise, struct level_noise noise
#define NOISE plane_noise, noise

INLINE intn is_narrowed(struct spot_level level, struct peak peak)
{
    return 2.0f * peak.radius < level.least_diameter;
}

INLINE intn is_near_border(struct spot_level level, struct peak peak)
{
    return !lies_within(peak.place, level.width, level.height, 0.5f);
}

INLINE intn is_strong(struct spot_level level, struct peak peak)
{
    return peak.height > PEAK_PER_CONTRAST * level.threshold;
}

// The tests that need only the peak.
INLINE intn may_be_spot(struct spot_level level, struct level_noise noise, struct peak peak)
{
    const float narrowest = (level.number == 0 ? NARROWEST_SHARE : 1.0f) * level.least_diameter;
    const float sure = max(SURE_PEAK * noise.white, PEAK_PER_CONTRAST * level.threshold);
    return peak.roundness > LEAST_ROUNDNESS && 2.0f * peak.radius >= narrowest &&
           !(level.drop_clutter && peak.on_edge) &&
           !(is_near_border(level, peak) && peak.height < BORDER_PENALTY * sure);
}

// An object on its own falls away on every side. Then it counts if its peak is strong, or if it
// plainly falls by the threshold; noise deepens a fall by up to two deviations. A strong peak may
// also touch a neighbour or the border, unless it leans that way; with `touching`, even then.
INLINE intn stands_out(struct spot_level level, struct peak peak, struct sides sides, float noise)
{
    const intn strong = is_strong(level, peak);
    return sides.free
               ? strong || sides.least_fall > 255.0f * (level.threshold + 2.0f * noise)
               : strong && (level.touching ||
                            (!peak.leans && sides.high <= MOST_HIGH_SHARE * (RAYS - sides.unseen)));
}

INLINE intn may_be_grain(struct spot_level level, NOISE_PARAMS, struct peak peak,
                         struct sides sides)
{
    const floatn penalty = is_near_border(level, peak) ? BORDER_PENALTY : (floatn)1.0f;
    const float grain = min(plane_noise.grain, MOST_GRAIN);
    return peak.height < SURE_PEAK * noise.grain * penalty &&
           sides.most_fall < min(255.0f * SURE_FALL * grain, SURE_FALL_LEVELS);
}

// What becomes of each lane's peak.
struct spot_verdict {
    intn counts, may_be_rim;
    struct xy centre;
    floatn radius, contrast;
    intn traits;
};

INLINE intn trait_if(intn truth, int trait)
{
    return truth ? (intn)trait : 0;
}

INLINE void judge_sides(GREY_PARAMS, struct spot_level level, NOISE_PARAMS, struct peak peak,
                        struct spot_verdict *verdict)
{
    const float sigma = level.sigma * (1 << level.octave);
    const intn narrowed = is_narrowed(level, peak);
    const struct xy centre = verdict->centre;
    floatn radius = narrowed ? NARROWED_RADIUS * level.least_diameter : peak.radius;
    const struct sides sides = measure_sides(GREY, centre, radius, level.sign);
    const intn distinct = sides.on_circle >= DISTINCT_RAYS;
    const intn disc = sides.high == 0.0f && sides.on_circle + sides.unseen >= DISC_RAYS;
    const intn plain =
        sides.least_fall > larger(PLAIN_EVENNESS * sides.most_fall, PLAIN_FALL_LEVELS);
    intn counts = verdict->counts && stands_out(level, peak, sides, plane_noise.white);
    counts &= !narrowed || distinct;
    if (level.number == 0) {
        const floatn share = narrowed ? (floatn)1.0f : SMALLEST_SHARE;
        counts &= 2.0f * sides.radius >= share * level.least_diameter;
    }
    if (level.oversized) {
        counts &= disc;
    }
    if (level.drop_clutter) {
        const struct xy uphill = unit_vector(peak.slope);
        counts &= !may_be_grain(level, NOISE, peak, sides);
        counts &=
            !is_corner(GREY, counts && !sides.free && peak.leans, centre, radius, uphill, sides);
        counts &= !is_ground(GREY, counts && !distinct, centre, radius, sides);
        // A spot that falls on every side is on no rim, even if a crest joins it to others in a
        // row.
        verdict->may_be_rim = !distinct && !plain;
    }
    radius = narrowed || (sides.free && (int)(sigma >= LARGE_SIGMA)) ? sides.radius : radius;
    const intn too_large = 2.0f * radius > level.most_diameter && (disc || !level.touching);
    verdict->counts = counts && (!level.oversized || too_large);
    verdict->radius =
        too_large || sides.free || disc ? radius : smaller(radius, CLUMPED_RADIUS * sigma);
    verdict->contrast = sides.mean_fall;
    verdict->traits = trait_if(sides.free, SPOT_FREE) | trait_if(disc, SPOT_DISC) |
                      trait_if(distinct, SPOT_DISTINCT) | trait_if(plain, SPOT_PLAIN) |
                      trait_if(peak.height < TEXTURE_PEAK * noise.texture, SPOT_IN_TEXTURE) |
                      trait_if(too_large, SPOT_TOO_LARGE);
}

INLINE struct xy place_in_plane(GREY_PARAMS, struct spot_level level, struct peak peak)
{
    const float scale = 1 << level.octave;
    return (struct xy){within((peak.place.x + 0.5f) * scale - 0.5f, 0.0f, grey_width - 1),
                       within((peak.place.y + 0.5f) * scale - 0.5f, 0.0f, grey_height - 1)};
}

INLINE int strength_of_lane(const struct peak *peak, int lane)
{
    return STRENGTH_OF_ONE * FLOAT_LANE(peak->height, lane);
}

// The verdict starts with the lanes that are in use as those that count.
INLINE void judge_peak(GREY_PARAMS, struct spot_level level, NOISE_PARAMS, struct peak peak,
                       struct spot_verdict *verdict)
{
    verdict->centre = place_in_plane(GREY, level, peak);
    if (level.touching && !level.drop_clutter) {
        verdict->counts &= is_strong(level, peak) && !is_narrowed(level, peak);
        verdict->radius = peak.radius;
        verdict->contrast = (255.0f / PEAK_PER_CONTRAST) * peak.height;
        verdict->traits = SPOT_DISTINCT;
    } else {
        judge_sides(GREY, level, NOISE, peak, verdict);
    }
}

INLINE struct spot spot_of_lane(struct spot_level level, const struct spot_verdict *verdict,
                                const struct peak *peak, int lane)
{
    return (struct spot){
        .x = FLOAT_LANE(verdict->centre.x, lane),
        .y = FLOAT_LANE(verdict->centre.y, lane),
        .diameter = 2.0f * FLOAT_LANE(verdict->radius, lane),
        .strength = strength_of_lane(peak, lane),
        .contrast = FLOAT_LANE(verdict->contrast, lane),
        .traits = INT_LANE(verdict->traits, lane),
        .level = level.number,
    };
}
