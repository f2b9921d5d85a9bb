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

void comparer_start(struct comparer *comparer, const struct reference *reference)
{
    comparer->reference = reference;
    comparer->sharpness = scene_sharpness(&reference->anchor);
    view_make(&comparer->anchor, &reference->anchor);
    view_make(&comparer->recent, &reference->recent);
    comparer->lead = (struct match){0};
    comparer->searched = -INFINITY;
}

static struct match better_of(struct match simple, struct match other)
{
    return other.similarity > simple.similarity + BETTER ? other : simple;
}

static struct match match_near(const struct view *reference, const struct view *current,
                               struct pose start)
{
    struct match refined = {.pose = align_refine(reference, current, start)};
    refined.similarity = likeness_similarity(reference, current, refined.pose);
    if (refined.similarity >= LIKELY) {
        return refined;
    }
    // With little to hold on to, the refinement may have wandered.
    return better_of((struct match){start, likeness_similarity(reference, current, start), 0},
                     refined);
}

// Soft views have few independent cells and agree by chance more easily, so they score less.
static struct match match_soft(const struct comparer *comparer, int rung)
{
    const float similarity =
        likeness_similarity(&comparer->soft_reference, &comparer->soft_current, (struct pose){0});
    return (struct match){.similarity = 1 - 1.8F * (1 - similarity), .rung = rung};
}

static void soften_current(struct comparer *comparer)
{
    comparer->soft_current = comparer->current;
    view_soften(&comparer->soft_current, SOFT);
}

// Softens soft_reference from one rung to another; from 0, it starts afresh.
static void climb(struct comparer *comparer, int from, int to)
{
    if (from == 0) {
        comparer->soft_reference = comparer->recent;
    }
    int passes = 0;
    for (int rung = from + 1; rung <= to; rung++) {
        passes += ladder[rung];
    }
    view_soften(&comparer->soft_reference, passes);
}

// The best of the far poses and the heavy blurs. Leaves soft_reference on the match's rung.
static struct match search(struct comparer *comparer)
{
    soften_current(comparer);
    climb(comparer, 0, 1);
    struct match best = match_soft(comparer, 1);

    struct pose guesses[ALIGN_GUESSES];
    align_search(&comparer->soft_reference, &comparer->soft_current, guesses);
    struct match moved = {0};
    for (int i = 0; i < ALIGN_GUESSES; i++) {
        const struct pose pose =
            align_refine(&comparer->soft_reference, &comparer->soft_current, guesses[i]);
        moved = better_of(moved, match_near(&comparer->recent, &comparer->current, pose));
    }
    for (int rung = 2; rung < (int)COUNT_OF(ladder); rung++) {
        climb(comparer, rung - 1, rung);
        best = better_of(best, match_soft(comparer, rung));
    }
    best = better_of(moved, best);
    climb(comparer, 0, best.rung);
    return best;
}

static struct match follow_lead(struct comparer *comparer)
{
    if (comparer->lead.rung == 0) {
        return match_near(&comparer->recent, &comparer->current, comparer->lead.pose);
    }
    soften_current(comparer);
    return match_soft(comparer, comparer->lead.rung);
}

static bool is_in_place(const struct comparer *comparer, struct match match)
{
    return pose_reach(match.pose, comparer->anchor.aspect) < IN_PLACE;
}

// Passers-by account for a fair match in place. Out of place, it may be the wrong pose or a blur.
static bool is_convincing(const struct comparer *comparer, struct match match)
{
    return match.similarity >= (is_in_place(comparer, match) ? LIKELY : CERTAIN + BETTER);
}

static float remnant(const struct comparer *comparer)
{
    return fmaxf(likeness_remnant(&comparer->anchor, &comparer->current),
                 likeness_remnant(&comparer->recent, &comparer->current));
}

// Among so many far poses, one may match fairly well by chance. In a repeating scene one may also
// match by pushing a cover out of the picture, but then the rest is still just where it was.
static bool is_credible(const struct comparer *comparer, struct match match)
{
    if (is_in_place(comparer, match)) {
        return match.similarity >= FOUND;
    }
    return is_convincing(comparer, match) ||
           (match.similarity >= LIKELY - BETTER && remnant(comparer) < 0.1F);
}

