#include "analyzer/health/compare.h"

#include "analyzer/health/align.h"
#include "analyzer/health/similarity.h"
#include "analyzer/latch.h"
#include "base/util.h"

#include <math.h>

// Similarities.
static const float CERTAIN = 0.8F; // no other explanation is worth trying
static const float LIKELY = 0.6F;  // none is worth a search, if the picture is in place
static const float FOUND = 0.4F;   // the pose means something
static const float BETTER = 0.05F; // by how much a less simple explanation must win

// A pose within this many cells is in place.
static const float IN_PLACE = 0.6F;

// Seconds from one search to the next.
static const double SEARCH_AFTER_JUMP = 1, SEARCH_AGAIN = 3;

// Both views are softened this much against noise; then the reference alone, rung by rung, to look
// as it would through a lens far out of focus. In passes of smoothing.
enum { SOFT = 3 };
static const int ladder[] = {0, SOFT, 3, 5, 10, 20};

void compare_start(struct compare_state *compare_state, const struct reference *reference)
{
    compare_state->reference = reference;
    compare_state->sharpness = scene_sharpness(&reference->anchor);
    gradients_make(&compare_state->anchor, &reference->anchor);
    gradients_make(&compare_state->recent, &reference->recent);
    compare_state->lead = (struct match){0};
    compare_state->searched = -INFINITY;
}

static struct match better_of(struct match simple, struct match other)
{
    return other.similarity > simple.similarity + BETTER ? other : simple;
}

static struct match match_near(const struct gradients *reference, const struct gradients *current,
                               struct pose start)
{
    struct match refined = {.pose = align_refine(reference, current, start)};
    refined.similarity = similarity_of(reference, current, refined.pose);
    if (refined.similarity >= LIKELY) {
        return refined;
    }
    // With little to hold on to, the refinement may have wandered.
    return better_of((struct match){start, similarity_of(reference, current, start), 0}, refined);
}

// Soft views have few independent cells and agree by chance more easily, so they score less.
static struct match match_soft(const struct compare_state *compare_state, int rung)
{
    const float similarity = similarity_of(&compare_state->soft_reference,
                                           &compare_state->soft_current, (struct pose){0});
    return (struct match){.similarity = 1 - 1.8F * (1 - similarity), .rung = rung};
}

static void soften_current(struct compare_state *compare_state)
{
    compare_state->soft_current = compare_state->current;
    gradients_soften(&compare_state->soft_current, SOFT);
}

// Softens soft_reference from one rung to another; from 0, it starts afresh.
static void climb(struct compare_state *compare_state, int from, int to)
{
    if (from == 0) {
        compare_state->soft_reference = compare_state->recent;
    }
    int passes = 0;
    for (int rung = from + 1; rung <= to; rung++) {
        passes += ladder[rung];
    }
    gradients_soften(&compare_state->soft_reference, passes);
}

// The best of the far poses and the heavy blurs. Leaves soft_reference on the match's rung.
static struct match search(struct compare_state *compare_state)
{
    soften_current(compare_state);
    climb(compare_state, 0, 1);
    struct match best = match_soft(compare_state, 1);

    struct pose guesses[ALIGN_GUESSES];
    align_search(&compare_state->soft_reference, &compare_state->soft_current, guesses);
    struct match moved = {0};
    for (int i = 0; i < ALIGN_GUESSES; i++) {
        const struct pose pose =
            align_refine(&compare_state->soft_reference, &compare_state->soft_current, guesses[i]);
        moved = better_of(moved, match_near(&compare_state->recent, &compare_state->current, pose));
    }
    for (int rung = 2; rung < (int)COUNT_OF(ladder); rung++) {
        climb(compare_state, rung - 1, rung);
        best = better_of(best, match_soft(compare_state, rung));
    }
    best = better_of(moved, best);
    climb(compare_state, 0, best.rung);
    return best;
}

static struct match follow_lead(struct compare_state *compare_state)
{
    if (compare_state->lead.rung == 0) {
        return match_near(&compare_state->recent, &compare_state->current,
                          compare_state->lead.pose);
    }
    soften_current(compare_state);
    return match_soft(compare_state, compare_state->lead.rung);
}

static bool is_in_place(const struct compare_state *compare_state, struct match match)
{
    return pose_reach(match.pose, compare_state->anchor.aspect) < IN_PLACE;
}

// Passers-by account for a fair match in place. Out of place, it may be the wrong pose or a blur.
static bool is_convincing(const struct compare_state *compare_state, struct match match)
{
    return match.similarity >= (is_in_place(compare_state, match) ? LIKELY : CERTAIN + BETTER);
}

