#include "analyzer/health/reference.h"

#include "analyzer/health/mask.h"
#include "base/util.h"
#include "model/frame.h"

#include <math.h>
#include <string.h>

static const struct envelope VERSION_1 = {"camstatR", 1}, VERSION_2 = {"camstatR", 2};
static const char *const WRONG_LENGTH = "it is damaged: its length is wrong";
static const char *const IMPOSSIBLE = "it is damaged: it holds an impossible scene";

// Version 1 has two scenes of blocks: as learned, and one that followed the light.
enum {
    V1_SCENE_BYTES = 2 * 2 + 2 * BLOCK_COUNT + 4 * SCENE_TILES,
    V1_BYTES = ENVELOPE_BYTES + 2 * V1_SCENE_BYTES + REFERENCE_LANDMARK_BYTES,
};

static const float LARGEST_NUMBER = 1e9F;

// Derives all that the file does not hold.
static void complete(struct reference *reference)
{
    const struct scene *first = &reference->appearances[0].view.scene;
    mask_find(first, reference->blank);
    for (int i = 0; i < reference->count; i++) {
        struct appearance *appearance = &reference->appearances[i];
        bool hidden[SCENE_CELLS];
        mask_hide(first, reference->blank, &appearance->view.scene, hidden);
        view_make(&appearance->view, hidden);
        light_measure(&appearance->light, &appearance->view.scene, hidden);
    }
}

void reference_start(struct reference *reference, const struct scene *scene, bool stretched)
{
    struct appearance *first = &reference->appearances[0];
    first->view.scene = *scene;
    first->pose = (struct pose){0};
    first->focus = 1;
    reference->count = 1;
    reference->stretched = stretched;
    memset(&reference->landmarks, 0, sizeof reference->landmarks);
    complete(reference);
}

union binary32 {
    float value;
    uint32_t bits;
};

static void put(uint8_t **at, uint32_t value, int bytes)
{
    for (int i = 0; i < bytes; i++) {
        *(*at)++ = (uint8_t)(value >> 8 * i);
    }
}

static void put_floats(uint8_t **at, const float *values, int count)
{
    for (int i = 0; i < count; i++) {
        put(at, (union binary32){values[i]}.bits, 4);
    }
}

size_t reference_encode(const struct reference *reference, uint8_t bytes[REFERENCE_MAX_BYTES])
{
    uint8_t *at = bytes + ENVELOPE_HEAD;
    put(&at, reference->count, 1);
    put(&at, reference->stretched, 1);
    for (int n = 0; n < reference->count; n++) {
        const struct appearance *appearance = &reference->appearances[n];
        const struct scene *scene = &appearance->view.scene;
        put(&at, scene->width, 2);
        put(&at, scene->height, 2);
        for (int i = 0; i < SCENE_CELLS; i++) {
            put(&at, scene->cells[i], 2);
        }
        put_floats(&at, scene->detail, SCENE_TILES);
        const struct pose pose = appearance->pose;
        const float rest[] = {scene->noise, appearance->focus, pose.x,
                              pose.y,       pose.turn,         pose.zoom};
        put_floats(&at, rest, COUNT_OF(rest));
    }
    for (int i = 0; i < LANDMARK_COUNT; i++) {
        const struct landmark *landmark = &reference->landmarks.items[i];
        put(&at, landmark->present, 1);
        put(&at, landmark->x, 2);
        put(&at, landmark->y, 2);
        at = mempcpy(at, landmark->descriptor, DESCRIPTOR_LENGTH);
    }
    return envelope_seal(&VERSION_2, bytes, (size_t)(at - bytes) - ENVELOPE_HEAD);
}

struct reference_reader {
    const uint8_t *at;
    bool impossible;
};

static uint32_t take(struct reference_reader *reader, int bytes)
{
    uint32_t value = 0;
    for (int i = 0; i < bytes; i++) {
        value |= (uint32_t)*reader->at++ << 8 * i;
    }
    return value;
}

static float take_float(struct reference_reader *reader)
{
    const float value = (union binary32){.bits = take(reader, 4)}.value;
    reader->impossible |= !(fabsf(value) < LARGEST_NUMBER);
    return value;
}

