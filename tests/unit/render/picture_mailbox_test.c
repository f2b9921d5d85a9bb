#include "render/picture_mailbox.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { SIDE = 16 };

static const struct schema schema;
static const uint8_t pixels[SIDE * SIDE];
static const struct report report = {.width = SIDE, .height = SIDE, .plane = {pixels, SIDE}};

static void a_frame_is_taken_only_for_a_viewer_who_is_ready(void **state)
{
    (void)state;
    struct error error;
    struct viewfinder viewfinder = VIEWFINDER_INITIALIZER;
    assert_true(viewfinder_plan(&viewfinder, &schema, SIDE, SIDE, &error));
    assert_false(viewfinder_wants_frame(&viewfinder));
    assert_false(viewfinder_offer(&viewfinder, &report));

    viewfinder.wanted = true;
    pthread_mutex_lock(&viewfinder.lock);
    assert_null(viewfinder_picture(&viewfinder, OVERLAY_ALL));
    assert_false(viewfinder_offer(&viewfinder, &report)); // would hang if it waited
    pthread_mutex_unlock(&viewfinder.lock);

    assert_true(viewfinder_offer(&viewfinder, &report));
    assert_false(viewfinder.wanted);
    assert_non_null(viewfinder_picture(&viewfinder, OVERLAY_ALL));

    assert_true(viewfinder_plan(&viewfinder, &schema, 2 * SIDE, SIDE, &error));
    assert_null(viewfinder_picture(&viewfinder, OVERLAY_ALL));
    viewfinder_free(&viewfinder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frame_is_taken_only_for_a_viewer_who_is_ready),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