static float remnant(const struct compare_state *compare_state)
{
    return fmaxf(similarity_remnant(&compare_state->anchor, &compare_state->current),
                 similarity_remnant(&compare_state->recent, &compare_state->current));
}

// Among so many far poses, one may match fairly well by chance. In a repeating scene one may also
// match by pushing a cover out of the picture, but then the rest is still just where it was.
static bool is_credible(const struct compare_state *compare_state, struct match match)
{
    if (is_in_place(compare_state, match)) {
        return match.similarity >= FOUND;
    }
    return is_convincing(compare_state, match) ||
           (match.similarity >= LIKELY - BETTER && remnant(compare_state) < 0.1F);
}

static struct match look_further(struct compare_state *compare_state, struct match near,
                                 double time)
{
    if (compare_state->lead.similarity >= FOUND) {
        compare_state->lead = follow_lead(compare_state);
    }
    const bool crowded = near.similarity >= FOUND && is_in_place(compare_state, near);
    const double wait = compare_state->stale && !crowded ? SEARCH_AFTER_JUMP : SEARCH_AGAIN;
    if (!is_convincing(compare_state, compare_state->lead) &&
        has_lasted(compare_state->searched, time, wait)) {
        compare_state->lead = search(compare_state);
        compare_state->searched = time;
        compare_state->stale = false;
    }
    if (!is_credible(compare_state, compare_state->lead)) {
        return near;
    }
    return is_in_place(compare_state, near) ? better_of(near, compare_state->lead)
                                            : better_of(compare_state->lead, near);
}

// A cover is blank, out of focus or an even weave, or leaves part of the reference in sight.
// Another view is sharp, and has large light and dark parts.
static bool is_elsewhere(const struct compare_state *compare_state, const struct scene *scene)
{
    const float leniency = compare_state->elsewhere ? 0.7F : 1; // stands by the last answer
    const int mean = (int)scene_mean(scene), apart = (int)(20 * leniency);
    return scene_share_above(scene, mean + apart) > 0.2F &&
           scene_share_above(scene, mean - apart) < 0.8F &&
           scene_sharpness(scene) > 1.7 * leniency &&
           similarity_texture(&compare_state->current) > 0.25F * leniency &&
           remnant(compare_state) < 0.015F / leniency;
}

static float focus_against(const struct compare_state *compare_state, const struct gradients *view,
                           const struct scene *before, const struct scene *scene)
{
    // Fine detail is measured in pixels.
    return scene_same_size(before, scene)
               ? similarity_focus(view, before->detail, &compare_state->current, scene->detail)
               : NAN;
}

// Well short of any fault. What is followed can then never add up to one, however slowly it comes.
static bool is_anchored(const struct compare_state *compare_state, struct match anchor, float focus,
                        const struct scene *scene)
{
    return scene_same_size(&compare_state->reference->anchor, scene) &&
           anchor.similarity >= LIKELY &&
           pose_reach(anchor.pose, compare_state->anchor.aspect) < 0.4F && !(focus < 0.8F);
}

struct comparison compare_scene(struct compare_state *compare_state, const struct scene *scene,
                                double time, bool jumped)
{
    gradients_make(&compare_state->current, scene);
    compare_state->stale |= jumped;

    const struct match anchor =
        match_near(&compare_state->anchor, &compare_state->current, (struct pose){0});
    struct match best = anchor;
    if (best.similarity < CERTAIN) {
        best = better_of(
            best, match_near(&compare_state->recent, &compare_state->current, (struct pose){0}));
    }
    if (!is_convincing(compare_state, best)) {
        best = look_further(compare_state, best, time);
    } else {
        compare_state->lead = (struct match){0};
        compare_state->stale = true;
    }

    const struct reference *reference = compare_state->reference;
    const float focus =
        focus_against(compare_state, &compare_state->anchor, &reference->anchor, scene);
    compare_state->elsewhere = best.similarity < FOUND && is_elsewhere(compare_state, scene);
    struct comparison comparison = {
        .similarity = best.similarity,
        .shift = NAN,
        .focus = NAN,
        .elsewhere = compare_state->elsewhere,
        .anchored = is_anchored(compare_state, anchor, focus, scene),
    };
    if (best.rung > 1) {
        comparison.focus = 0;
    } else if (best.similarity >= FOUND) {
        comparison.shift = pose_reach(best.pose, compare_state->anchor.aspect);
    }
    if (comparison.shift < 1) { // the tiles still hold the same things
        comparison.focus =
            best.similarity > anchor.similarity
                ? focus_against(compare_state, &compare_state->recent, &reference->recent, scene)
                : focus;
    }
    return comparison;
}
