// Every tuned number of camera health. docs/development/health.md says what each step buys.
#pragma once

// Light. Levels are the grey levels of cells, and a share is a fraction of all cells.

// The picture is dark if its highlight is below this grey level.
#define DARK_HIGHLIGHT 28
// It is also dark if no cell reaches this grey level.
#define VISIBLE_LEVEL 20
// A cell counts as lit from this grey level.
#define LIT_LEVEL 24
// A scene whose median is below this grey level has a black background.
#define LIT_GROUND 40
// Any other scene is dark when less than this share of it is lit, which allows for lamps.
#define LAMPS_SHARE 0.005F
// The same limit once the median is below BLACK_LEVEL. It allows for captions too.
#define CAPTIONS_SHARE 0.08F
// A picture whose median is below this grey level is black.
#define BLACK_LEVEL 8
// The picture is overexposed if its shadow is above this grey level.
#define WHITE_SHADOW 230
// A cell counts as washed out from this grey level.
#define WHITE_LEVEL 245
// A scene whose median reaches this grey level has a white background.
#define WHITE_GROUND 200
// Glare turns white all that was brighter than this grey level in the learned scene.
#define MIDDLING_LEVEL 80
// Glare washes out at least this share.
#define MOSTLY_WHITE 0.6F
// If more than this share is washed out, it is glare however bright the learned scene was.
#define ALL_WHITE 0.9F
// Until the scene is learned, it is dim if its highlight is below this grey level.
#define DIM_HIGHLIGHT 80
// A learned scene is dim below this fraction of its learned brightness.
#define DIM_EXPOSURE 0.45F
// The level that this share reaches stands for the bright parts of the picture.
#define BRIGHTEST_SHARE 0.05F
// The hysteresis of a limit on a level, in grey levels.
#define LEVEL_HYSTERESIS 4
// The hysteresis of a limit on a share.
#define SHARE_HYSTERESIS 0.005F
// Rows of cells that are ignored at the top and at the bottom, where clocks are drawn.
#define CAPTION_ROWS 12
// Two pictures differ as day and night do if their shares above LIT_GROUND differ by this much.
#define NIGHTFALL_SHARE 0.3F
// Seconds that a camera may take to find its exposure.
#define SETTLING_TIME 2.0
// The exposure has settled only when the highlight reaches this grey level.
#define EXPOSED_HIGHLIGHT 120
// A settled exposure changes the mean by at most this fraction from frame to frame.
#define STEADY_EXPOSURE 0.03F

// Thermal pictures.

// A picture is stretched if its mean deviation is below this many grey levels.
#define NARROW_SPREAD 4
// The mean after stretching, in grey levels.
#define STRETCHED_MEAN 128
// The mean deviation after stretching, in grey levels.
#define STRETCHED_SPREAD 32
// The largest gain of a stretch. It leaves a sensor's noise at a few grey levels.
#define MOST_GAIN 64.0F

// Masks and lost rows.

// A patch below this grey level is a black border.
#define MASK_BLACK 12
// A patch from this grey level up is never a mask: a clipped sky has no noise either.
#define MASK_CLIPPED 254
// A masked cell may change by this many grey levels.
#define MASK_TOLERANCE 4
// Rounding between cells of different areas, in 256ths of a grey level.
#define CELL_ROUNDING 3
// The radius of the smallest patch that is a mask, in cells.
#define MASK_RADIUS 2
// A frame that ends in this many rows of one level is truncated.
#define LEAST_LOST_ROWS 16
// The height in rows of the uneven edge where a decoder stopped among its blocks.
#define RAGGED_ROWS 8

// Frozen streams.

// An on-screen clock changes at most this many of the twelve bands.
#define CLOCK_BANDS 3
// The longest burst of new frames after a key frame, in seconds.
#define LONGEST_BURST 3.0
// The timeout is this many times the longest pause between bursts.
#define TIMEOUT_MARGIN 1.5
// The shortest timeout, in seconds. Some cameras repeat frames to keep up their rate.
#define FREEZE_LEAST_TIMEOUT 1.0
// The longest timeout, in seconds.
#define FREEZE_MOST_TIMEOUT 30.0
// A burst is stale, with no fresh noise, below this fraction of a live burst's change.
#define STALE_SHARE 0.5F
// After this many stale bursts in a row, bursts no longer show that the stream is live.
#define STALE_BURSTS 3
// One burst moves the estimate of the usual change by at most this ratio.
#define BURST_NOISE_STEP 1.05F
// A change of this many times the usual one is another picture, and resets the estimate.
#define ANOTHER_PICTURE 4.0F

