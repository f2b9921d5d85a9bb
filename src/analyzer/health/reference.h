// What the camera should see, and the file that keeps it across restarts.
#pragma once

#include "analyzer/health/landmarks.h"
#include "model/scene.h"

#include <limits.h>

struct reference {
    struct scene anchor; // as learned, and never changed
    struct scene recent; // follows slow change, but only while that is still like the anchor
    struct landmarks landmarks;
};

// Moves `recent` a little towards a healthy scene of its size.
void reference_follow(struct reference *reference, const struct scene *scene);

// Version 1, little-endian: "camstatR", the version in 4 bytes, both scenes, the landmarks, and 8
// bytes of hash_bytes() over all before them.
enum {
    REFERENCE_SCENE_BYTES = 2 * 2 + 2 * SCENE_CELLS + 4 * SCENE_TILES,
    REFERENCE_BYTES =
        8 + 4 + 2 * REFERENCE_SCENE_BYTES + LANDMARK_COUNT * (1 + 2 * 2 + DESCRIPTOR_LENGTH) + 8,
};

void reference_encode(const struct reference *reference, uint8_t bytes[REFERENCE_BYTES]);
// Returns NULL, or what is wrong with the bytes.
const char *reference_decode(struct reference *reference, const uint8_t *bytes, size_t size);

// The file `reference` in a state folder. Failures are logged: health goes on without the file.
struct reference_file {
    char path[PATH_MAX]; // empty when nothing is to be kept
};

// Returns whether there was a reference. Sets aside a file that it cannot use. `folder` may be
// NULL.
bool reference_load(struct reference_file *file, const char *folder, struct reference *reference);
void reference_save(const struct reference_file *file, const struct reference *reference);
void reference_remove(const struct reference_file *file);
