#include "base/notice.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/secrets.h"
#include "base/text.h"

#include <pthread.h>
#include <stdarg.h>
#include <string.h>

struct notice {
    char text[NOTICE_TEXT_BYTES];
    double added; // monotonic seconds, since the wall clock may be set later
    unsigned count;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct notice notices[NOTICE_MAX_COUNT];
static int notice_count;

// Needs the lock. A notice that is new to the list has a count of 0.
static struct notice *find_or_append(const char text[NOTICE_TEXT_BYTES])
{
    for (int i = 0; i < notice_count; i++) {
        if (strcmp(notices[i].text, text) == 0) {
            return &notices[i];
        }
    }
    if (notice_count == NOTICE_MAX_COUNT) {
        notice_count--;
        memmove(notices, notices + 1, notice_count * sizeof notices[0]);
    }
    struct notice *notice = &notices[notice_count++];
    memcpy(notice->text, text, sizeof notice->text);
    notice->count = 0;
    return notice;
}

void notice_add(const char *format, ...)
{
    char text[NOTICE_TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    secrets_conceal(text, sizeof text);
    text_blank_controls(text);

    pthread_mutex_lock(&lock);
    struct notice *notice = find_or_append(text);
    const bool is_new = notice->count == 0;
    notice->added = clock_monotonic();
    notice->count++;
    pthread_mutex_unlock(&lock);

    if (is_new) {
        log_warning("%s", text);
    }
}

json_t *notice_list(void)
{
    const double unix_offset = clock_unix() - clock_monotonic();
    json_t *list = json_array();
    pthread_mutex_lock(&lock);
    for (int i = 0; i < notice_count; i++) {
        const struct notice *notice = &notices[i];
        json_array_append_new(list, json_pack("{so sI sI}", "text", json_from_text(notice->text),
                                              "time", (json_int_t)(notice->added + unix_offset),
                                              "count", (json_int_t)notice->count));
    }
    pthread_mutex_unlock(&lock);
    return list;
}