static void take_scene(struct reference_reader *reader, struct scene *scene, int cells)
{
    *scene = (struct scene){0};
    scene->width = (int)take(reader, 2);
    scene->height = (int)take(reader, 2);
    reader->impossible |= MIN(scene->width, scene->height) < FRAME_MIN_SIDE ||
                          MAX(scene->width, scene->height) > FRAME_MAX_SIDE;
    for (int i = 0; i < cells; i++) {
        scene->cells[i] = (uint16_t)take(reader, 2);
    }
    for (int i = 0; i < SCENE_TILES; i++) {
        scene->detail[i] = take_float(reader);
    }
}

static void take_appearance(struct reference_reader *reader, struct appearance *appearance)
{
    take_scene(reader, &appearance->view.scene, SCENE_CELLS);
    appearance->view.scene.noise = take_float(reader);
    appearance->focus = take_float(reader);
    appearance->pose.x = take_float(reader);
    appearance->pose.y = take_float(reader);
    appearance->pose.turn = take_float(reader);
    appearance->pose.zoom = take_float(reader);
}

// Version 1 stored blocks. Each is expanded to four cells by following its local slope. That
// preserves the block's mean, on which the measure of focus depends.
static void take_version_1(struct reference_reader *reader, struct appearance *appearance)
{
    struct scene *scene = &appearance->view.scene;
    take_scene(reader, scene, BLOCK_COUNT);
    uint16_t blocks[BLOCK_COUNT];
    memcpy(blocks, scene->cells, sizeof blocks);
    for (int i = 0; i < SCENE_CELLS; i++) {
        const int column = i % SCENE_COLUMNS, row = i / SCENE_COLUMNS, x = column / 2, y = row / 2;
        const uint16_t *at = blocks + y * BLOCK_COLUMNS + x;
        const int across = x > 0 && x < BLOCK_COLUMNS - 1 ? at[1] - at[-1] : 0;
        const int down = y > 0 && y < BLOCK_ROWS - 1 ? at[BLOCK_COLUMNS] - at[-BLOCK_COLUMNS] : 0;
        const int level = *at + ((column % 2 ? across : -across) + (row % 2 ? down : -down)) / 8;
        scene->cells[i] = (uint16_t)CLAMP(level, 0, UINT16_MAX);
    }
    appearance->pose = (struct pose){0};
    appearance->focus = 1;
    reader->at += V1_SCENE_BYTES;
}

const char *reference_decode(struct reference *reference, const uint8_t *bytes, size_t size)
{
    reference->count = 0;
    const bool old = size == V1_BYTES && !envelope_check(&VERSION_1, bytes, size);
    const char *damage = old ? NULL : envelope_check(&VERSION_2, bytes, size);
    if (damage) {
        return damage;
    }
    struct reference_reader reader = {.at = bytes + ENVELOPE_HEAD};
    const int count = old ? 1 : (int)take(&reader, 1);
    const int absent = REFERENCE_APPEARANCES - count;
    reference->stretched = !old && take(&reader, 1) != 0;
    if (old) {
        take_version_1(&reader, &reference->appearances[0]);
    } else if (count == 0 || absent < 0 ||
               size + (size_t)absent * REFERENCE_APPEARANCE_BYTES != REFERENCE_MAX_BYTES) {
        return WRONG_LENGTH;
    }
    for (int i = 0; i < count && !old; i++) {
        take_appearance(&reader, &reference->appearances[i]);
    }
    if (reader.impossible) {
        return IMPOSSIBLE;
    }
    for (int i = 0; i < LANDMARK_COUNT; i++) {
        struct landmark *landmark = &reference->landmarks.items[i];
        landmark->present = take(&reader, 1) != 0;
        landmark->x = (uint16_t)take(&reader, 2);
        landmark->y = (uint16_t)take(&reader, 2);
        memcpy(landmark->descriptor, reader.at, DESCRIPTOR_LENGTH);
        reader.at += DESCRIPTOR_LENGTH;
    }
    reference->count = count;
    complete(reference);
    return NULL;
}
