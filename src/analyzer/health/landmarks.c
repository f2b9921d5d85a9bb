#include "analyzer/health/landmarks.h"

#include "analyzer/health/tuning.h"
#include "base/util.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WHOLE = 1 << 16 }; // a side of the picture, in a landmark's units

const struct point_list *landmarks_source(const struct report *report)
{
    for (int i = 0; i < report->point_list_count; i++) {
        if (report->point_lists[i].keys & POINT_DESCRIPTOR) {
            return &report->point_lists[i];
        }
    }
    return NULL;
}

static int position(float pixel, int side)
{
    return CLAMP((int)((pixel + 0.5F) / (float)side * WHOLE), 0, WHOLE - 1);
}

static int part(int at, int parts)
{
    return CLAMP(at, 0, WHOLE - 1) * parts / WHOLE;
}

void landmarks_learn(struct landmarks *landmarks, const struct report *report)
{
    const struct point_list *list = landmarks_source(report);
    *landmarks = (struct landmarks){0};
    float sizes[LANDMARK_COUNT] = {0};
    struct point point;
    for (size_t cursor = 0; list->next(list->owner, &cursor, &point);) {
        const int x = position(point.x, report->width), y = position(point.y, report->height);
        const int index = part(y, LANDMARK_ROWS) * LANDMARK_COLUMNS + part(x, LANDMARK_COLUMNS);
        if (point.size > sizes[index]) {
            sizes[index] = point.size;
            struct landmark *landmark = &landmarks->items[index];
            *landmark = (struct landmark){.present = true, .x = (uint16_t)x, .y = (uint16_t)y};
            memcpy(landmark->descriptor, point.descriptor, DESCRIPTOR_LENGTH);
        }
    }
}

static bool is_at(const struct landmark *landmark, int x, int y, const uint8_t *descriptor)
{
    if (!landmark->present || abs(landmark->x - x) > LANDMARK_REACH ||
        abs(landmark->y - y) > LANDMARK_REACH) {
        return false;
    }
    int distance = 0;
    for (int i = 0; i < DESCRIPTOR_LENGTH; i++) {
        const int16_t difference = (int16_t)(landmark->descriptor[i] - descriptor[i]);
        distance += difference * difference;
    }
    return distance < LANDMARK_DISTANCE * LANDMARK_DISTANCE;
}

double landmarks_match(const struct landmarks *landmarks, const struct report *report)
{
    const struct point_list *list = landmarks_source(report);
    bool seen[LANDMARK_COUNT] = {0};
    struct point point;
    for (size_t cursor = 0; list->next(list->owner, &cursor, &point);) {
        const int x = position(point.x, report->width), y = position(point.y, report->height);
        for (int row = part(y - LANDMARK_REACH, LANDMARK_ROWS);
             row <= part(y + LANDMARK_REACH, LANDMARK_ROWS); row++) {
            for (int i = row * LANDMARK_COLUMNS + part(x - LANDMARK_REACH, LANDMARK_COLUMNS);
                 i <= row * LANDMARK_COLUMNS + part(x + LANDMARK_REACH, LANDMARK_COLUMNS); i++) {
                seen[i] = seen[i] || is_at(&landmarks->items[i], x, y, point.descriptor);
            }
        }
    }
    int present = 0, matched = 0;
    for (int i = 0; i < LANDMARK_COUNT; i++) {
        present += landmarks->items[i].present;
        matched += seen[i];
    }
    return present ? (double)matched / present : NAN;
}
