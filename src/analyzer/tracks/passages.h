// Crossings on their way to being counted. They wait here while a cover may be coming over the
// lens. They are also remembered for a while, so that one which both the movers and a detector see
// is counted once, by whichever sees it first.
#pragma once

#include "analyzer/tracks/crossing.h"

enum { MAX_PASSAGES = 512 };

struct passage {
    int line;
    enum direction direction;
    uint32_t track;
    // As shares of the picture: of its width and height, of its area, and of its width a second.
    struct box box;
    float size, speed;
    char kind[KIND_NAME_SIZE]; // "" if it is not known

    bool by_detector;
    uint32_t detected_track; // the detector's track that it is, or that covers it; or 0
    struct line_span span;
    double time;
    bool settled; // it has been counted, or found to be one that has
    bool paired;  // with one from the other source
};

struct passages {
    struct passage items[MAX_PASSAGES]; // the oldest first
    int count;
};

// Forgets those that are settled, and too old to be the same as a new one. Until the next call,
// each stays where it is.
void passages_begin_frame(struct passages *passages, double time);
// Follows a target across the lines, and lists its crossings. Each starts as a copy of `pattern`,
// which has the time and what the detector knows. Returns false if there was no room.
bool passages_follow(struct passages *passages, struct target *target, const struct line_map *map,
                     const struct passage *pattern);
// The next that is to be counted, or NULL. It is then settled. None is given that has waited for
// less than `least_wait` seconds.
struct passage *passages_next(struct passages *passages, double time, double least_wait);
// For a reload: keeps those whose lines have kept their names.
void passages_change_lines(struct passages *passages, const struct line_list *before,
                           const struct line_list *after);
