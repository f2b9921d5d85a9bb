#include "analyzer/health/evidence.h"

#include "analyzer/health/compare.h"
#include "analyzer/latch.h"

#include <math.h>

// An appearance, and how well it matches the picture.
struct appearance_match {
    const struct appearance *of;
    struct match match;
};

// How well each remembered picture matches the current one, assuming little or no movement.
struct survey {
    struct appearance_match stored[REFERENCE_APPEARANCES];
    int count;
    int best;                       // the index of the best match in `stored`
    struct appearance_match recent; // all zero if there is none
};

void evidence_forget(struct evidence_memory *memory)
{
    memory->has_recent = false;
    memory->recent_placed = false;
    memory->followed = -INFINITY;
    memory->last_search = (struct last_search){.searched = -INFINITY, .wait = SEARCH_SOON};
}

static struct appearance_match match_near(const struct appearance *of,
                                          const struct scene_view *view, struct pose guess)
{
    return (struct appearance_match){of, align_near(&of->view, view, guess)};
}

static struct survey take_survey(const struct evidence_memory *memory,
                                 const struct reference *reference, const struct scene_view *view)
{
    const struct pose in_place = {0};
    struct survey survey = {
        .stored = {match_near(&reference->appearances[0], view, in_place)},
        .count = reference->count,
    };
    for (int i = 1; i < reference->count; i++) {
        survey.stored[i] = match_near(&reference->appearances[i], view, in_place);
        if (survey.stored[i].match.score > survey.stored[survey.best].match.score) {
            survey.best = i;
        }
    }
    if (memory->has_recent) {
        survey.recent = match_near(&memory->recent, view, in_place);
    }
    return survey;
}

static bool is_displaced(struct pose pose, const struct scene_view *view, bool was)
{
    const float shorter_side = fminf(SCENE_ROWS, SCENE_COLUMNS * view->aspect);
    const float limit = was ? MOVED_SHIFT_HELD : MOVED_SHIFT;
    return pose_reach(pose, view->aspect) > limit * shorter_side;
}

// Searches for the appearances in turn, and less often after each round.
static struct appearance_match search_next(struct last_search *last_search,
                                           const struct reference *reference,
                                           const struct scene_view *view, double time)
{
    const int index = (int)(last_search->searches++ % (unsigned)reference->count);
    last_search->searched = time;
    if (index == reference->count - 1) {
        last_search->wait = fmin(2 * last_search->wait, SEARCH_SELDOM);
    }
    const struct appearance *next = &reference->appearances[index];
    return (struct appearance_match){next, align_search(&next->view, view)};
}

// The best match with any appearance. If `near` is poor, the camera may have moved far, so this
// tries the pose that the last search found and, when one is due, a new search.
static struct appearance_match locate(struct last_search *last_search,
                                      const struct reference *reference,
                                      const struct appearance_match *near,
                                      const struct scene_view *view, double time)
{
    if (near->match.score >= GOOD_SCORE) {
        last_search->wait = SEARCH_SOON;
        return *near;
    }
    struct appearance_match far = {0};
    if (last_search->known) {
        far = match_near(&reference->appearances[last_search->appearance], view, last_search->pose);
    }
    if (far.match.score < GOOD_SCORE &&
        has_lasted(last_search->searched, time, last_search->wait)) {
        const struct appearance_match found = search_next(last_search, reference, view, time);
        if (found.match.score > far.match.score) {
            far = found;
        }
    }
    last_search->known =
        far.of && far.match.score >= FOUND_SCORE && is_displaced(far.match.pose, view, true);
    if (!last_search->known) {
        return *near;
    }
    last_search->appearance = (int)(far.of - reference->appearances);
    last_search->pose = far.match.pose;
    return far.match.score > near->match.score ? far : *near;
}

static struct pose pose_of(const struct appearance_match *found)
{
    return pose_compose(found->of->pose, found->match.pose);
}

