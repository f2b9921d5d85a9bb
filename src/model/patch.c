#include "model/patch.h"

static bool is_allowed_side(int side)
{
    return side >= 1 && side <= PATCH_MAX_SIDE;
}

void patch_list_add(struct patch_list *list, struct patch_spec spec)
{
    if (list->count == MAX_PATCHES || !is_allowed_side(spec.width) ||
        !is_allowed_side(spec.height)) {
        list->refused = true;
        return;
    }
    list->items[list->count++] = spec;
}
