#include "analyzer/health/reference.h"

#include "base/util.h"
#include "model/frame.h"

#include <math.h>
#include <string.h>

static const struct envelope ENVELOPE = {"camstatR", 1};
static const float FOLLOW_RATE = 1.0F / 16;

void reference_follow(struct reference *reference, const struct scene *scene)
{
    // Only the light's pattern is followed, not its strength; and not in a dim, noisy picture.
    const float gain = (1 + scene_mean(&reference->anchor)) / (1 + scene_mean(scene));
    if (gain > 2.5F) {
        return;
    }
    struct scene *recent = &reference->recent;
    for (int i = 0; i < SCENE_CELLS; i++) {
        const float cell = recent->cells[i];
        const float level = MIN(gain * (float)scene->cells[i], UINT8_MAX * SCENE_LEVEL);
        recent->cells[i] = (uint16_t)(cell + FOLLOW_RATE * (level - cell) + 0.5F);
    }
    for (int i = 0; i < SCENE_TILES; i++) {
        recent->detail[i] += FOLLOW_RATE * (gain * gain * scene->detail[i] - recent->detail[i]);
    }
}

static void put(uint8_t **at, uint64_t value, int bytes)
{
    for (int i = 0; i < bytes; i++) {
        *(*at)++ = (uint8_t)(value >> 8 * i);
    }
}

static uint64_t take(const uint8_t **at, int bytes)
{
    uint64_t value = 0;
    for (int i = 0; i < bytes; i++) {
        value |= (uint64_t) * (*at)++ << 8 * i;
    }
    return value;
}

union binary32 {
    float value;
    uint32_t bits;
};

static void put_scene(uint8_t **at, const struct scene *scene)
{
    put(at, scene->width, 2);
    put(at, scene->height, 2);
    for (int i = 0; i < SCENE_CELLS; i++) {
        put(at, scene->cells[i], 2);
    }
    for (int i = 0; i < SCENE_TILES; i++) {
        put(at, (union binary32){scene->detail[i]}.bits, 4);
    }
}

static bool take_scene(const uint8_t **at, struct scene *scene)
{
    *scene = (struct scene){0};
    scene->width = (int)take(at, 2);
    scene->height = (int)take(at, 2);
    bool valid = MIN(scene->width, scene->height) >= FRAME_MIN_SIDE &&
                 MAX(scene->width, scene->height) <= FRAME_MAX_SIDE;
    for (int i = 0; i < SCENE_CELLS; i++) {
        scene->cells[i] = (uint16_t)take(at, 2);
    }
    for (int i = 0; i < SCENE_TILES; i++) {
        scene->detail[i] = (union binary32){.bits = (uint32_t)take(at, 4)}.value;
        valid &= isfinite(scene->detail[i]) != 0;
    }
    return valid;
}

void reference_encode(const struct reference *reference, uint8_t bytes[REFERENCE_BYTES])
{
    uint8_t *at = bytes + ENVELOPE_HEAD;
    put_scene(&at, &reference->anchor);
    put_scene(&at, &reference->recent);
    for (int i = 0; i < LANDMARK_COUNT; i++) {
        const struct landmark *landmark = &reference->landmarks.items[i];
        put(&at, landmark->present, 1);
        put(&at, landmark->x, 2);
        put(&at, landmark->y, 2);
        at = mempcpy(at, landmark->descriptor, DESCRIPTOR_LENGTH);
    }
    envelope_seal(&ENVELOPE, bytes, REFERENCE_BYTES - ENVELOPE_BYTES);
}

const char *reference_decode(struct reference *reference, const uint8_t *bytes, size_t size)
{
    const char *damage = envelope_check(&ENVELOPE, bytes, size);
    if (damage || size != REFERENCE_BYTES) {
        return damage ? damage : "it is damaged: its length is wrong";
    }
    const uint8_t *at = bytes + ENVELOPE_HEAD;
    if (!take_scene(&at, &reference->anchor) || !take_scene(&at, &reference->recent)) {
        return "it is damaged: it holds an impossible scene";
    }
    for (int i = 0; i < LANDMARK_COUNT; i++) {
        struct landmark *landmark = &reference->landmarks.items[i];
        landmark->present = take(&at, 1) != 0;
        landmark->x = (uint16_t)take(&at, 2);
        landmark->y = (uint16_t)take(&at, 2);
        memcpy(landmark->descriptor, at, DESCRIPTOR_LENGTH);
        at += DESCRIPTOR_LENGTH;
    }
    return NULL;
}
