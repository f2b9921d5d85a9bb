#include "analyzer/tracks/track.h"

#include "analyzer/tracks/tuning.h"

enum { MANY_MOVES = 100 };

// Seconds. They keep a velocity finite if two frames have the same time, and a search local.
static const float SHORTEST_GAP = 1e-3F;
static const float LONGEST_GAP = 0.25F;
// Pixels.
static const float LEAST_MOVE = 0.75F;

// --- Following its appearance

static void add_start(struct appearance_search *search, struct vector shift)
{
    if (search->start_count < (int)COUNT_OF(search->starts)) {
        search->starts[search->start_count++] = shift;
    }
}

// The step that takes it on as it last moved. That is counted from its last move, and not from the
// last frame, since a relay may have repeated a picture meanwhile.
static struct vector expected_step(const struct track *track, double time)
{
    const float since = (float)(time - track->moved);
    const struct vector back = vector_difference(track->moved_to, track->target.travel);
    if (since > LONGEST_REPEAT) {
        return back;
    }
    return vector_sum(back, vector_scaled(track->target.velocity, since));
}

// It may have gone on, or stayed, or be any component of its size within reach.
static struct appearance_search plan_search(const struct track *track, struct vector step,
                                            const struct track_frame *frame)
{
    const struct target *target = &track->target;
    struct appearance_search search = {
        .expected = vector_sum(track->shift, step),
        .side = MAX(box_side(target->box), 1),
    };
    add_start(&search, search.expected);
    add_start(&search, track->shift);

    const float speed = track->moves > 0 ? STRAY_SPEED : FIRST_SPEED;
    const float reach =
        speed * motion_longer_side(frame->motion) * MIN(frame->elapsed, LONGEST_GAP);
    const struct vector centre = box_centre(target->box);
    for (int c = 0; c < frame->components->count; c++) {
        const struct component_shape *shape = &frame->components->items[c];
        const struct vector offset = vector_difference(box_centre(shape->box), centre);
        if (shape->area < 2 * target->area && target->area < 2 * shape->area &&
            vector_distance(offset, step) < reach + search.side / 2) {
            add_start(&search, vector_sum(track->shift, offset));
        }
    }
    return search;
}

static void move(struct track *track, struct vector step)
{
    track->shift = vector_sum(track->shift, step);
    track->target.box = box_moved(track->target.box, step);
    track->target.travel = vector_sum(track->target.travel, step);
}

void track_follow(struct track *track, const struct track_frame *frame)
{
    const struct vector step = expected_step(track, frame->time);
    const struct appearance_search search = plan_search(track, step, frame);
    const struct found_appearance match =
        appearance_find(&track->appearance, &search, frame->motion);
    const bool was_going =
        track->seen - track->moved <= LONGEST_GAP || track->difference > FOUND_DIFFERENCE;
    track->before = track->target.box;
    track->predicted = box_moved(track->target.box, step);
    track->difference = match.difference;
    if (match.difference <= FOUND_DIFFERENCE) {
        move(track, vector_difference(match.shift, track->shift));
    } else if (was_going) {
        move(track, vector_scaled(track->target.velocity, frame->elapsed));
    }
}

static void update_velocity(struct track *track, double time)
{
    struct target *target = &track->target;
    const struct vector step = vector_difference(target->travel, track->moved_to);
    const float gap = MAX((float)(time - track->moved), SHORTEST_GAP);
    if (vector_length(step) < LEAST_MOVE) {
        if (gap > LONGEST_REPEAT) {
            target->velocity = (struct vector){0};
        }
        return;
    }
    track->moves = MIN(track->moves + 1, MANY_MOVES);
    target->velocity = vector_between(target->velocity, vector_scaled(step, 1 / gap),
                                      newest_weight(gap, VELOCITY_MEMORY, track->moves));
    track->moved_to = target->travel;
    track->moved = time;
}

static void take_appearance(struct track *track, int component, const struct track_frame *frame)
{
    appearance_take(&track->appearance, frame->components, component, track->target.box,
                    frame->motion);
    track->shift = (struct vector){0};
}

// --- Following its outline

// An edge of a mover's box goes only so fast towards what is seen, because that jumps when the
// mover touches something that has no track, or is half hidden.
static struct box resized(struct box box, struct box seen, float elapsed)
{
    const float growth = 1 + GROWTH_SPEED * elapsed * box_side(box);
    const struct vector loss = vector_scaled(box_size(box), SHRINKING_SPEED * elapsed);
    const struct box result = {
        CLAMP(seen.left, box.left - growth, box.left + loss.x),
        CLAMP(seen.top, box.top - growth, box.top + loss.y),
        CLAMP(seen.right, box.right - loss.x, box.right + growth),
        CLAMP(seen.bottom, box.bottom - loss.y, box.bottom + growth),
    };
    if (box_overlap(result, seen) == 0) {
        return seen;
    }
    return result;
}

