// What the camera should see, and the file that keeps it across restarts.
#pragma once

#include "analyzer/health/landmarks.h"
#include "base/envelope.h"
#include "model/scene.h"

struct reference {
    struct scene anchor; // as learned, and never changed
    struct scene recent; // follows slow change, but only while that is still like the anchor
    struct landmarks landmarks;
};

// Moves `recent` a little towards a healthy scene of its size.
void reference_follow(struct reference *reference, const struct scene *scene);

// The file, in an envelope: both scenes, then the landmarks.
enum {
    REFERENCE_SCENE_BYTES = 2 * 2 + 2 * SCENE_CELLS + 4 * SCENE_TILES,
    REFERENCE_BYTES = ENVELOPE_BYTES + 2 * REFERENCE_SCENE_BYTES +
                      LANDMARK_COUNT * (1 + 2 * 2 + DESCRIPTOR_LENGTH),
};

void reference_encode(const struct reference *reference, uint8_t bytes[REFERENCE_BYTES]);
// Returns NULL, or what is wrong with the bytes.
const char *reference_decode(struct reference *reference, const uint8_t *bytes, size_t size);