// Outlines and poses. A score is a correlation of outlines, which is 1 for the same picture.

// Grey levels that are added before a ratio is taken, to damp noise in the shadows.
#define VIEW_PEDESTAL 16
// The slope of the level's logarithm, per cell, that gives an outline of half the full length.
#define FAINT_SLOPE 0.02F
// A tile has half weight at this fraction of the greatest possible outline energy.
#define CLEAR_TILE 0.01F
// Hill climbing towards a pose ends at this step, in cells.
#define FINEST_STEP 0.06F
// To replace the guess, a pose must score this many times as much, plus CHANCE_SCORE.
#define CLEARLY_BETTER 1.1F
// The score that an unrelated pose can reach by chance.
#define CHANCE_SCORE 0.04F
// The number of angles that a search tries.
#define SEARCH_TURNS 90
// Long shifts are tried only within this many angles either side of upright.
#define SLIGHT_TURNS 5
// The radius of a long shift, in grid positions of the scale that is searched.
#define LONG_SHIFT 11
// The radius of the shifts that are tried with other angles and with zooms, in the same unit.
#define SHORT_SHIFT 2
// The number of zoom steps that a search tries in each direction.
#define SEARCH_ZOOMS 5
// The ratio between two zoom steps.
#define ZOOM_STEP 1.08F
// With this score at the coarse scale, the finer scale is not searched.
#define CONCLUSIVE_SCORE 0.15F
// Seconds between searches at first.
#define SEARCH_SOON 1.0
// Seconds between searches once they keep finding nothing new.
#define SEARCH_SELDOM 15.0

// Moved.

// Below this score, two pictures have nothing in common.
#define TRACE_SCORE 0.03F
// From this score, a match's pose is believed.
#define FOUND_SCORE 0.08F
// The recent picture needs this score to show that the camera was knocked.
#define CLEAR_SCORE 0.15F
// From this score, no search is made for a better pose.
#define GOOD_SCORE 0.5F
// The recent picture overrules the stored ones if it scores this many times as much.
#define FAR_BETTER 2.0F
// The camera has moved when a corner shifts by this fraction of the shorter side.
#define MOVED_SHIFT 0.018F
// The same limit while the camera already counts as moved.
#define MOVED_SHIFT_HELD 0.014F

// Focus. Fine detail is in grey levels squared.

// The detail that compression adds to a blank picture.
#define LEAST_DETAIL 0.5F
// The detail at which a tile's vote has half weight.
#define CLEAR_DETAIL 8.0F
// A tile still shows the same thing if its slopes have this correlation with the reference's.
#define SAME_TILE 0.8F
// A tile of the reference is used only if its detail is this many times its noise.
#define RELIABLE_DETAIL 4.0F
// Focus is known only if the votes' mean detail is this many times the noise of that mean.
#define MEASURABLE_DETAIL 6.0F
// The least number of tiles that must vote.
#define LEAST_VOTES 6
// The least fraction of the usable tiles that must vote.
#define QUORUM 0.4F
// Below this fraction of the learned brightness, cameras smooth the picture.
#define MUCH_DARKER 0.65F
// A picture is blurred when its focus is below CRISP_FOCUS + SOFTNESS / sharpness, where sharpness
// is that of the learned scene.
#define CRISP_FOCUS 0.3F
// Replaces CRISP_FOCUS while the picture already counts as blurred.
#define CRISP_FOCUS_HELD 0.37F
// See CRISP_FOCUS.
#define SOFTNESS 0.75F
// The least sharpness that is used in that formula.
#define SOFTEST_SHARPNESS 1.9F
// Below this focus, lost detail is put down to blur, and not to an obstruction.
#define SOFT_FOCUS 0.7F
// A focus below this fraction of the previous one is taken at once, without smoothing.
#define FOCUS_PLUNGE 0.5F
// The weight of the newest frame in the running estimate of the detail's noise.
#define NOISE_RATE 0.25F

