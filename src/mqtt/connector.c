#include "mqtt/connector.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/password.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct dialer {
    struct mqtt_settings settings;
    char will_topic[OPTION_PATH_SIZE];
    char password[PASSWORD_SIZE];

    pthread_t thread;
    sem_t asked;
    int done_fd;
    atomic_bool done, closing;
    atomic_int owners; // the caller and the thread; the last to leave frees it
    bool dialing;      // the caller's

    // The thread's during an attempt, and the caller's otherwise.
    int protocol;
    struct call call;
};

// Random, so that boards with cloned cards do not evict each other; the same for the life of the
// process, so that a new connection replaces a dead one; and 23 characters, which any broker takes.
static char process_id[24];

// getrandom() would wait for entropy on a board that has just booted.
uint64_t mqtt_noise(void)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): getauxval() returns addresses as integers
    const void *seed = (const void *)getauxval(AT_RANDOM);
    const double now = clock_monotonic();
    return hash_bytes(hash_bytes(HASH_START, &now, sizeof now), seed, 16);
}

// An attempt may still be inside OpenSSL when the process exits, so OpenSSL must not free its
// tables then. It is libmosquitto's dependency, and not ours, so the call is looked up.
static void keep_openssl_at_exit(void)
{
    enum { OPENSSL_INIT_NO_ATEXIT = 0x80000 };
    int (*init)(uint64_t, const void *) = dlsym(RTLD_DEFAULT, "OPENSSL_init_crypto");
    if (init) {
        init(OPENSSL_INIT_NO_ATEXIT, NULL);
    }
}

static void start_library(void)
{
    keep_openssl_at_exit();
    snprintf(process_id, sizeof process_id, "camstat%016" PRIx64, mqtt_noise());
    mosquitto_lib_init();
}

void mqtt_note_log(char trouble[MQTT_TROUBLE_SIZE], int level, const char *message)
{
    if (level == MOSQ_LOG_ERR && !trouble[0]) {
        snprintf(trouble, MQTT_TROUBLE_SIZE, "%s", message);
    }
}

void mqtt_note_result(char trouble[MQTT_TROUBLE_SIZE], int result)
{
    mqtt_note_log(trouble, MOSQ_LOG_ERR,
                  result == MOSQ_ERR_EAI ? "its name was not found" : mosquitto_strerror(result));
}

static void on_log(struct mosquitto *client, void *trouble, int level, const char *message)
{
    (void)client;
    mqtt_note_log(trouble, level, message);
}

// Without this, OpenSSL would ask for an encrypted key's passphrase on the terminal.
static int refuse_passphrase(char *buffer, int size, int writing, void *context)
{
    (void)buffer, (void)size, (void)writing, (void)context;
    return 0;
}

static const char *or_null(const char *text)
{
    return text[0] ? text : NULL;
}

static int set_tls(struct mosquitto *client, const struct mqtt_tls_settings *tls)
{
    // libmosquitto wants a folder even when it is told to use the system's authorities.
    const char *folder = tls->ca_file[0] ? NULL : "/etc/ssl/certs";
    mosquitto_int_option(client, MOSQ_OPT_TLS_USE_OS_CERTS, folder != NULL);
    return mosquitto_tls_set(client, or_null(tls->ca_file), folder, or_null(tls->cert_file),
                             or_null(tls->key_file), refuse_passphrase);
}

static int connect_client(struct dialer *dialer, struct mosquitto *client)
{
    const struct mqtt_settings *settings = &dialer->settings;
    mosquitto_log_callback_set(client, on_log);
    // Now packets are only queued, and nothing is sent until the caller runs the loop.
    mosquitto_threaded_set(client, true);
    mosquitto_int_option(client, MOSQ_OPT_PROTOCOL_VERSION, dialer->protocol);
    mosquitto_int_option(client, MOSQ_OPT_TCP_NODELAY, true);

    int result = mosquitto_will_set(client, dialer->will_topic, strlen("offline"), "offline",
                                    settings->qos, true);
    if (result == MOSQ_ERR_SUCCESS && settings->username[0]) {
        result = mosquitto_username_pw_set(client, settings->username, or_null(dialer->password));
    }
    if (result == MOSQ_ERR_SUCCESS && settings->tls.enabled &&
        set_tls(client, &settings->tls) != MOSQ_ERR_SUCCESS) {
        mqtt_note_log(dialer->call.trouble, MOSQ_LOG_ERR, "a file in mqtt.tls cannot be read");
        result = MOSQ_ERR_TLS;
    }
    if (result == MOSQ_ERR_SUCCESS) {
        result = mosquitto_connect(client, settings->host, settings->port, settings->keepalive);
    }
    return result;
}