// The pose is normally measured against the stored appearances. If none of them matches, as in new
// light, a sudden movement can still be seen against the recent picture.
static void find_pose(struct health_evidence *evidence, struct evidence_memory *memory,
                      const struct reference *reference, const struct survey *survey,
                      const struct scene_view *view, bool was_moved, double time)
{
    const struct appearance_match stored =
        locate(&memory->last_search, reference, &survey->stored[survey->best], view, time);
    const struct appearance_match *recent = &survey->recent;
    const bool knocked =
        recent->of && recent->match.score >= fmaxf(CLEAR_SCORE, FAR_BETTER * stored.match.score) &&
        is_displaced(recent->match.pose, view, was_moved);
    if (stored.of && stored.match.score >= FOUND_SCORE && !(knocked && memory->recent_placed)) {
        evidence->placed = true;
        evidence->pose = pose_of(&stored);
        evidence->similarity = fmaxf(evidence->similarity, compare_similarity(&stored.match));
        evidence->moved = is_displaced(evidence->pose, view, was_moved);
    } else if (recent->of && recent->match.score >= FOUND_SCORE) {
        evidence->placed = memory->recent_placed;
        // Small steps are not added up, since creeping shadows would add up to a move.
        evidence->pose = knocked ? pose_of(recent) : recent->of->pose;
        evidence->moved = knocked;
    }
}

// Returns the focus relative to the learned scene. Also sets `current->focus`, which later pictures
// are measured from if `current` becomes the recent picture. As with the pose, small changes from
// one recent picture to the next are not accumulated.
static float find_focus(const struct reference *reference, const struct appearance *recent,
                        struct appearance *current)
{
    for (int i = 0; i < reference->count; i++) {
        const struct appearance *stored = &reference->appearances[i];
        const float focus = compare_focus(&stored->view, &current->view);
        if (!isnan(focus)) {
            current->focus = stored->focus * fminf(focus, 1);
            return current->focus;
        }
    }
    if (!recent || !scene_same_size(&recent->view.scene, &current->view.scene)) {
        current->focus = NAN;
        return NAN;
    }
    current->focus = recent->focus;
    const float focus = compare_focus(&recent->view, &current->view);
    if (isnan(focus)) {
        return NAN;
    }
    // The recent picture's focus relative to the reference is unknown. A clear drop from it still
    // shows blur, but the lack of one does not show that the picture is sharp.
    if (isnan(recent->focus)) {
        return focus < SOFT_FOCUS ? focus : NAN;
    }
    return recent->focus * fminf(focus, 1);
}

// The focus below which the picture counts as blurred. It is lower for a sharp scene, which loses
// half its fine detail to a shake of half a pixel. A soft scene has little detail to lose, even to
// a real blur.
static float least_focus(const struct reference *reference, bool was_blurred)
{
    const double sharpness = scene_sharpness(&reference->appearances[0].view.scene);
    const float crisp = was_blurred ? CRISP_FOCUS_HELD : CRISP_FOCUS;
    return crisp + SOFTNESS / fmaxf((float)sharpness, SOFTEST_SHARPNESS);
}

// Whether the picture matches none of the remembered ones, although one of them was taken in
// similar light. `was` is the previous answer, for hysteresis.
static bool matches_nothing(const struct survey *survey, const struct light *light, bool was)
{
    const float trace = was ? FOUND_SCORE : TRACE_SCORE;
    if (survey->stored[survey->best].match.score > trace || survey->recent.match.score > trace) {
        return false;
    }
    for (int i = 0; i < survey->count; i++) {
        if (light_is_like(&survey->stored[i].of->light, light)) {
            return true;
        }
    }
    return was || (survey->recent.of && light_is_like(&survey->recent.of->light, light));
}

// Tells a cover from darkness and glare. Tape over part of the lens leaves the rest of the picture
// lit as before, whereas nightfall and glare change all of it.
static enum obstruction classify_obstruction(const struct loss *loss)
{
    if (loss->remnant >= REMNANT_SHARE) {
        return OBSTRUCTION_COVER;
    }
    if (loss->level < UNLIT_LEVEL) {
        return OBSTRUCTION_DARKNESS;
    }
    if (loss->level > GLARE_LEVEL) {
        return OBSTRUCTION_GLARE;
    }
    return OBSTRUCTION_COVER;
}

