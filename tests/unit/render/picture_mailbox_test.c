#include "render/picture_mailbox.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { SIDE = 16 };

static const struct schema schema;
static const uint8_t pixels[SIDE * SIDE];
static const struct report report = {
    .values = (double[1]){0}, .width = SIDE, .height = SIDE, .plane = {pixels, SIDE}};

static void a_frame_is_taken_only_for_a_viewer_who_is_ready(void **state)
{
    (void)state;
    struct error error;
    struct picture_mailbox mailbox;
    picture_mailbox_init(&mailbox, SIDE, 0, INFINITY);
    assert_true(picture_mailbox_plan(&mailbox, &schema, SIDE, SIDE, &error));
    assert_false(picture_mailbox_wants_frame(&mailbox));
    assert_false(picture_mailbox_offer(&mailbox, &report));

    mailbox.wanted = true;
    pthread_mutex_lock(&mailbox.lock);
    assert_null(picture_mailbox_picture(&mailbox, OVERLAY_ALL));
    assert_false(picture_mailbox_offer(&mailbox, &report)); // would hang if it waited
    pthread_mutex_unlock(&mailbox.lock);

    assert_true(picture_mailbox_offer(&mailbox, &report));
    assert_false(mailbox.wanted);
    assert_non_null(picture_mailbox_picture(&mailbox, OVERLAY_ALL));

    assert_true(picture_mailbox_plan(&mailbox, &schema, 2 * SIDE, SIDE, &error));
    assert_null(picture_mailbox_picture(&mailbox, OVERLAY_ALL));
    picture_mailbox_free(&mailbox);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frame_is_taken_only_for_a_viewer_who_is_ready),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
