#include "base/log.h"
#include "source/v4l2/internal.h"

#include <ctype.h>
#include <string.h>

struct control {
    struct v4l2_queryctrl query;
    char name[OPTION_NAME_SIZE];
};

// "Exposure Time, Absolute" becomes exposure_time_absolute.
static void make_name(struct control *control)
{
    const uint8_t *title = control->query.name;
    size_t length = 0;
    for (size_t i = 0; i < sizeof control->query.name && title[i]; i++) {
        if (!isalnum(title[i])) {
            continue;
        }
        if (length > 0 && !isalnum(title[i - 1])) {
            control->name[length++] = '_';
        }
        control->name[length++] = (char)tolower(title[i]);
    }
    control->name[length] = '\0';
}

static bool is_settable(const struct v4l2_queryctrl *query)
{
    const bool whole_number =
        query->type == V4L2_CTRL_TYPE_INTEGER || query->type == V4L2_CTRL_TYPE_BOOLEAN ||
        query->type == V4L2_CTRL_TYPE_MENU || query->type == V4L2_CTRL_TYPE_INTEGER_MENU;
    return whole_number && !(query->flags & (V4L2_CTRL_FLAG_DISABLED | V4L2_CTRL_FLAG_READ_ONLY));
}

// Moves to the next control that can be set; a zeroed one is before the first.
static bool next_control(const struct capture_device *device, struct control *control)
{
    do {
        const uint32_t last = control->query.id;
        control->query = (struct v4l2_queryctrl){.id = last | V4L2_CTRL_FLAG_NEXT_CTRL};
        if (!capture_ioctl(device, VIDIOC_QUERYCTRL, &control->query) ||
            control->query.id == last) {
            return false;
        }
    } while (!is_settable(&control->query));
    make_name(control);
    return true;
}

// Newer kernels renamed these on USB cameras, and a configuration may use either name.
static const char *const synonyms[][2] = {
    {"auto_exposure", "exposure_auto"},
    {"exposure_time_absolute", "exposure_absolute"},
    {"exposure_dynamic_framerate", "exposure_auto_priority"},
    {"white_balance_automatic", "white_balance_temperature_auto"},
    {"focus_automatic_continuous", "focus_auto"},
};

static const char *present_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(synonyms); i++) {
        if (strcmp(name, synonyms[i][1]) == 0) {
            return synonyms[i][0];
        }
    }
    return name;
}

static bool find_control(const struct capture_device *device, const char *name,
                         struct control *control)
{
    *control = (struct control){0};
    while (next_control(device, control)) {
        if (strcmp(present_name(control->name), present_name(name)) == 0) {
            return true;
        }
    }
    return false;
}

static void set_some(const struct capture_device *device, const struct source_controls *wanted,
                     bool automatic)
{
    for (int i = 0; i < wanted->count; i++) {
        const struct source_control *item = &wanted->items[i];
        struct control control;
        if ((strstr(item->name, "auto") != NULL) == automatic &&
            find_control(device, item->name, &control)) {
            struct v4l2_control setting = {.id = control.query.id, .value = item->value};
            // Capture_controls_verify() reports a failure.
            capture_ioctl(device, VIDIOC_S_CTRL, &setting);
        }
    }
}

void capture_controls_set(const struct capture_device *device, const struct source_controls *wanted)
{
    set_some(device, wanted, true);
    set_some(device, wanted, false);
}

void capture_controls_verify(const struct capture_device *device,
                             const struct source_controls *wanted, const char *camera_name)
{
    for (int i = 0; i < wanted->count; i++) {
        const struct source_control *item = &wanted->items[i];
        struct control control;
        if (!find_control(device, item->name, &control)) {
            log_warning("%s has no control %s; `camstat probe` lists those that it has",
                        camera_name, item->name);
            continue;
        }
        const struct v4l2_queryctrl *query = &control.query;
        struct v4l2_control actual = {.id = query->id};
        if (query->flags & V4L2_CTRL_FLAG_INACTIVE) {
            log_warning("%s ignores %s while its automatic mode is on; turn that off in "
                        "source.controls",
                        camera_name, item->name);
        } else if (capture_ioctl(device, VIDIOC_G_CTRL, &actual) && actual.value != item->value) {
            log_warning("%s set %s to %d instead of %d; it takes %d to %d in steps of %d",
                        camera_name, item->name, actual.value, item->value, query->minimum,
                        query->maximum, query->step);
        }
    }
}

static void print_menu(const struct capture_device *device, const struct v4l2_queryctrl *query,
                       FILE *out)
{
    const char *separator = "";
    for (int i = query->minimum; i <= query->maximum; i++) {
        struct v4l2_querymenu item = {.id = query->id, .index = i};
        if (capture_ioctl(device, VIDIOC_QUERYMENU, &item)) {
            fprintf(out, "%s%d: %.32s", separator, i, (const char *)item.name);
            separator = ", ";
        }
    }
}

void capture_controls_print(const struct capture_device *device, FILE *out)
{
    for (struct control control = {0}; next_control(device, &control);) {
        struct v4l2_control actual = {.id = control.query.id};
        if (!capture_ioctl(device, VIDIOC_G_CTRL, &actual)) {
            actual.value = control.query.default_value;
        }
        fprintf(out, "    control  %s = %d  (", control.name, actual.value);
        if (control.query.type == V4L2_CTRL_TYPE_MENU) {
            print_menu(device, &control.query, out);
        } else {
            fprintf(out, "%d to %d", control.query.minimum, control.query.maximum);
        }
        fprintf(out, ")\n");
    }
}
