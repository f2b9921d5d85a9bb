// The constants that were chosen on footage; docs/development/motion.md says on which. Pixels are
// those of the reduced picture, and levels are grey levels out of 255. A thing's side is that of a
// square with the area of its box. A share of the picture, as a length, is of its longer side.
#pragma once

// --- Components

// Those under this share of a mover's least area are ignored.
static const float SMALLEST_COMPONENT = 0.25F;
// A neck is at most this share of the mean width of the narrower of the bodies that it joins.
static const float NECK_WIDTH = 0.6F;
// The smaller body has at least this share of the whole area.
static const float LEAST_BODY = 0.15F;
// A step at a component's outline is soft if it is under this share of how much the component
// differs from the background on average, and under so many levels.
static const float SOFT_STEP = 0.5F;
static const float STEEPEST_SOFT_STEP = 30;

// --- Vehicles at night

// It is night if the background's mean level is below this.
static const float NIGHT_LEVEL = 80;
// A component may be glare if this share of it is brighter than the background.
static const float GLARE_BRIGHTER = 0.75F;
// A lamp has this level, in at least so many pixels and at most this share of the picture's area.
static const float LAMP_LEVEL = 215;
static const float LEAST_LAMP = 4;
static const float LARGEST_LAMP = 0.005F;
// It is at most so many times as tall as it is wide, and the level above it is below this.
static const float TALLEST_LAMP = 1.6F;
static const float LAMP_SURROUND = 140;
// A vehicle's lamps are at most so many diameters apart, on a line of at most this slope.
static const float WIDEST_PAIR = 6;
static const float STEEPEST_PAIR = 0.2F;
// Glare reaches so many diameters around a lamp, and so many more below it.
static const float GLARE_REACH = 1.5F;
static const float GLARE_LENGTH = 12;
// A vehicle's front reaches beyond its lamps by so many pixels, and this share of their span.
static const float FRONT_MARGIN = 2;
static const float FRONT_SHARE = 0.15F;

// --- Following an appearance

// A sample that differs by more levels than this counts as one that differs by just this.
static const float WORST_DIFFERENCE = 40;
// An appearance is found if its samples differ by at most so many levels on average. Above the
// second number the match is poor, and the outline says where the track has gone.
static const float FOUND_DIFFERENCE = 26;
static const float TRUSTED_DIFFERENCE = 16;
// Levels by which a match counts as worse if it lies a whole side from where it was expected.
static const float SURPRISE_LEVELS = 8;
// An appearance is taken again once it has gone so many pixels, or differs by so many levels. But
// this share of the track's box must be in sight.
static const float RETAKE_SHIFT = 2;
static const float RETAKE_DIFFERENCE = 12;
static const float RETAKE_SIGHT = 0.6F;
// Pictures a second at which a track may stray from its course, or go when it has none yet.
static const float STRAY_SPEED = 0.1F;
static const float FIRST_SPEED = 0.5F;
// Seconds for which a picture may be repeated before everyone is taken to have stopped.
static const float LONGEST_REPEAT = 2;
// Seconds: the time constant of a velocity.
static const float VELOCITY_MEMORY = 0.25F;
// Sides a second by which each edge of a mover's box may go outwards to that of what is seen, and
// the share of the box's length that it may go inwards in a second.
static const float GROWTH_SPEED = 2;
static const float SHRINKING_SPEED = 0.5F;
// A mover is in a patch of light if its component has so many times its area, and this share of
// that component's outline is soft.
static const float LIT_AREA = 2;
static const float LIT_SOFTNESS = 0.5F;

// --- Pairing

