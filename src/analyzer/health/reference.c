#include "analyzer/health/reference.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/log.h"
#include "model/frame.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char MAGIC[8] = "camstatR";
enum { VERSION = 1, CHECKSUM_BYTES = 8, MAX_SET_ASIDE = 100 };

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
    uint8_t *at = mempcpy(bytes, MAGIC, sizeof MAGIC);
    put(&at, VERSION, 4);
    put_scene(&at, &reference->anchor);
    put_scene(&at, &reference->recent);
    for (int i = 0; i < LANDMARK_COUNT; i++) {
        const struct landmark *landmark = &reference->landmarks.items[i];
        put(&at, landmark->present, 1);
        put(&at, landmark->x, 2);
        put(&at, landmark->y, 2);
        at = mempcpy(at, landmark->descriptor, DESCRIPTOR_LENGTH);
    }
    put(&at, hash_bytes(HASH_START, bytes, REFERENCE_BYTES - CHECKSUM_BYTES), CHECKSUM_BYTES);
}

const char *reference_decode(struct reference *reference, const uint8_t *bytes, size_t size)
{
    if (size < sizeof MAGIC + 4 || memcmp(bytes, MAGIC, sizeof MAGIC) != 0) {
        return "it is damaged, or not a reference";
    }
    const uint8_t *at = bytes + sizeof MAGIC;
    if (take(&at, 4) != VERSION) {
        return "it is damaged, or from a later version of camstat";
    }
    if (size != REFERENCE_BYTES) {
        return "it is damaged: its length is wrong";
    }
    const uint8_t *checksum = bytes + size - CHECKSUM_BYTES;
    if (take(&checksum, CHECKSUM_BYTES) != hash_bytes(HASH_START, bytes, size - CHECKSUM_BYTES)) {
        return "it is damaged: its checksum is wrong";
    }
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

// The state folder is locked, so a name that is free stays free.
static void set_aside(struct reference_file *file, const char *problem)
{
    char aside[sizeof file->path + 32];
    for (int number = 1; number <= MAX_SET_ASIDE; number++) {
        snprintf(aside, sizeof aside, "%s.damaged-%d", file->path, number);
        if (access(aside, F_OK) != 0 && rename(file->path, aside) == 0) {
            log_warning("cannot use the health reference %s: %s; it is set aside as %s, and the "
                        "scene will be learned again",
                        file->path, problem, aside);
            return;
        }
    }
    log_warning("cannot use the health reference %s: %s; nor can it be set aside, so no reference "
                "will be kept until you remove it and restart camstat",
                file->path, problem);
    file->path[0] = '\0';
}

bool reference_load(struct reference_file *file, const char *folder, struct reference *reference)
{
    file->path[0] = '\0';
    if (!folder) {
        return false;
    }
    snprintf(file->path, sizeof file->path, "%s/reference", folder);
    uint8_t bytes[REFERENCE_BYTES];
    const ssize_t size = file_read(file->path, bytes, sizeof bytes);
    if (size < 0 && errno == ENOENT) {
        return false;
    }
    const char *problem = size >= 0        ? reference_decode(reference, bytes, (size_t)size)
                          : errno == EFBIG ? "it is damaged, or from a later version of camstat"
                                           : strerror(errno);
    if (problem) {
        set_aside(file, problem);
    }
    return !problem;
}

void reference_save(const struct reference_file *file, const struct reference *reference)
{
    if (!file->path[0]) {
        return;
    }
    uint8_t bytes[REFERENCE_BYTES];
    reference_encode(reference, bytes);
    if (!file_replace(file->path, bytes, sizeof bytes)) {
        log_warning("cannot save the health reference as %s: %m; it will be tried again, but a "
                    "restart before then loses it",
                    file->path);
    }
}

void reference_remove(const struct reference_file *file)
{
    if (file->path[0] && unlink(file->path) != 0 && errno != ENOENT) {
        log_warning("cannot remove the old health reference %s: %m", file->path);
    }
}
