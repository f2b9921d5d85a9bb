#include "analyzer/health/evidence.h"

#include "analyzer/health/compare.h"
#include "analyzer/latch.h"

#include <math.h>

// Scores of a match.
static const float TRACE = 0.03F;  // below this, two pictures have nothing in common
static const float FOUND = 0.08F;  // its pose means something
static const float CLEAR = 0.15F;  // its pose is as good as any
static const float GOOD = 0.5F;    // no search would do better
static const float FAR_BETTER = 2; // times the score in place, for a pose that a search found

// Shares of the detail.
static const float MOST = 0.55F, MOST_HELD = 0.5F, REMNANT = 0.08F;
// Below this focus, what is lost was lost to blur.
static const float SOFT = 0.7F;
// The focus of `blurred` in a scene of any sharpness: see least_focus().
static const float CRISP_FOCUS = 0.3F, CRISP_FOCUS_HELD = 0.37F, SOFTNESS = 0.75F, SOFTEST = 1.9F;
// Grey levels.
static const float UNLIT = 40, WHITE = 235;
// Of the shorter side.
static const float MOVED_SHIFT = 0.018F, MOVED_SHIFT_HELD = 0.014F;

// In seconds.
static const double FOLLOW_EVERY = 3, SEARCH_SOON = 1, SEARCH_SELDOM = 15;

// An appearance, as found in the picture.
struct sighting {
    const struct appearance *of;
    struct match match;
};

// The matches in place.
struct survey {
    struct sighting stored[REFERENCE_APPEARANCES];
    struct sighting recent; // all zero if there is none
    int best;
};

void evidence_forget(struct evidence_memory *memory)
{
    memory->has_recent = memory->recent_placed = memory->steady = false;
    memory->followed = -INFINITY;
    memory->stored_lead = memory->recent_lead =
        (struct lead){.searched = -INFINITY, .wait = SEARCH_SOON};
}

static struct sighting sight(const struct appearance *of, const struct scene_view *view,
                             struct pose guess)
{
    return (struct sighting){of, align_near(&of->view, view, guess)};
}

static bool is_displaced(struct pose pose, const struct scene_view *view, bool was)
{
    const float shorter_side = fminf(SCENE_ROWS, SCENE_COLUMNS * view->aspect);
    return pose_reach(pose, view->aspect) > (was ? MOVED_SHIFT_HELD : MOVED_SHIFT) * shorter_side;
}

// Replaces a poor sighting by a far better one of any of some appearances, wherever that is.
static bool look_further(struct sighting *near, struct lead *lead, const struct appearance *list,
                         int count, const struct scene_view *view, double time)
{
    if (near->match.score >= GOOD) {
        lead->wait = SEARCH_SOON;
        return false;
    }
    struct sighting far = {0};
    if (lead->known) {
        far = sight(&list[lead->appearance], view, lead->pose);
    }
    if (far.match.score < GOOD && has_lasted(lead->searched, time, lead->wait)) {
        lead->searched = time;
        const struct appearance *next = &list[lead->searches++ % (unsigned)count];
        if (next == &list[count - 1]) {
            lead->wait = fmin(2 * lead->wait, SEARCH_SELDOM);
        }
        const struct match match = align_search(&next->view, view);
        far = match.score > far.match.score ? (struct sighting){next, match} : far;
    }
    lead->known = far.of && far.match.score >= FOUND && is_displaced(far.match.pose, view, true);
    if (!lead->known) {
        return false;
    }
    lead->appearance = (int)(far.of - list);
    lead->pose = far.match.pose;
    const float margin = is_displaced(near->match.pose, view, true) ? 1 : FAR_BETTER;
    const bool better = far.match.score > margin * near->match.score;
    *near = better ? far : *near;
    return better;
}

static struct pose pose_of(const struct sighting *sighting)
{
    return pose_compose(sighting->of->pose, sighting->match.pose);
}

