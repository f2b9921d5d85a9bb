// Every tuned number of the objects metric, for the host and the kernels alike.
// docs/development/objects.md says what each step buys. R and L are defined in spots.cl.
#pragma once

// clang-format off

// Sizes.
#define SIZE_TOLERANCE          1.1   // ratio by which an object may pass a limit, since sizes are
                                      // estimates
#define BLUR_ALLOWANCE          3.0   // pixels by which blur and glow may widen a spot
#define FINEST_DIAMETER         3.0   // pixels; below this they are too coarse for derivatives
#define LEAST_DIAMETER_OF_LEVEL 2.2   // sigmas; anything smaller is for a finer level to find
#define LARGE_SIGMA             3     // pixels, from which a spot's sides tell its size best
#define NARROWEST_SHARE         0.7f  // of its object's diameter, to which neighbours can narrow a
                                      // peak
#define NARROWED_RADIUS         0.65f // least diameters, at which such a peak's sides are measured
#define SMALLEST_SHARE          0.9f  // of the least diameter, which any other's sides must bear
                                      // out
#define CLUMPED_RADIUS          1.2f  // sigmas, to which the radius of a spot in a clump is cut

// The levels.
#define LEVELS_PER_OCTAVE 3
#define OVERSIZED_LEVELS  2     // half an octave apart, which look for discs that are too large
#define HALVING_SIGMA     1.25  // pixels of sigma that must be left when the plane is halved; with
                                // fewer, a bright speck passes for a spot of the level's size
#define PIXEL_VARIANCE    0.25  // pixels squared, by which pixels and their differences blur by
                                // themselves
#define FLAT_TOP          0.65f // pixels squared. A blur by means is flatter than a Gaussian, and
                                // draws sizes towards the level's own by this over its variance.

// Thresholds.
#define LEAST_SPOT_THRESHOLD      0.04  // of the full range; the automatic threshold is never lower
#define REGION_THRESHOLD          0.08  // of the full range, unless noise could reach it
#define WEAKEST_SHARE             0.35  // of a given threshold, to which neighbours can weaken a
                                        // large peak
#define WEAKEST_AUTOMATIC_SHARE   0.6   // the same, of the automatic threshold, which few objects
                                        // are near
#define FAINTEST_SHARE            0.25f // of the frame's typical contrast, which a spot must pass
#define FAINTEST_SHARE_IN_TEXTURE 0.35f // the same, if its peak is no higher than TEXTURE_PEAK
#define PLAIN_FALL_LEVELS         20.0f // grey levels; a spot that falls so far on all sides counts
                                        // anyway,
#define PLAIN_EVENNESS            0.7f  // if its least fall is this share of its deepest

// Noise and grain.
#define GRAIN_SPACING    3      // pixels, at which they hardly share their grain
#define SMOOTHEST_SHARE  0.125f // of the patches, in which grain is measured, since they hold no
                                // objects
#define MOST_GRAIN       0.05f  // of the full range; what measures more is a frame packed with
                                // objects
#define CLUMP_RESPONSE   6.0f   // a factor, and
#define CLUMP_VARIANCE   6.0f   // pixels squared, that bound R for grain in clumps: see texture.cl
#define SURE_PEAK        6.0f   // deviations of R, which grain cannot raise
#define DOUBTFUL_PEAK    1.5f   // deviations of R, below which a peak is not looked at
#define TEXTURE_PEAK     4.0f   // deviations of R, which the frame's texture can raise
#define SURE_FALL        16.0f  // deviations of grain, by which grain cannot fall
#define SURE_FALL_LEVELS 76.0f  // grey levels, likewise
#define BORDER_PENALTY   2.0f   // times the usual peak, on the border, whose replication repeats
                                // its noise
#define REGION_MARGIN    5.0f   // deviations of the grain in clumps, which the regions' vote cannot
                                // remove

// Rough ground, for spots.
#define ROUGH_SPACING   0.2    // least diameters, at which roughness is measured
#define ROUGHEST_SHARE  0.125f // of the patches, which are rougher than the frame's roughness
#define LUMP_CONTRAST   2.5f   // times the roughness, which a spot must pass unless it is distinct,
#define MOST_LUMP_SHARE 0.6f   // but no more than this share of the frame's typical contrast

// Coarse grain, for regions. The pixels that rise least above the ground belong to no object.
#define LOWEST_SHARE 0.1f  // of the pixels, and
#define LOW_SHARE    0.25f // another share, between whose rises lie
#define GRAIN_SPREAD 0.52f // so many deviations of coarse grain,
#define WHITE_SPREAD 0.75f // and at most so many of white noise
#define SWELL_REACH  4.8f  // deviations, by which coarse grain can rise above the second

