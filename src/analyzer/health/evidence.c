#include "analyzer/health/evidence.h"

#include "analyzer/health/compare.h"
#include "analyzer/latch.h"

#include <math.h>

// An appearance, and how well it matches the picture.
struct appearance_match {
    const struct appearance *of;
    struct match match;
};

// Each remembered picture, matched near its own place.
struct survey {
    struct appearance_match stored[REFERENCE_APPEARANCES];
    int count;
    int best;                       // of those
    struct appearance_match recent; // all zero if there is none
};

void evidence_forget(struct evidence_memory *memory)
{
    memory->has_recent = false;
    memory->recent_placed = false;
    memory->followed = -INFINITY;
    memory->lead = (struct lead){.searched = -INFINITY, .wait = SEARCH_SOON};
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
static struct appearance_match search_next(struct lead *lead, const struct reference *reference,
                                           const struct scene_view *view, double time)
{
    const int index = (int)(lead->searches++ % (unsigned)reference->count);
    lead->searched = time;
    if (index == reference->count - 1) {
        lead->wait = fmin(2 * lead->wait, SEARCH_SELDOM);
    }
    const struct appearance *next = &reference->appearances[index];
    return (struct appearance_match){next, align_search(&next->view, view)};
}

// The best match with any appearance. If none fits well near its place, it may be anywhere.
static struct appearance_match locate(struct lead *lead, const struct reference *reference,
                                      const struct appearance_match *near,
                                      const struct scene_view *view, double time)
{
    if (near->match.score >= GOOD_SCORE) {
        lead->wait = SEARCH_SOON;
        return *near;
    }
    struct appearance_match far = {0};
    if (lead->known) {
        far = match_near(&reference->appearances[lead->appearance], view, lead->pose);
    }
    if (far.match.score < GOOD_SCORE && has_lasted(lead->searched, time, lead->wait)) {
        const struct appearance_match found = search_next(lead, reference, view, time);
        if (found.match.score > far.match.score) {
            far = found;
        }
    }
    lead->known =
        far.of && far.match.score >= FOUND_SCORE && is_displaced(far.match.pose, view, true);
    if (!lead->known) {
        return *near;
    }
    lead->appearance = (int)(far.of - reference->appearances);
    lead->pose = far.match.pose;
    return far.match.score > near->match.score ? far : *near;
}

static struct pose pose_of(const struct appearance_match *found)
{
    return pose_compose(found->of->pose, found->match.pose);
}

// The pose comes from the stored appearances. Where none fits, the recent picture still shows a
// knock.
static void find_pose(struct health_evidence *evidence, struct evidence_memory *memory,
                      const struct reference *reference, const struct survey *survey,
                      const struct scene_view *view, bool was_moved, double time)
{
    const struct appearance_match stored =
        locate(&memory->lead, reference, &survey->stored[survey->best], view, time);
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

// Also sets the focus that `current` hands on. As with the pose, steps from one recent picture to
// the next are not added up.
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
    // With no link to the reference, only a fall means anything.
    if (isnan(recent->focus)) {
        return focus < SOFT_FOCUS ? focus : NAN;
    }
    return recent->focus * fminf(focus, 1);
}

// A crisp scene loses half its fine detail to a shake of half a pixel. A soft one has little to
// lose, even to a real blur.
static float least_focus(const struct reference *reference, bool was_blurred)
{
    const double sharpness = scene_sharpness(&reference->appearances[0].view.scene);
    const float crisp = was_blurred ? CRISP_FOCUS_HELD : CRISP_FOCUS;
    return crisp + SOFTNESS / fmaxf((float)sharpness, SOFTEST_SHARPNESS);
}

// Whether nothing that is remembered is there at all, although some of it was seen in such light.
static bool is_traceless(const struct survey *survey, const struct light *light, bool was)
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

// Black tape leaves the rest of the picture as it was. Nightfall and glare do not.
static enum obstruction name_loss(const struct loss *loss)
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

// Light, shadows and traffic also replace a scene's outlines, but with others. So a loss is a
// cover only if what took its place is blank, or is an even texture that came at once.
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
    // Under a cover, the recent picture may be of that cover as it came, which then looks blurred.
    const bool is_sudden =
        sudden.kind != LOSS_SLIGHT && !(sudden.kind == LOSS_BLURRED && last == OBSTRUCTION_COVER);
    const struct loss *loss = is_sudden ? &sudden : &slow;
    const bool traceless = is_traceless(survey, &current->light, last == OBSTRUCTION_OTHER_VIEW);
    if (loss->kind == LOSS_BLURRED) {
        if (isnan(evidence->focus)) {
            evidence->blurred = true;
            evidence->focus = 0;
        }
    } else if (loss->kind == LOSS_BLANK || loss->level > GLARE_LEVEL ||
               (loss->kind == LOSS_WEAVE && (traceless || is_sudden))) {
        evidence->obstruction = name_loss(loss);
    } else if (loss->kind != LOSS_FAINT && traceless) {
        evidence->obstruction = OBSTRUCTION_OTHER_VIEW;
    }
}

// Renews the recent picture, which is held while a fault lasts.
static void follow(struct evidence_memory *memory, const struct health_evidence *evidence,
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
    follow(memory, &evidence, current, time);
    return evidence;
}