// The oldest appearance that is clearly there has seen the least of any sag. Where none is, the
// recent picture still shows a knock.
static void place(struct health_evidence *evidence, struct evidence_memory *memory,
                  const struct reference *reference, const struct survey *survey,
                  const struct scene_view *view, double time)
{
    struct sighting stored = survey->stored[survey->best], recent = survey->recent;
    const bool far = look_further(&stored, &memory->stored_lead, reference->appearances,
                                  reference->count, view, time);
    for (int i = survey->best; i >= 0 && !far; i--) {
        stored = survey->stored[i].match.score >= CLEAR ? survey->stored[i] : stored;
    }
    // A noisy or busy picture never matches well, and only a fall is worth a search.
    memory->usual_score = fmaxf(memory->usual_score, recent.match.score);
    if (recent.of && FAR_BETTER * recent.match.score <= memory->usual_score) {
        look_further(&recent, &memory->recent_lead, recent.of, 1, view, time);
    }
    const bool was = evidence->moved;
    const bool knocked = recent.of &&
                         recent.match.score >= fmaxf(CLEAR, FAR_BETTER * stored.match.score) &&
                         is_displaced(recent.match.pose, view, was);
    evidence->moved = false;
    // Among so many far poses one may fit by chance, which must not undo a place that is known.
    const float least = far && !was && memory->recent_placed ? CLEAR : FOUND;
    if (stored.of && stored.match.score >= least && !(knocked && memory->recent_placed)) {
        evidence->placed = true;
        evidence->pose = pose_of(&stored);
        evidence->similarity = fmaxf(evidence->similarity, compare_similarity(&stored.match));
        evidence->moved = is_displaced(evidence->pose, view, was);
    } else if (recent.of && recent.match.score >= FOUND) {
        evidence->placed = memory->recent_placed;
        // Small steps are not added up, since creeping shadows would add up to a move.
        evidence->pose = knocked ? pose_of(&recent) : recent.of->pose;
        evidence->moved = knocked;
    }
}

// Sets the focus that `current` hands on. As with the pose, steps from one recent picture to the
// next are not added up.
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
    const bool follows = recent && scene_same_size(&recent->view.scene, &current->view.scene);
    current->focus = follows ? recent->focus : NAN;
    const float focus = follows ? compare_focus(&recent->view, &current->view) : NAN;
    if (isnan(current->focus)) { // with no link to the reference, only a fall means anything
        return focus < SOFT ? focus : NAN;
    }
    return current->focus * (focus > 1 ? 1 : focus);
}

// A crisp scene loses half its fine detail to a shake of half a pixel. A soft one has little to
// lose, even to a real blur.
static float least_focus(const struct reference *reference, bool was_blurred)
{
    const double sharpness = scene_sharpness(&reference->appearances[0].view.scene);
    return (was_blurred ? CRISP_FOCUS_HELD : CRISP_FOCUS) +
           SOFTNESS / fmaxf((float)sharpness, SOFTEST);
}

// Whether nothing that is remembered is there at all, although some of it was seen in such light.
static bool is_traceless(const struct survey *survey, int count, const struct light *light,
                         bool was)
{
    bool comparable = was;
    for (int i = 0; i <= count; i++) {
        const struct sighting *sighting = i < count ? &survey->stored[i] : &survey->recent;
        if (sighting->match.score > (was ? FOUND : TRACE)) {
            return false;
        }
        comparable |= sighting->of && light_is_like(&sighting->of->light, light);
    }
    return comparable;
}

// Black tape leaves the rest of the picture as it was. Nightfall does not.
static enum obstruction name_loss(const struct loss *loss)
{
    if (loss->level < UNLIT && loss->remnant < REMNANT) {
        return OBSTRUCTION_DARKNESS;
    }
    return loss->level > WHITE && loss->remnant < REMNANT ? OBSTRUCTION_GLARE : OBSTRUCTION_COVER;
}