// The least intersection over union of a track's box and a component's.
static const float LEAST_FIT = 0.05F;
// A mover has merged into a component whose box covers this share of its own.
static const float MERGED_SHARE = 0.4F;
// A component lies within a track if this share of its box does. It is then only a scrap of the
// track if it has at most the second share of its area.
static const float WITHIN_SHARE = 0.5F;
static const float SCRAP_AREA = 0.2F;
// Two components are parts of one thing if they face each other with ends of this share of their
// mean widths, across a gap of at most the second share of their joint length.
static const float BROAD_END = 0.7F;
static const float WIDEST_GAP = 0.1F;
// Seconds for which a mover goes on unseen, and for which any other track does.
static const float COAST_SECONDS = 0.8F;
static const float TRIAL_COAST_SECONDS = 0.3F;
// The box in which it is sought grows by this share of the way that it has gone unseen.
static const float COASTING_DOUBT = 0.6F;
// A track starts at this share of a mover's least area.
static const float STARTING_AREA = 0.5F;
// A new mover can be one that was lost if it began within this share of that one's side, and has
// the second share of its area. It may have begun up to so many seconds before the loss.
static const float HEIR_REACH = 0.5F;
static const float HEIR_AREA = 0.25F;
static const float HEIR_SECONDS = 0.5F;

// --- One thing, or two

// Two tracks move alike if their velocities differ by less than this share of the faster.
static const float SAME_VELOCITY = 0.4F;
// One of them is then a part of the other, such as an oar, if it has at most this share of the
// other's area and is within the second share of the other's side.
static const float PART_AREA = 0.35F;
static const float PART_REACH = 0.25F;
// So is a sliver, whose mean thickness is under this share of the least mover's side.
static const float SLIVER_THICKNESS = 0.55F;
// A track is a mover's shadow if this share of it is evenly shaded, which is more than the mover's
// share by the second number, and if it is within so many of the mover's sides.
static const float SHADOW_SHARE = 0.65F;
static const float SHADOW_LEAD = 0.15F;
static const float SHADOW_REACH = 1;
// A track gains independence, in seconds, while it is by itself, up to this. It loses it so many
// times as fast while it goes with another.
static const float MOST_INDEPENDENCE = 1.5F;
static const float INDEPENDENCE_LOSS = 3;
// It needs so much to be counted, or more if it came out of another's box, and so much to be
// followed into another's component.
static const float COUNTED_INDEPENDENCE = 0.15F;
static const float PARTED_INDEPENDENCE = 0.4F;
static const float MERGING_INDEPENDENCE = 0.2F;

// --- What is a mover

// Weights of the terms of a contrast, beside the picture's own step at the outline.
static const float BACKGROUND_WEIGHT = 0.8F;
static const float MARGIN_WEIGHT = 0.7F;
// Seconds: the time constant of the evidence.
static const float EVIDENCE_MEMORY = 0.3F;
// Levels of contrast from which a track can become a mover.
static const float MOVER_CONTRAST = 11;
// At most this share of its outline may be soft. Less may be if it is *bright*, which is to say
// that the last share of it is brighter than the background, as a headlight's beam is.
static const float SOFTEST_OUTLINE = 0.65F;
static const float SOFTEST_BRIGHT_OUTLINE = 0.45F;
static const float BRIGHT_SHARE = 0.9F;
// Its mean thickness must be this share of its length, which a thread's is not.
static const float LEAST_THICKNESS = 0.1F;
// It must have been seen so many times.
static const float LEAST_SIGHTINGS = 3;
// A sighting is steady if its box has this intersection over union with the one that was predicted.
// The least mover needs so many in a row; a larger one, which rain could not mimic, needs fewer.
static const float STEADY_FIT = 0.4F;
static const float STEADY_SIGHTINGS = 7;
// It must travel this share of its narrower side, but at least so many pixels, and at most this
// share of the picture.
static const float TRAVEL = 0.4F;
static const float LEAST_TRAVEL = 4;
static const float MOST_TRAVEL = 0.04F;
// A bright track with less than so many levels of contrast may be a speck next to the lamp. It must
// be steady for so many sightings and seconds, at no more than so many sides a second.
static const float SPECK_CONTRAST = 100;
static const float SPECK_SIGHTINGS = 4;
static const float SPECK_SECONDS = 0.35F;
static const float SPECK_SPEED = 10;
// Levels of contrast that a vehicle is given if it is seen by its lamps.
static const float LAMP_CONTRAST = 110;

// --- Clutter