// A fresh client each time, so that nothing is queued or remembered from a dead connection.
static void dial(struct dialer *dialer)
{
    const char *id = dialer->settings.client_id[0] ? dialer->settings.client_id : process_id;
    struct call *call = &dialer->call;
    call->client = mosquitto_new(id, true, call->trouble);
    call->result = call->client ? connect_client(dialer, call->client) : MOSQ_ERR_NOMEM;
    if (call->result != MOSQ_ERR_SUCCESS) {
        mqtt_note_result(call->trouble, call->result);
        mosquitto_destroy(call->client);
        call->client = NULL;
    }
}

static void destroy(struct dialer *dialer)
{
    mosquitto_destroy(dialer->call.client);
    close(dialer->done_fd);
    sem_destroy(&dialer->asked);
    explicit_bzero(dialer->password, sizeof dialer->password);
    free(dialer);
}

static void leave(struct dialer *dialer)
{
    if (--dialer->owners == 0) {
        destroy(dialer);
    }
}

static void *serve(void *argument)
{
    struct dialer *dialer = argument;
    pthread_setname_np(pthread_self(), "mqtt-dial");
    while (TEMP_FAILURE_RETRY(sem_wait(&dialer->asked)) == 0 && !dialer->closing) {
        dial(dialer);
        dialer->done = true;
        eventfd_write(dialer->done_fd, 1);
    }
    leave(dialer);
    return NULL;
}

static bool start_thread(struct dialer *dialer, struct error *error)
{
    const char *password_file = dialer->settings.password_file;
    if (password_file[0] && !password_read(password_file, dialer->password, error)) {
        return false;
    }
    dialer->done_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    const int cause =
        dialer->done_fd < 0 ? errno : pthread_create(&dialer->thread, NULL, serve, dialer);
    if (cause != 0) {
        return error_set(error, EX_OSERR, "cannot start the MQTT dialer: %s", strerror(cause));
    }
    return true;
}

struct dialer *dialer_open(const struct mqtt_settings *settings, const char *will_topic,
                           struct error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_library);

    struct dialer *dialer = calloc(1, sizeof *dialer);
    if (!dialer) {
        error_set(error, EX_OSERR, "out of memory for the MQTT client");
        return NULL;
    }
    dialer->settings = *settings;
    snprintf(dialer->will_topic, sizeof dialer->will_topic, "%s", will_topic);
    dialer->owners = 2;
    sem_init(&dialer->asked, 0, 0);
    dialer->done_fd = -1;
    if (!start_thread(dialer, error)) {
        destroy(dialer);
        return NULL;
    }
    return dialer;
}

void dialer_close(struct dialer *dialer)
{
    if (!dialer) {
        return;
    }
    const bool busy = dialer->dialing && !dialer->done;
    dialer->closing = true;
    sem_post(&dialer->asked);
    if (busy) {
        pthread_detach(dialer->thread);
    } else {
        pthread_join(dialer->thread, NULL);
    }
    leave(dialer);
}

void dialer_start(struct dialer *dialer, int protocol)
{
    dialer->protocol = protocol;
    dialer->dialing = true;
    dialer->done = false;
    sem_post(&dialer->asked);
}

int dialer_fd(const struct dialer *dialer)
{
    return dialer->done_fd;
}

bool dialer_finish(struct dialer *dialer, struct call *call)
{
    eventfd_t count;
    if (eventfd_read(dialer->done_fd, &count) != 0 || !dialer->done) {
        return false;
    }
    dialer->dialing = false;
    *call = dialer->call;
    dialer->call = (struct call){0};
    return true;
}
