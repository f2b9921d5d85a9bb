#include "analyzer/readings/chances.h"

#include <math.h>
#include <string.h>

void softmax(float *scores, int count)
{
    float highest = -INFINITY;
    for (int i = 0; i < count; i++) {
        highest = fmaxf(highest, scores[i]);
    }
    float sum = 0;
    for (int i = 0; i < count; i++) {
        scores[i] = expf(scores[i] - highest);
        sum += scores[i];
    }
    for (int i = 0; i < count; i++) {
        scores[i] /= sum;
    }
}

struct chances chances_from_scores(const float scores[PLACES + 1])
{
    float all[PLACES + 1];
    memcpy(all, scores, sizeof all);
    softmax(all, PLACES + 1);
    struct chances chances = {.nothing = all[PLACES]};
    memcpy(chances.places, all, sizeof chances.places);
    return chances;
}

double chances_sure_place(const struct chances *chances)
{
    int likeliest = 0;
    for (int place = 1; place < PLACES; place++) {
        if (chances->places[place] > chances->places[likeliest]) {
            likeliest = place;
        }
    }
    double near = 0;
    double moment = 0;
    for (int step = -NEAR_PLACES; step <= NEAR_PLACES; step++) {
        const double chance = chances->places[wrap_place(likeliest + step)];
        near += chance;
        moment += chance * step;
    }
    if (near < SURE_CHANCE) {
        return NAN;
    }
    return fmod(likeliest + moment / near + PLACES, PLACES);
}