// Light, shadows and traffic also replace a scene's outlines, but with others. So a loss is a
// cover only if what took its place is blank, or is an even texture that came at once.
static void find_obstruction(struct health_evidence *evidence, const struct survey *survey,
                             int count, const struct appearance *current, enum obstruction last)
{
    const float most = last == OBSTRUCTION_NONE ? MOST : MOST_HELD;
    const struct sighting *first = &survey->stored[0], *recent = &survey->recent;
    const struct loss slow = compare_loss(&first->of->view, &current->view, &first->match, most);
    struct loss sudden = {.kind = LOSS_SLIGHT};
    if (slow.kind != LOSS_SLIGHT && recent->of) {
        sudden = compare_loss(&recent->of->view, &current->view, &recent->match, most);
    }
    const struct loss *loss = sudden.kind == LOSS_SLIGHT ? &slow : &sudden;
    if (slow.kind == LOSS_SLIGHT || (slow.kind == LOSS_FAINT && sudden.kind != LOSS_BLURRED)) {
        return;
    }
    const bool traceless =
        is_traceless(survey, count, &current->light, last == OBSTRUCTION_OTHER_VIEW);
    if (loss->kind == LOSS_BLURRED && last == OBSTRUCTION_COVER) {
        loss = &slow; // the recent picture may be of the cover as it came
    }
    if (loss->kind == LOSS_BLURRED) {
        evidence->blurred |= isnan(evidence->focus);
        evidence->focus = isnan(evidence->focus) ? 0 : evidence->focus;
    } else if (loss->kind == LOSS_BLANK || loss->level > WHITE ||
               (loss->kind == LOSS_WEAVE && (traceless || loss == &sudden))) {
        evidence->obstruction = name_loss(loss);
    } else if (loss->kind != LOSS_FAINT && traceless) {
        evidence->obstruction = OBSTRUCTION_OTHER_VIEW;
    }
}

static void follow(struct evidence_memory *memory, const struct health_evidence *evidence,
                   struct appearance *current, float score, double time)
{
    current->pose = evidence->placed ? evidence->pose : (struct pose){0};
    // After a jump, the recent picture is kept until it has been searched for.
    const bool jumped = memory->steady && !evidence->steady;
    memory->steady = evidence->steady;
    if (jumped || !evidence_is_healthy(evidence)) {
        memory->followed = time;
    } else if (!memory->has_recent || has_lasted(memory->followed, time, FOLLOW_EVERY)) {
        memory->recent = *current;
        memory->has_recent = true;
        memory->usual_score = score;
        memory->recent_placed = evidence->placed;
        memory->recent_lead = (struct lead){.searched = time, .wait = SEARCH_SOON};
        memory->followed = time;
    }
}

struct health_evidence evidence_weigh(struct evidence_memory *memory,
                                      const struct reference *reference, struct appearance *current,
                                      const struct health_evidence *last, double time)
{
    const struct scene_view *view = &current->view;
    struct survey survey = {.stored = {sight(reference->appearances, view, (struct pose){0})}};
    for (int i = 1; i < reference->count; i++) {
        survey.stored[i] = sight(&reference->appearances[i], view, (struct pose){0});
        if (survey.stored[i].match.score > survey.stored[survey.best].match.score) {
            survey.best = i;
        }
    }
    if (memory->has_recent) {
        survey.recent = sight(&memory->recent, view, (struct pose){0});
    }
    struct health_evidence evidence = {
        .focus = NAN,
        .similarity = compare_similarity(&survey.stored[survey.best].match),
        .appearance = survey.best,
        .steady = survey.recent.match.score >= GOOD,
        .moved = last->moved,
    };
    place(&evidence, memory, reference, &survey, view, time);
    if (!evidence.moved) {
        evidence.focus = find_focus(reference, survey.recent.of, current);
        if (evidence.focus >
            last->focus / 2) { // short of a plunge, halfway, against noise and shake
            evidence.focus = (evidence.focus + last->focus) / 2;
        }
        evidence.blurred = evidence.focus < least_focus(reference, last->blurred);
    }
    if (!evidence.moved && !(evidence.focus < SOFT)) {
        find_obstruction(&evidence, &survey, reference->count, current, last->obstruction);
    }
    follow(memory, &evidence, current,
           fmaxf(survey.stored[survey.best].match.score, survey.recent.match.score), time);
    return evidence;
}