static void take_outline(struct track *track, const struct track_sighting *sighting,
                         const struct track_frame *frame)
{
    struct target *target = &track->target;
    // At the border, things do change their size quickly.
    const bool keeps_size = track->trial.mover && !sighting->parted &&
                            !box_touches_border(sighting->box, frame->motion);
    float least_area = 0;
    if (keeps_size) {
        target->box = resized(target->box, sighting->box, frame->elapsed);
        least_area = target->area * (1 - 2 * SHRINKING_SPEED * frame->elapsed);
    } else {
        target->box = sighting->box;
    }
    // What it has left behind in the background is still part of its component.
    if (box_overlap(track->vacated, target->box) > 0) {
        const struct box own =
            box_moved(track->vacated, vector_difference(target->travel, track->vacated_at));
        if (box_overlap(own, target->box) > 0) {
            target->box = box_intersection(own, target->box);
        }
    }
    const float covered = box_overlap(target->box, sighting->box) / box_area(sighting->box);
    target->area = MAX(covered * sighting->area, least_area);
}

// --- Seeing

static void weigh(struct track *track, const struct track_sighting *sighting,
                  const struct track_frame *frame)
{
    struct component_shape whole = frame->components->items[sighting->main_component];
    whole.box = sighting->box;
    whole.area = sighting->area;
    const struct trial_frame trial_frame = {
        .time = frame->time,
        .elapsed = frame->elapsed,
        .picture_side = motion_longer_side(frame->motion),
        .least_area = frame->least_area,
        .clutter = clutter_doubt(frame->clutter, &track->target),
    };
    trial_weigh(&track->trial, &whole, &trial_frame);
    track->target.was_background = track->trial.old_outline > OLD_OUTLINE;
    trial_note_progress(&track->trial, &track->target, frame->time);
    trial_judge(&track->trial, &track->target, &trial_frame);
}

struct track track_start(const struct track_sighting *sighting, const struct track_frame *frame)
{
    struct track track = {
        .target = {.box = sighting->box, .area = sighting->area},
        .trial = trial_start(sighting->box, frame->time),
        .seen = frame->time,
        .moved = frame->time,
    };
    weigh(&track, sighting, frame);
    take_appearance(&track, sighting->main_component, frame);
    return track;
}

static bool is_half_hidden(const struct track *track, const struct track_sighting *sighting)
{
    return box_area(sighting->box) < RETAKE_SIGHT * box_area(track->target.box);
}

// Each new appearance adds its error of rounding to the travel, so one is kept while it will do.
static bool needs_new_appearance(const struct track *track, const struct track_sighting *sighting)
{
    if (sighting->parted) {
        return true;
    }
    if (is_half_hidden(track, sighting)) {
        return false;
    }
    return vector_length(track->shift) >= RETAKE_SHIFT || track->difference > RETAKE_DIFFERENCE;
}

// Takes back the step that its appearance gave, and goes as far as its outline has.
static void move_by_outline(struct track *track, const struct track_sighting *sighting,
                            const struct track_frame *frame)
{
    const struct vector taken =
        vector_difference(box_centre(track->target.box), box_centre(track->before));
    const struct vector step =
        box_rigid_shift(track->before, sighting->box, motion_size(frame->motion));
    move(track, vector_difference(step, taken));
}

// A mover may also have stopped dead.
static bool is_where_expected(const struct track *track, const struct track_sighting *sighting)
{
    return box_fit(track->predicted, sighting->box) >= STEADY_FIT ||
           (track->trial.mover && box_fit(track->before, sighting->box) >= STEADY_FIT);
}

void track_see(struct track *track, const struct track_sighting *sighting,
               const struct track_frame *frame)
{
    if (track->difference > TRUSTED_DIFFERENCE && !sighting->parted &&
        !is_half_hidden(track, sighting)) {
        move_by_outline(track, sighting, frame);
    }
    update_velocity(track, frame->time);
    trial_note_steadiness(&track->trial, is_where_expected(track, sighting), frame->time);
    take_outline(track, sighting, frame);
    track->seen = frame->time;
    weigh(track, sighting, frame);
    if (needs_new_appearance(track, sighting)) {
        take_appearance(track, sighting->main_component, frame);
    }
}

void track_share(struct track *track, const struct track_frame *frame)
{
    track->seen = frame->time;
    track->trial.settled = frame->time; // its own outline cannot be seen
    update_velocity(track, frame->time);
    trial_note_progress(&track->trial, &track->target, frame->time);
}

void track_succeed(struct track *track, const struct target *earlier, const struct line_map *lines)
{
    track->target.id = earlier->id;
    track->independence = MOST_INDEPENDENCE;
    crossing_take_over(&track->target, earlier, lines);
}
