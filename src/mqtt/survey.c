#include "mqtt/survey.h"

#include "base/clock.h"
#include "mqtt/connection.h"

#include <string.h>

// Seconds. MQTT does not say when the last retained message has been sent, so the survey ends after
// this long without one.
static const double SILENCE = 0.5;
// On a slow link the silence is this many round trips longer.
static const double SILENT_ROUND_TRIPS = 2;
// Seconds, for the whole survey.
static const double TIME_LIMIT = 15;

static const char *const retained_topics[] = {
    "status", "camera", "info", "state/+", "class/+", "reading/+",
};

struct broker_survey {
    const char *prefix;
    struct connection *connection;
    json_t *cameras;
    double complete_at; // on the monotonic clock, unless more comes; INFINITY until connected
};

static void await_silence(struct broker_survey *survey)
{
    const double round_trip = connection_state(survey->connection)->round_trip;
    survey->complete_at = clock_monotonic() + SILENCE + SILENT_ROUND_TRIPS * round_trip;
}

static void on_connected(void *context)
{
    struct broker_survey *survey = context;
    for (size_t i = 0; i < COUNT_OF(retained_topics); i++) {
        char filter[TOPIC_SIZE];
        snprintf(filter, sizeof filter, "%s/+/%s", survey->prefix, retained_topics[i]);
        connection_subscribe(survey->connection, filter, false);
    }
    await_silence(survey);
}

// connection_visit_error() tells of the loss.
static void on_lost(void *context)
{
    (void)context;
}

static void on_heard(void *context, const char *topic, const char *payload, bool retained)
{
    struct broker_survey *survey = context;
    const size_t prefix_length = strlen(survey->prefix);
    if (!retained || strlen(topic) <= prefix_length) {
        return;
    }
    const char *name = topic + prefix_length + 1;
    const char *slash = strchr(name, '/');
    if (!slash) {
        return;
    }
    json_t *camera = json_object_getn(survey->cameras, name, slash - name);
    if (!camera) {
        json_object_setn_new(survey->cameras, name, slash - name, json_object());
        camera = json_object_getn(survey->cameras, name, slash - name);
    }
    json_object_set_new(camera, slash + 1, json_from_text(payload));
    await_silence(survey);
}

static bool listen_until_complete(struct broker_survey *survey,
                                  const struct mqtt_settings *settings, struct error *error)
{
    const double deadline = clock_monotonic() + TIME_LIMIT;
    while (clock_monotonic() < survey->complete_at) {
        if (clock_monotonic() >= deadline) {
            return error_set(error, EX_UNAVAILABLE,
                             "the broker at %s:%d has not answered in %g s; check mqtt.host, "
                             "mqtt.port and the network",
                             settings->host, settings->port, TIME_LIMIT);
        }
        connection_turn(survey->connection, -1, MIN(deadline, survey->complete_at));
        const struct error *failure = connection_visit_error(survey->connection);
        if (failure) {
            *error = *failure;
            return false;
        }
    }
    connection_hang_up(survey->connection);
    return true;
}

json_t *survey_cameras(const struct mqtt_settings *settings, struct error *error)
{
    struct login login;
    if (!login_read(&login, settings, "", error)) {
        return NULL;
    }
    login.visiting = true;
    // With the daemon's client id, the broker would disconnect the daemon.
    login.client_id[0] = '\0';
    // At a higher QoS, a broker queues only a limited number of messages, and drops the rest.
    login.qos = 0;

    struct telemetry telemetry = {0};
    struct broker_survey survey = {
        .prefix = settings->prefix,
        .connection = connection_open(&login, &telemetry, error),
        .complete_at = INFINITY,
    };
    explicit_bzero(&login, sizeof login);
    if (!survey.connection) {
        return NULL;
    }
    survey.cameras = json_object();
    connection_set_handlers(survey.connection, (struct connection_handlers){
                                                   .context = &survey,
                                                   .connected = on_connected,
                                                   .lost = on_lost,
                                                   .heard = on_heard,
                                               });
    const bool complete = listen_until_complete(&survey, settings, error);
    connection_close(survey.connection);
    if (!complete) {
        json_decref(survey.cameras);
        return NULL;
    }
    return survey.cameras;
}
