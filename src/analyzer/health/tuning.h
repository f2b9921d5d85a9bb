// Every tuned number of camera health. docs/development/health.md says what each step buys.
#pragma once

// clang-format off

// Light. Levels are those of the cells, and shares are of the cells.
#define DARK_HIGHLIGHT    28     // grey levels that the highlight must reach
#define VISIBLE_LEVEL     20     // grey levels that some cell must reach
#define LIT_LEVEL         24     // grey levels, from which a cell is lit
#define LIT_GROUND        40     // grey levels, for the median of a scene that is no black ground
#define LAMPS_SHARE       0.005F // share that lamps may light in such a scene when it is dark
#define CAPTIONS_SHARE    0.08F  // the same with captions, once the median is below BLACK_LEVEL
#define BLACK_LEVEL       8      // grey levels
#define WHITE_SHADOW      230    // grey levels, above which the shadow means overexposure
#define WHITE_LEVEL       245    // grey levels, from which a cell is washed out
#define WHITE_GROUND      200    // grey levels, for the median of a scene that is a white ground
#define MIDDLING_LEVEL    80     // grey levels; a glare turns all that was brighter white
#define MOSTLY_WHITE      0.6F   // share that a glare washes out at least
#define ALL_WHITE         0.9F   // share that is a glare, whatever was middling
#define DIM_HIGHLIGHT     80     // grey levels, below which a scene that is not learned is dim
#define DIM_EXPOSURE      0.45F  // of the learned light, below which a learned one is
#define BRIGHTEST_SHARE   0.05F  // share whose level stands for the bright parts
#define LEVEL_HYSTERESIS  4      // grey levels by which a limit gives way once it is passed
#define SHARE_HYSTERESIS  0.005F // the same, for a share
#define CAPTION_ROWS      12     // rows at the top and at the bottom, where clocks are drawn
#define NIGHTFALL_SHARE   0.3F   // share that passes LIT_GROUND between day and night
#define SETTLING_TIME     2.0    // seconds that a camera may take to find its exposure
#define EXPOSED_HIGHLIGHT 120    // grey levels that the highlight reaches once it has
#define STEADY_EXPOSURE   0.03F  // of the mean, by which it then changes in a frame at most

// Thermal pictures.
#define NARROW_SPREAD    4     // grey levels of mean deviation, below which one is stretched
#define STRETCHED_MEAN   128   // grey levels
#define STRETCHED_SPREAD 32    // grey levels
#define MOST_GAIN        64.0F // times, which leaves a sensor's noise at a few grey levels

// Masks and lost rows.
#define MASK_BLACK      12  // grey levels, below which a patch is a border
#define MASK_CLIPPED    254 // grey levels; a white sky has no noise, but is no mask
#define MASK_TOLERANCE  4   // grey levels by which a masked cell may change
#define CELL_ROUNDING   3   // 256ths of a grey level, between cells of different areas
#define MASK_RADIUS     2   // cells, of the smallest patch that is a mask
#define LEAST_LOST_ROWS 16  // rows of one level that make a frame cut short
#define RAGGED_ROWS     8   // rows, since a decoder stops somewhere within its blocks

// Frozen streams.
#define CLOCK_BANDS          3     // bands of twelve that a running clock changes at most
#define LONGEST_BURST        3.0   // seconds of new frames after a key frame
#define TIMEOUT_MARGIN       1.5   // times the longest rest between bursts, for the timeout
#define FREEZE_LEAST_TIMEOUT 1.0   // seconds; some cameras repeat frames to keep up their rate
#define FREEZE_MOST_TIMEOUT  30.0  // seconds
#define STALE_SHARE          0.5F  // of a live burst's change, below which it has no fresh noise
#define STALE_BURSTS         3     // such bursts in a row, after which they no longer count
#define BURST_NOISE_STEP     1.05F // ratio by which one burst moves the usual change at most
#define ANOTHER_PICTURE      4.0F  // times the usual change, after which it is found anew

// Outlines and poses. A score is a correlation of outlines, which is 1 for the same picture.
#define VIEW_PEDESTAL    16    // grey levels added before a ratio, against noise in the shadows
#define FAINT_SLOPE      0.02F // of the level's logarithm per cell, which gives half an outline
#define CLEAR_TILE       0.01F // of the most outline energy, at which a tile has half a say
#define FINEST_STEP      0.06F // cells, at which the climb to a pose ends
#define CLEARLY_BETTER   1.1F  // times the guess's score, which another pose must pass,
#define CHANCE_SCORE     0.04F // and this score more, which unrelated poses can reach
#define SEARCH_TURNS     90    // angles that a search tries
#define SLIGHT_TURNS     5     // of those either way, with which it tries long shifts
#define LONG_SHIFT       11    // places of the scale that is searched
#define SHORT_SHIFT      2     // places, likewise
#define SEARCH_ZOOMS     5     // steps either way
#define ZOOM_STEP        1.08F // ratio
#define CONCLUSIVE_SCORE 0.15F // score at the coarse scale that spares the finer search
#define SEARCH_SOON      1.0   // seconds between searches at first
#define SEARCH_SELDOM    15.0  // seconds, once they keep finding nothing new