// A false track marks the map up to so many pixels from its box, if it was seen so many times.
static const float CLUTTER_REACH = 24;
static const float CLUTTER_SIGHTINGS = 2;
// Seconds: the time constant with which the marks fade.
static const float CLUTTER_MEMORY = 30;
// So many marks give full doubt, to tracks of up to the second number times their mean area.
static const float DENSE_CLUTTER = 8;
static const float CLUTTER_AREA = 4;
// A track is also in doubt from this share of swaying probes, as in a first gust.
static const float LEAST_SWAY_SHARE = 0.4F;
// A track in full doubt must travel this share of the picture. From the second number of doubt
// from the map, the background learns it until it has.
static const float LONGEST_SWAY = 0.2F;
static const float HELD_DOUBT = 0.5F;
// A track has turned back once it has lost this share of its distance from its origin. If it does
// so twice in so many seconds it is swinging, which also marks the map.
static const float TURNED_BACK = 0.5F;
static const float SLOWEST_SWING = 6;

// --- Standing still

// A track has come far once it is this share of the picture from where it was first seen.
static const float FAR_TRAVEL = 0.1F;
// Seconds for which one that has not come far may get no further, and still be held or a mover.
static const float TRIAL_SECONDS = 2;
// Pixels by which it must pass its furthest place to have got further.
static const float LEAST_ADVANCE = 1.5F;
// A track is at rest while it stays within this share of its side.
static const float REST_REACH = 0.25F;
// What rests with less than this share of the area that it came with is a scrap that was left.
// That area shrinks to no less than the second share with each step.
static const float LEFTOVER_AREA = 0.2F;
static const float AREA_KEPT = 0.9F;
// A ghost's outline is this many times stronger in the background than in the picture, for so many
// seconds.
static const float GHOST_RATIO = 2;
static const float GHOST_SECONDS = 0.5F;
// A dormant mover ends once the background has not shown it for so many seconds.
static const float DORMANT_TIMEOUT = 3;

// --- Crossing

// The dead band on each side of a line, as a share of the mover's extent across the line, and its
// limits as shares of the picture.
static const float DEAD_BAND = 0.25F;
static const float NARROWEST_DEAD_BAND = 0.01F;
static const float WIDEST_DEAD_BAND = 0.03F;
// Once counted, the band is this many times as wide until it is left, so dithering counts once.
static const float RETURN_BANDS = 2.5F;
// A mover has come out at a line if it appeared within so many times its extent from it, and
// this share of its travel has been away from it. But it is only a piece of another, if that one
// crossed there within so many seconds.
static const float EMERGING_REACH = 1;
static const float EMERGING_COURSE = 0.7F;
static const float EMERGING_SECONDS = 1.5F;
// And it was only parked there, if the background has this share of its outline's strength.
static const float OLD_OUTLINE = 0.3F;

// --- A detector's boxes

// A box of this score starts a track, and one of the second continues it.
static const float STARTING_SCORE = 0.25F;
static const float LEAST_SCORE = 0.1F;
// Two boxes are of one thing if they have this intersection over union, or if this share of the
// weaker lies in the other.
static const float DUPLICATE_FIT = 0.6F;
static const float DUPLICATE_SHARE = 0.85F;
// A person rides a cycle or a boat whose box shares this much of the smaller.
static const float RIDER_SHARE = 0.3F;
// A box of what is ridden counts so many times in the vote on a track's kind.
static const float RIDDEN_WEIGHT = 3;
// A box is of a mover if the two share this much of the smaller.
static const float COVERED_SHARE = 0.4F;
// The least intersection over union of a box and a track's. For a second try, both are grown by
// this share of their sides.
static const float DETECTION_FIT = 0.25F;
static const float SECOND_TRY_GROWTH = 0.4F;
// How far a track's velocity goes towards that of its latest step.
static const float DETECTION_GAIN = 0.5F;
// A track is counted from so many boxes, and goes on for so many seconds with none.
static const float LEAST_DETECTIONS = 3;
static const float DETECTION_COAST_SECONDS = 1;
// A mover's crossing and a detector's are one if they are within so many seconds, and at one place.
static const float SAME_CROSSING_SECONDS = 1;
