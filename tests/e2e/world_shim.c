// Preloaded to stand in for the resolver and the clock. The first letter of the file $WORLD says
// what is wrong: lookups (b)lock or (f)ail, or the clock is (e)arly for TLS or (u)nset.
// Any name means loopback.
#include <dlfcn.h>
#include <fcntl.h>
#include <netdb.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static char fault(void)
{
    const char *path = getenv("WORLD");
    const int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    char letter = 0;
    if (fd >= 0 && read(fd, &letter, 1) < 0) {
        letter = 0;
    }
    close(fd);
    return letter;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved
int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                struct addrinfo **result)
{
    (void)name;
    while (fault() == 'b') {
        usleep(100 * 1000);
    }
    __typeof__(&getaddrinfo) real = (__typeof__(&getaddrinfo))dlsym(RTLD_NEXT, "getaddrinfo");
    return fault() == 'f' ? EAI_AGAIN : real("127.0.0.1", service, hints, result);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): as above
time_t time(time_t *result)
{
    struct timespec now = {0};
    if (fault() != 'e') {
        clock_gettime(CLOCK_REALTIME, &now);
    }
    if (result) {
        *result = now.tv_sec;
    }
    return now.tv_sec;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): as above
int clock_gettime(clockid_t clock, struct timespec *now)
{
    if (clock == CLOCK_REALTIME && fault() == 'u') {
        clock = CLOCK_MONOTONIC;
    }
    // A sanitizer's allocator reads the clock under its lock, where dlsym() would deadlock.
    return (int)syscall(SYS_clock_gettime, clock, now);
}
