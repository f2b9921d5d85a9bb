#include "mqtt/mqtt.h"

#include <mosquitto.h>
#include <string.h>

#define DEFAULT_HOST "localhost"
enum { DEFAULT_PORT = 1883, TLS_PORT = 8883 };

bool mqtt_names_no_broker(const struct mqtt_settings *settings)
{
    return strcmp(settings->host, DEFAULT_HOST) == 0 && settings->port == DEFAULT_PORT;
}

static bool check_tls(const void *group, struct option_problem *problem)
{
    const struct mqtt_tls_settings *tls = group;
    if (!tls->enabled && (tls->ca_file[0] || tls->cert_file[0] || tls->key_file[0])) {
        const char *key = "key_file";
        if (tls->ca_file[0]) {
            key = "ca_file";
        } else if (tls->cert_file[0]) {
            key = "cert_file";
        }
        return option_refuse(problem, key,
                             "needs enabled = true, or else all would be sent in clear; to do "
                             "without TLS, remove its files");
    }
    if (tls->cert_file[0] && !tls->key_file[0]) {
        return option_refuse(problem, "cert_file", "needs key_file, the certificate's private key");
    }
    if (tls->key_file[0] && !tls->cert_file[0]) {
        return option_refuse(problem, "key_file", "needs cert_file, the key's certificate");
    }
    return true;
}

static const struct option_spec tls_rows[] = {
    {OPTION(struct mqtt_tls_settings, enabled, BOOL),
     .help = "Encrypt, and verify the broker's certificate and host name."},
    {OPTION(struct mqtt_tls_settings, ca_file, PATH),
     .help = "The certificate authorities to trust, instead of the system's."},
    {OPTION(struct mqtt_tls_settings, cert_file, PATH),
     .help = "A client certificate for this camera."},
    {OPTION(struct mqtt_tls_settings, key_file, PATH),
     .help = "The client certificate's private key, unencrypted."},
};

static const struct option_table tls_options = {OPTION_TABLE(tls_rows), .check = check_tls};

static bool check_text(const char *key, const char *text, struct option_problem *problem)
{
    if (mosquitto_validate_utf8(text, (int)strlen(text)) != MOSQ_ERR_SUCCESS) {
        return option_refuse(problem, key, "must be UTF-8 text with no control characters");
    }
    return true;
}

static bool check_prefix(const char *key, const char *prefix, struct option_problem *problem)
{
    const size_t length = strlen(prefix);
    if (length == 0 || prefix[0] == '$' || prefix[length - 1] == '/' || strpbrk(prefix, "+#")) {
        return option_refuse(problem, key,
                             "must be one or more topic levels, such as \"plant/cameras\", with no "
                             "+ or #, no $ at the start and no / at the end");
    }
    return check_text(key, prefix, problem);
}

// The value is not quoted back, since a URL may hold a password.
static bool check_host(const char *host, struct option_problem *problem)
{
    const char *colon = strchr(host, ':');
    const bool has_port = colon && colon == strrchr(host, ':'); // an IPv6 address has more
    if (!host[0] || has_port || strpbrk(host, "/@[] \t")) {
        return option_refuse(problem, "host",
                             "must be a bare host name or address; the rest of a URL goes in port, "
                             "tls, username and password_file");
    }
    return true;
}

static bool check(const void *group, struct option_problem *problem)
{
    const struct mqtt_settings *mqtt = group;
    if (mqtt->password_file[0] && !mqtt->username[0]) {
        return option_refuse(problem, "password_file", "needs a username");
    }
    if (mqtt->password_file[0] && mqtt->port == TLS_PORT && !mqtt->tls.enabled) {
        return option_refuse(problem, "port",
                             "is the port for TLS, and the password would go to it in clear; set "
                             "tls.enabled = true");
    }
    if (mqtt->snapshot_interval > 0 && !mqtt->snapshots) {
        return option_refuse(problem, "snapshot_interval", "needs snapshots = true");
    }
    return check_host(mqtt->host, problem) && check_prefix("prefix", mqtt->prefix, problem) &&
           check_prefix("discovery_prefix", mqtt->discovery_prefix, problem) &&
           check_text("client_id", mqtt->client_id, problem) &&
           check_text("username", mqtt->username, problem);
}

static const struct option_spec pattern = {.type = OPTION_TEXT, .size = SCHEMA_PATH_SIZE};

static const struct option_spec rows[] = {
    {OPTION(struct mqtt_settings, enabled, BOOL), .initial = true, .help = "Whether to publish."},
    {OPTION(struct mqtt_settings, host, TEXT), .text = DEFAULT_HOST,
     .help = "The broker's name or address."},
    {OPTION(struct mqtt_settings, port, INT), .initial = DEFAULT_PORT, .min = 1, .max = 65535,
     .help = "The broker's port; usually 8883 with TLS."},
    {OPTION(struct mqtt_settings, prefix, TEXT), .text = "camstat",
     .help = "Topics are under `<prefix>/<name>/`."},
    {OPTION(struct mqtt_settings, interval, REAL), .initial = 1, .min = 0.01, .max = 86400,
     .help = "Seconds between summaries. It also applies to `run --print`."},
    {OPTION(struct mqtt_settings, values, LIST), OPTION_ITEMS(struct schema_patterns, &pattern),
     .initial = -1,
     .help = "The measurements to include in summaries and Home Assistant's sensors, where * "
             "matches any part of a path. If not set, all are included."},
    {OPTION(struct mqtt_settings, qos, INT), .initial = 1, .min = 0, .max = 2,
     .help = "The quality of service; 0 can lose messages on a dying link."},
    {OPTION(struct mqtt_settings, keepalive, INT), .initial = 10, .min = 5, .max = 3600,
     .help = "Seconds of silence after which a link counts as dead."},
    {OPTION(struct mqtt_settings, client_id, TEXT),
     .help = "The client id, for a broker that demands a certain one; random if not set."},
    {OPTION(struct mqtt_settings, username, TEXT), .help = "The user name for the broker."},
    {OPTION(struct mqtt_settings, password_file, PATH),
     .help = "A file whose one line is the password."},
    {OPTION(struct mqtt_settings, tls, GROUP), .table = &tls_options, .help = "Encryption."},
    {OPTION(struct mqtt_settings, outbox_mib, REAL), .initial = -1, .min = 0.01, .max = 65536,
     .choices = (const char *const[]){"auto", NULL},
     .help = "MiB of room for undelivered summaries and events; \"auto\" holds a day."},
    {OPTION(struct mqtt_settings, frames, BOOL), .help = "Publish each frame's report too."},
    {OPTION(struct mqtt_settings, commands, BOOL),
     .help = "Obey cmd/pause, cmd/relearn, cmd/reset and cmd/snapshot."},
    {OPTION(struct mqtt_settings, snapshots, BOOL),
     .help = "Publish a picture just before each alarm, and on command."},
    {OPTION(struct mqtt_settings, snapshot_interval, REAL), .min = 0, .max = 86400,
     .help = "Also publish a snapshot at this interval, in seconds; 0 for never."},
    {OPTION(struct mqtt_settings, home_assistant, BOOL), .initial = true,
     .help = "Announce the camera to Home Assistant."},
    {OPTION(struct mqtt_settings, home_assistant_interval, REAL), .initial = 30, .min = 0.1,
     .max = 86400, .help = "Seconds between values for Home Assistant's sensors."},
    {OPTION(struct mqtt_settings, discovery_prefix, TEXT), .text = "homeassistant",
     .help = "Home Assistant's discovery prefix."},
};

const struct option_table mqtt_options = {OPTION_TABLE(rows), .check = check};
