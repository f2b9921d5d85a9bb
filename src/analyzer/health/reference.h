// What the camera should see, and the file that keeps it across restarts.
#pragma once

#include "analyzer/health/align.h"
#include "analyzer/health/landmarks.h"
#include "analyzer/health/light.h"
#include "base/envelope.h"

// The healthy scene in one kind of light. It records how far pose and focus had already drifted, so
// that a slowly growing fault is not hidden by a series of new appearances.
struct appearance {
    struct scene_view view;
    struct light light;
    struct pose pose; // relative to the first appearance
    float focus;      // relative to the first appearance
};

enum { REFERENCE_APPEARANCES = 4 };

struct reference {
    int count;                                            // 0 until the scene is learned
    struct appearance appearances[REFERENCE_APPEARANCES]; // the first is as learned, and stays
    bool stretched;                                       // by light_stretch()
    bool blank[SCENE_CELLS];                              // the mask of the first appearance
    struct landmarks landmarks;
};

// Starts afresh, with one appearance.
void reference_start(struct reference *reference, const struct scene *scene, bool stretched);

// Inside its envelope, the file holds a byte each for `count` and `stretched`, then the
// appearances, then the landmarks.
enum {
    REFERENCE_APPEARANCE_BYTES = 2 * 2 + 2 * SCENE_CELLS + 4 * (SCENE_TILES + 6),
    REFERENCE_LANDMARK_BYTES = LANDMARK_COUNT * (1 + 2 * 2 + DESCRIPTOR_LENGTH),
    REFERENCE_MAX_BYTES = ENVELOPE_BYTES + 2 + REFERENCE_APPEARANCES * REFERENCE_APPEARANCE_BYTES +
                          REFERENCE_LANDMARK_BYTES,
};

// Returns the file's size.
size_t reference_encode(const struct reference *reference, uint8_t bytes[REFERENCE_MAX_BYTES]);
// Reads any version. Returns NULL, or what is wrong with the bytes; the reference is then empty.
const char *reference_decode(struct reference *reference, const uint8_t *bytes, size_t size);