// The shape of a peak.
#define LEAST_ROUNDNESS 0.3f // on a scale from 0 on a line to 1 on a disc
#define FREE_LEAN       0.2f // sigma |grad L| / R, which is 0 on a disc and 1 on an edge, for a
                             // free spot
#define MOST_LEAN       1.1f // the same, for a spot in a clump

// The sides of a spot.
#define TOP_RING        0.4f  // radii, at which its own level is read
#define RAY_START       0.6f  // radii
#define RAY_END         1.75f // radii
#define HIGH_SHARE      0.3f  // of the deepest fall; a ray that falls by less stays high
#define MOST_HIGH_SHARE 0.2f  // of the rays, which may stay high without `touching`
#define CIRCLE_RATIO    1.18f // ratio within which the distances of edges on one circle lie
#define DISC_RAYS       14    // of 16, whose edges must lie on one circle for a disc
#define DISTINCT_RAYS   10    // the same, for a distinct spot

// Corners and gaps.
#define ALIKE_SHARE  0.3f  // of the spot's deepest fall, within which two levels are alike
#define FLAT_DEPTH   1.7f  // radii from a corner to the centre of its flat area
#define FLAT_RADIUS  1.53f // radii, of that area
#define GROUND_RING  2.5f  // radii, of the nearest ring on which the ground is read
#define GROUND_RINGS 3     // each twice as wide as the last
#define GROUND_SHARE 0.45f // of those rings, which has a gap's own level

// Rims.
#define LINE_STEP     2.1f  // sigmas, both along a line and out to its sides
#define LINE_STEPS    27    // steps that make a rim, which is about 20 of the spot's diameters
#define UNSEEN_LENGTH 3     // times what is in view, for a line that leaves the frame
#define LINE_BEND     0.06f // of the spot's R, by which L must bend across a line
#define LINE_RESERVE  0.12f // of the spot's R, which a dim stretch may lack of that in all
#define TRIAL_OFFSET  0.3f  // sigmas to either side of where a step leads, at which the bend is
                            // tried
#define TURN_RATE     0.29f // the sine of a step's turn, where the bend doubles in a sigma to that
                            // side
#define MOST_TURN     0.27f // a sine
#define SLIDE_RATE    0.75f // sigmas by which such a step also slides to that side
#define MOST_SLIDE    0.84f // sigmas

// Objects of one size, among which a spot that is no disc is likely a clump.
#define DISC_SHARE     0.46f // of the free spots, which must be discs
#define SIZE_RATIO     1.45f // ratio within which their sizes must lie,
#define ODD_SHARE      0.15f // but for this share at either end
#define CLUMP_DIAMETER 0.8f  // usual diameters, above which a clump gives way to smaller spots
#define CLUMP_STRENGTH 0.4f  // the least share of its strength that it keeps
#define CLUMP_COVER    0.66f // usual diameters, within which it prunes others

// Pruning.
#define PRUNING_ROUNDS 5     // odd, so that no two survivors overlap
#define TIP_SHARE      0.55f // of a spot's diameter, below which another may be the tip of its oval
#define TIP_REACH      1.35f // radii, within which it prunes such tips

// The channel.
#define CLUTTER_FACTOR 2.5f   // times the channel's median contrast, by which a place stands out,
#define LEAST_LEVELS   6.0f   // and so many grey levels more
#define LEAD_FACTOR    1.5f   // times the held channel's score, at which another takes over,
#define LEAD_PLACES    3.0f   // and so many places more
#define SCORE_RATE     0.125f // the newest frame's share in the scores

// Fitting to the counts that a user has told. The stored surveys depend on the first four.
#define LEAST_TOLD_THRESHOLD 0.02 // of the full range
#define MOST_TOLD_THRESHOLD  0.8  // likewise
#define LEAST_TOLD_SHARE     0.35 // of the frame's typical contrast
#define MOST_TOLD_SHARE      0.95 // likewise
#define SHARE_FLOOR          0.5  // of the best fixed threshold, below which a share never goes
#define FEW_OBJECTS          10   // an error is a share of the count, or of so many if that is less
#define GOOD_ERROR           0.015// at which a plain fit stands
#define ADAPTIVE_LEAD        0.04 // by which an adaptive fit's error may otherwise be greater
#define LARGE_ERROR          0.25 // which the user is told of

// clang-format on