// Moved.
#define TRACE_SCORE      0.03F  // score below which two pictures have nothing in common
#define FOUND_SCORE      0.08F  // score from which a pose means something
#define CLEAR_SCORE      0.15F  // score from which it is as good as any
#define GOOD_SCORE       0.5F   // score that no search would better
#define FAR_BETTER       2.0F   // times the stored score, for the recent picture to overrule it
#define MOVED_SHIFT      0.018F // of the shorter side, at a corner
#define MOVED_SHIFT_HELD 0.014F // the same, once the camera has moved

// Focus. Fine detail is in grey levels squared.
#define LEAST_DETAIL      0.5F  // detail that compression adds to a blank picture
#define CLEAR_DETAIL      8.0F  // detail at which a tile has half a say
#define SAME_TILE         0.8F  // correlation of slopes, for a tile that shows the same thing
#define RELIABLE_DETAIL   4.0F  // times its noise, for a tile to be measured against
#define MEASURABLE_DETAIL 6.0F  // times their noise, for all the votes together
#define LEAST_VOTES       6     // tiles
#define QUORUM            0.4F  // of the tiles that could vote
#define MUCH_DARKER       0.65F // of the learned light, below which cameras smooth the picture
#define CRISP_FOCUS       0.3F  // focus below which a scene of endless sharpness is blurred
#define CRISP_FOCUS_HELD  0.37F // the same, once it is blurred
#define SOFTNESS          0.75F // focus that is added to those, over the scene's sharpness,
#define SOFTEST_SHARPNESS 1.9F  // which counts as at least this
#define SOFT_FOCUS        0.7F  // focus below which lost detail was lost to blur
#define FOCUS_PLUNGE      0.5F  // of the last focus, below which the new one is not smoothed
#define NOISE_RATE        0.25F // the newest frame's share in the noise of the detail

// What has replaced lost detail. Contrast is a share of the learned one, exposure aside.
#define LOST_TILE        0.2F   // score below which a tile is lost
#define WHOLE_TILE       0.5F   // score above which it is whole
#define LOST_SHARE       0.55F  // of the detail, which must be lost for any fault
#define LOST_SHARE_HELD  0.5F   // the same, once there is one
#define FAINT_CONTRAST   0.15F  // contrast at which the scene is still there, if its layout is
#define PLAIN_CONTRAST   0.3F   // the same, if it is not
#define BLURRED_CONTRAST 0.4F   // contrast that a heavy blur leaves of the coarse slopes
#define BLUR_STEPS       5      // times that the reference is smoothed to match such a blur
#define SAME_LAYOUT      0.8F   // correlation of slopes, at which it matches
#define SHARP_DETAIL     3.0F   // times the detail that its slopes give, for a sharp tile,
#define ABOVE_NOISE      2.5F   // and so many times its noise more
#define FEW_SHARP        0.3F   // of the tiles, which may be sharp in something blank
#define STRAY_SHARP      0.05F  // of the tiles, which may be sharp by chance
#define BLOTCHY_SPREAD   0.7F   // of the tiles' median level, between quartiles, for a cover
#define SHADED_SPREAD    0.3F   // the same, in poor light or where the scene was never sharp
#define UNIFORM_SPREAD   0.1F   // the same, for a weave
#define FINE_GRAIN       0.05F  // of the slopes' energy, which outlasts smoothing in a weave
#define UNLIT_LEVEL      40.0F  // grey levels, below which a loss is darkness
#define GLARE_LEVEL      235.0F // grey levels, above which it is glare
#define REMNANT_SHARE    0.08F  // of the detail; if this is lit as before, it is a cover
#define SAME_LIGHT       1.25F  // ratio of levels, within which a tile is lit as before

// Learning.
#define LIKE_SCORE          0.2F    // score of each sample against their median
#define LIKE_REACH          1.7F    // cells by which a sample may have moved
#define LIKE_FOCUS          2.5F    // focus of a sample, above which the others are out of focus
#define CARD_GROUND         0.85F   // of the cells, which are of one level in a "no signal" card,
#define CARD_LEVELS         2.0F    // to within so many grey levels
#define SAME_SHAPE          0.02    // of the aspect ratio, within which a frame has the same shape
#define FAMILIAR_SIMILARITY 0.5F    // similarity below which a picture is a new appearance
#define SOUND_FOCUS         0.8F    // focus that it needs, which is well short of a fault
#define ADMIT_AFTER         300.0   // seconds for which it must have been so
#define SAVE_EVERY          86400.0 // seconds, since the file is on flash that must last for years

// When pictures are compared.
#define LOOK_EVERY      0.5  // seconds
#define LEAST_JUMP      2.0F // grey levels of change that call for a look at once,
#define JUMP_SHARE      0.3F // and this share of the picture's contrast more
#define MAX_SPARE_LOOKS 4    // such looks in a row
#define FOLLOW_EVERY    3.0  // seconds between two recent pictures

// Keypoints.
#define LANDMARK_REACH    1310 // 65536ths of a side, within which one is in its place
#define LANDMARK_DISTANCE 280  // between descriptors of length 512; unrelated ones have 500

// clang-format on
