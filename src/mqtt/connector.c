#include "mqtt/connector.h"

#include "base/random.h"
#include "base/thread.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct connector {
    struct login login;

    pthread_t thread;
    sem_t asked;
    int done_fd;
    atomic_bool done, closing;
    atomic_int owners; // the caller and the thread; the last to leave frees it
    bool connecting;   // used only by the caller

    // Owned by the thread during an attempt, and by the caller otherwise.
    int protocol;
    bool retain_will;
    struct attempt attempt;
};

// The default client id. It is random, so that boards with cloned SD cards do not disconnect each
// other. It stays the same for the life of the process, so that a new connection replaces a dead
// one. It has 23 characters, which every broker must accept.
static char process_id[24];

// An attempt may still be inside OpenSSL when the process exits, so OpenSSL must not free its
// tables at exit. Only libmosquitto links OpenSSL, so the function is looked up at run time.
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
    snprintf(process_id, sizeof process_id, "camstat%016" PRIx64, random_number());
    mosquitto_lib_init();
}

void mqtt_note_log(char failure[MQTT_FAILURE_SIZE], int level, const char *message)
{
    if (level == MOSQ_LOG_ERR && !failure[0]) {
        snprintf(failure, MQTT_FAILURE_SIZE, "%s", message);
    }
}

void mqtt_note_result(char failure[MQTT_FAILURE_SIZE], int result)
{
    if (result == MOSQ_ERR_EAI) {
        mqtt_note_log(failure, MOSQ_LOG_ERR, "its name was not found");
    } else {
        mqtt_note_log(failure, MOSQ_LOG_ERR, mosquitto_strerror(result));
    }
}

static void on_log(struct mosquitto *client, void *failure, int level, const char *message)
{
    (void)client;
    mqtt_note_log(failure, level, message);
}

// Without this, OpenSSL would ask for an encrypted key's passphrase on the terminal.
static int refuse_passphrase(char *buffer, int size, int writing, void *context)
{
    (void)buffer;
    (void)size;
    (void)writing;
    (void)context;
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

static int connect_client(struct connector *connector, struct mosquitto *client)
{
    const struct login *login = &connector->login;
    mosquitto_log_callback_set(client, on_log);
    // Now packets are only queued, and nothing is sent until the caller runs the loop.
    mosquitto_threaded_set(client, true);
    mosquitto_int_option(client, MOSQ_OPT_PROTOCOL_VERSION, connector->protocol);
    mosquitto_int_option(client, MOSQ_OPT_TCP_NODELAY, true);

    int result = MOSQ_ERR_SUCCESS;
    if (!login->visiting) {
        result = mosquitto_will_set(client, login->will_topic, strlen("offline"), "offline",
                                    login->qos, connector->retain_will);
    }
    if (result == MOSQ_ERR_SUCCESS && login->username[0]) {
        result = mosquitto_username_pw_set(client, login->username, or_null(login->password));
    }
    if (result == MOSQ_ERR_SUCCESS && login->tls.enabled &&
        set_tls(client, &login->tls) != MOSQ_ERR_SUCCESS) {
        mqtt_note_log(connector->attempt.failure, MOSQ_LOG_ERR,
                      "a file in mqtt.tls cannot be read");
        result = MOSQ_ERR_TLS;
    }
    if (result == MOSQ_ERR_SUCCESS) {
        result = mosquitto_connect(client, login->host, login->port, login->keepalive);
    }
    return result;
}

// A fresh client each time, so that nothing is queued or remembered from a dead connection.
static void attempt_connection(struct connector *connector)
{
    const char *id = connector->login.client_id[0] ? connector->login.client_id : process_id;
    struct attempt *attempt = &connector->attempt;
    attempt->client = mosquitto_new(id, true, attempt->failure);
    if (attempt->client) {
        attempt->result = connect_client(connector, attempt->client);
    } else {
        attempt->result = MOSQ_ERR_NOMEM;
    }
    if (attempt->result != MOSQ_ERR_SUCCESS) {
        mqtt_note_result(attempt->failure, attempt->result);
        mosquitto_destroy(attempt->client);
        attempt->client = NULL;
    }
}

static void destroy(struct connector *connector)
{
    mosquitto_destroy(connector->attempt.client);
    close(connector->done_fd);
    sem_destroy(&connector->asked);
    explicit_bzero(&connector->login, sizeof connector->login);
    free(connector);
}

static void leave(struct connector *connector)
{
    if (--connector->owners == 0) {
        destroy(connector);
    }
}

static void *serve(void *argument)
{
    struct connector *connector = argument;
    while (TEMP_FAILURE_RETRY(sem_wait(&connector->asked)) == 0 && !connector->closing) {
        attempt_connection(connector);
        connector->done = true;
        eventfd_write(connector->done_fd, 1);
    }
    leave(connector);
    return NULL;
}

bool login_read(struct login *login, const struct mqtt_settings *settings, const char *will_topic,
                struct error *error)
{
    // Every byte is set, so that two logins can be compared whole.
    memset(login, 0, sizeof *login);
    memcpy(login->host, settings->host, sizeof login->host);
    memcpy(login->client_id, settings->client_id, sizeof login->client_id);
    memcpy(login->username, settings->username, sizeof login->username);
    snprintf(login->will_topic, sizeof login->will_topic, "%s", will_topic);
    login->port = settings->port;
    login->qos = settings->qos;
    login->keepalive = settings->keepalive;
    login->tls = settings->tls;
    if (settings->password_file[0] &&
        !password_read(settings->password_file, login->password, error)) {
        return error_prefix(error, "mqtt.password_file");
    }
    return true;
}

struct connector *connector_open(const struct login *login, struct error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_library);
    struct connector *connector = malloc(sizeof *connector);
    if (!connector) {
        error_no_memory(error);
        return NULL;
    }
    *connector = (struct connector){.login = *login, .done_fd = thread_event(error), .owners = 2};
    sem_init(&connector->asked, 0, 0);
    if (connector->done_fd < 0 ||
        !thread_start(&connector->thread, "mqtt-connect", serve, connector, error)) {
        destroy(connector);
        return NULL;
    }
    return connector;
}

void connector_close(struct connector *connector)
{
    if (!connector) {
        return;
    }
    const bool busy = connector->connecting && !connector->done;
    connector->closing = true;
    sem_post(&connector->asked);
    if (busy) {
        pthread_detach(connector->thread);
    } else {
        pthread_join(connector->thread, NULL);
    }
    leave(connector);
}

void connector_start(struct connector *connector, int protocol, bool retain_will)
{
    connector->retain_will = retain_will;
    connector->protocol = protocol;
    connector->connecting = true;
    connector->done = false;
    sem_post(&connector->asked);
}

int connector_fd(const struct connector *connector)
{
    return connector->done_fd;
}

bool connector_finish(struct connector *connector, struct attempt *attempt)
{
    eventfd_t count;
    if (eventfd_read(connector->done_fd, &count) != 0 || !connector->done) {
        return false;
    }
    connector->connecting = false;
    *attempt = connector->attempt;
    connector->attempt = (struct attempt){0};
    return true;
}