// What has replaced lost detail. Contrast is a fraction of the learned one, corrected for exposure.

// A tile is lost below this score.
#define LOST_TILE 0.2F
// A tile is intact above this score.
#define WHOLE_TILE 0.5F
// This share of the reference's detail must be lost before the loss can be a fault.
#define LOST_SHARE 0.55F
// The same limit while there already is an obstruction.
#define LOST_SHARE_HELD 0.5F
// Above this contrast the scene is still there, if its coarse layout matches.
#define FAINT_CONTRAST 0.15F
// The same limit if the coarse layout does not match.
#define PLAIN_CONTRAST 0.3F
// A heavy blur leaves the coarse slopes at least this contrast.
#define BLURRED_CONTRAST 0.4F
// How many times the reference is smoothed in the attempt to match such a blur.
#define BLUR_STEPS 5
// The coarse layout matches if the slopes have this correlation.
#define SAME_LAYOUT 0.8F
// A tile is sharp if its detail is this many times what its slopes explain, plus ABOVE_NOISE times
// the noise.
#define SHARP_DETAIL 3.0F
// See SHARP_DETAIL.
#define ABOVE_NOISE 2.5F
// Up to this share of the tiles may be sharp in a blank area.
#define FEW_SHARP 0.3F
// This share of the tiles may be sharp by chance.
#define STRAY_SHARP 0.05F
// The largest spread of a blank cover: the interquartile range of its tiles' levels, as a fraction
// of their median.
#define BLOTCHY_SPREAD 0.7F
// The same limit in poor light, or where the scene was never sharp.
#define SHADED_SPREAD 0.3F
// The same limit for an even texture such as cloth.
#define UNIFORM_SPREAD 0.1F
// In such a texture, less than this share of the slopes' energy survives smoothing.
#define FINE_GRAIN 0.05F
// Lost tiles below this grey level are darkness.
#define UNLIT_LEVEL 40.0F
// Lost tiles above this grey level are glare.
#define GLARE_LEVEL 235.0F
// If this share of the detail is intact and lit as before, the loss is a cover at any level.
#define REMNANT_SHARE 0.08F
// A tile is lit as before if its level is within this ratio of the learned one.
#define SAME_LIGHT 1.25F

// Learning.

// Each sample must have this score against the samples' median.
#define LIKE_SCORE 0.2F
// A sample may have moved by this many cells.
#define LIKE_REACH 1.7F
// If a sample's focus against the median is above this, the other samples are out of focus.
#define LIKE_FOCUS 2.5F
// A picture is a "no signal" card if this share of its cells have the same level.
#define CARD_GROUND 0.85F
// Levels within this many grey levels count as the same for that test.
#define CARD_LEVELS 2.0F
// Two frames have the same shape if their aspect ratios differ by less than this fraction.
#define SAME_SHAPE 0.02
// Below this similarity, a picture may become a new appearance.
#define FAMILIAR_SIMILARITY 0.5F
// The focus that a new appearance needs. It is well above the limit for blur.
#define SOUND_FOCUS 0.8F
// Seconds for which a picture must qualify before it becomes a new appearance.
#define ADMIT_AFTER 300.0
// Seconds between saves of replaced appearances. The file is on flash that must last for years.
#define SAVE_EVERY 86400.0

// When pictures are compared.

// Seconds between regular comparisons.
#define LOOK_EVERY 0.5
// A change of this many grey levels, plus JUMP_SHARE, triggers a comparison at once.
#define LEAST_JUMP 2.0F
// A fraction of the picture's mean deviation.
#define JUMP_SHARE 0.3F
// The most such extra comparisons in a row.
#define MAX_SPARE_LOOKS 4
// Seconds between updates of the recent picture.
#define FOLLOW_EVERY 3.0

// Keypoints.

// A keypoint is in its place within this distance, in 65536ths of a side.
#define LANDMARK_REACH 1310
// The largest distance between matching descriptors. Their length is 512, and unrelated ones are
// about 500 apart.
#define LANDMARK_DISTANCE 280