// Light, shadows and traffic also remove a scene's outlines, but they bring new ones. So a loss
// counts as a cover only if the lost tiles are blank, or show an even texture that either appeared
// suddenly or matches nothing that is remembered.
static void find_obstruction(struct health_evidence *evidence, const struct survey *survey,
                             const struct appearance *current, enum obstruction last)
{
    const float least = last == OBSTRUCTION_NONE ? LOST_SHARE : LOST_SHARE_HELD;
    const struct appearance_match *first = &survey->stored[0], *recent = &survey->recent;
    const struct loss slow = compare_loss(&first->of->view, &current->view, &first->match, least);
    if (slow.kind == LOSS_SLIGHT || slow.kind == LOSS_FAINT) {
        return;
    }
    struct loss sudden = {.kind = LOSS_SLIGHT};
    if (recent->of) {
        sudden = compare_loss(&recent->of->view, &current->view, &recent->match, least);
    }
    // The recent picture may have been taken while a cover was being put on. The cover then looks
    // like a blurred copy of it, which must not end the fault.
    const bool is_sudden =
        sudden.kind != LOSS_SLIGHT && !(sudden.kind == LOSS_BLURRED && last == OBSTRUCTION_COVER);
    const struct loss *loss = is_sudden ? &sudden : &slow;
    const bool unmatched = matches_nothing(survey, &current->light, last == OBSTRUCTION_OTHER_VIEW);
    if (loss->kind == LOSS_BLURRED) {
        if (isnan(evidence->focus)) {
            evidence->blurred = true;
            evidence->focus = 0;
        }
    } else if (loss->kind == LOSS_BLANK || loss->level > GLARE_LEVEL ||
               (loss->kind == LOSS_WEAVE && (unmatched || is_sudden))) {
        evidence->obstruction = classify_obstruction(loss);
    } else if (loss->kind != LOSS_FAINT && unmatched) {
        evidence->obstruction = OBSTRUCTION_OTHER_VIEW;
    }
}

// Updates the recent picture every FOLLOW_EVERY seconds, but not while there is a fault.
static void update_recent(struct evidence_memory *memory, const struct health_evidence *evidence,
                          struct appearance *current, double time)
{
    current->pose = evidence->placed ? evidence->pose : (struct pose){0};
    if (!evidence_is_healthy(evidence)) {
        memory->followed = time;
    } else if (!memory->has_recent || has_lasted(memory->followed, time, FOLLOW_EVERY)) {
        memory->recent = *current;
        memory->has_recent = true;
        memory->recent_placed = evidence->placed;
        memory->followed = time;
    }
}

struct health_evidence evidence_weigh(struct evidence_memory *memory,
                                      const struct reference *reference, struct appearance *current,
                                      const struct health_evidence *last, double time)
{
    const struct survey survey = take_survey(memory, reference, &current->view);
    struct health_evidence evidence = {
        .focus = NAN,
        .similarity = compare_similarity(&survey.stored[survey.best].match),
        .appearance = survey.best,
        .steady = survey.recent.match.score >= GOOD_SCORE,
    };
    find_pose(&evidence, memory, reference, &survey, &current->view, last->moved, time);
    if (!evidence.moved) {
        evidence.focus = find_focus(reference, survey.recent.of, current);
        // Noise and shake make the focus waver, so it is smoothed unless it plunges.
        if (evidence.focus > FOCUS_PLUNGE * last->focus) {
            evidence.focus = (evidence.focus + last->focus) / 2;
        }
        evidence.blurred = evidence.focus < least_focus(reference, last->blurred);
        if (isnan(evidence.focus) || evidence.focus >= SOFT_FOCUS) {
            find_obstruction(&evidence, &survey, current, last->obstruction);
        }
    }
    update_recent(memory, &evidence, current, time);
    return evidence;
}