static struct match look_further(struct comparer *comparer, struct match near, double time)
{
    if (comparer->lead.similarity >= FOUND) {
        comparer->lead = follow_lead(comparer);
    }
    const bool crowded = near.similarity >= FOUND && is_in_place(comparer, near);
    const double wait = comparer->stale && !crowded ? SEARCH_AFTER_JUMP : SEARCH_AGAIN;
    if (!is_convincing(comparer, comparer->lead) && has_lasted(comparer->searched, time, wait)) {
        comparer->lead = search(comparer);
        comparer->searched = time;
        comparer->stale = false;
    }
    if (!is_credible(comparer, comparer->lead)) {
        return near;
    }
    return is_in_place(comparer, near) ? better_of(near, comparer->lead)
                                       : better_of(comparer->lead, near);
}

// A cover is blank, out of focus or an even weave, or leaves part of the reference in sight.
// Another view is sharp, and has large light and dark parts.
static bool is_elsewhere(const struct comparer *comparer, const struct scene *scene)
{
    const float leniency = comparer->elsewhere ? 0.7F : 1; // stands by the last answer
    const int mean = (int)scene_mean(scene), apart = (int)(20 * leniency);
    return scene_share_above(scene, mean + apart) > 0.2F &&
           scene_share_above(scene, mean - apart) < 0.8F &&
           scene_sharpness(scene) > 1.7 * leniency &&
           likeness_texture(&comparer->current) > 0.25F * leniency &&
           remnant(comparer) < 0.015F / leniency;
}

static float focus_against(const struct comparer *comparer, const struct view *view,
                           const struct scene *before, const struct scene *scene)
{
    // Fine detail is measured in pixels.
    return scene_same_size(before, scene)
               ? likeness_focus(view, before->detail, &comparer->current, scene->detail)
               : NAN;
}

// Well short of any fault. What is followed can then never add up to one, however slowly it comes.
static bool is_anchored(const struct comparer *comparer, struct match anchor, float focus,
                        const struct scene *scene)
{
    return scene_same_size(&comparer->reference->anchor, scene) && anchor.similarity >= LIKELY &&
           pose_reach(anchor.pose, comparer->anchor.aspect) < 0.4F && !(focus < 0.8F);
}

struct comparison comparer_compare(struct comparer *comparer, const struct scene *scene,
                                   double time, bool jumped)
{
    view_make(&comparer->current, scene);
    comparer->stale |= jumped;

    const struct match anchor = match_near(&comparer->anchor, &comparer->current, (struct pose){0});
    struct match best = anchor;
    if (best.similarity < CERTAIN) {
        best = better_of(best, match_near(&comparer->recent, &comparer->current, (struct pose){0}));
    }
    if (!is_convincing(comparer, best)) {
        best = look_further(comparer, best, time);
    } else {
        comparer->lead = (struct match){0};
        comparer->stale = true;
    }

    const struct reference *reference = comparer->reference;
    const float focus = focus_against(comparer, &comparer->anchor, &reference->anchor, scene);
    comparer->elsewhere = best.similarity < FOUND && is_elsewhere(comparer, scene);
    struct comparison comparison = {
        .similarity = best.similarity,
        .shift = NAN,
        .focus = NAN,
        .elsewhere = comparer->elsewhere,
        .anchored = is_anchored(comparer, anchor, focus, scene),
    };
    if (best.rung > 1) {
        comparison.focus = 0;
    } else if (best.similarity >= FOUND) {
        comparison.shift = pose_reach(best.pose, comparer->anchor.aspect);
    }
    if (comparison.shift < 1) { // the tiles still hold the same things
        comparison.focus =
            best.similarity > anchor.similarity
                ? focus_against(comparer, &comparer->recent, &reference->recent, scene)
                : focus;
    }
    return comparison;
}
