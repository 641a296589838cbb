/* Gives a program a disk that stalls and a clock that is set, as files that a test keeps say.
 *   SHIM_STALL=PATH   while it exists, fsync and fdatasync wait, and leave PATH.waiting
 *   SHIM_CLOCK=PATH   it holds the seconds to add to the time of day
 *   SHIM_SLOW_EXIT=1  _exit first lets the other threads run, as on a busy host */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define LOOK_US 10000
#define SLOW_EXIT_US 300000

static int (*real_clock_gettime)(clockid_t, struct timespec *);

__attribute__((constructor)) static void find_real_clock(void)
{
    *(void **)&real_clock_gettime = dlsym(RTLD_NEXT, "clock_gettime");
}

static void stall(void)
{
    const char *path = getenv("SHIM_STALL");
    if (!path || access(path, F_OK) != 0)
        return;
    char sign[4096];
    snprintf(sign, sizeof sign, "%s.waiting", path);
    FILE *file = fopen(sign, "w");
    if (file)
        fclose(file);
    while (access(path, F_OK) == 0)
        usleep(LOOK_US);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int fsync(int fd)
{
    stall();
    return (int)syscall(SYS_fsync, fd);
}

int fdatasync(int fd)
{
    stall();
    return (int)syscall(SYS_fdatasync, fd);
}

void _exit(int status)
{
    if (getenv("SHIM_SLOW_EXIT"))
        usleep(SLOW_EXIT_US);
    _Exit(status);
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    const int result = real_clock_gettime ? real_clock_gettime(clock, now)
                                          : (int)syscall(SYS_clock_gettime, clock, now);
    const char *path = clock == CLOCK_REALTIME ? getenv("SHIM_CLOCK") : NULL;
    FILE *file = path ? fopen(path, "r") : NULL;
    char text[32];
    if (file && fgets(text, sizeof text, file))
        now->tv_sec += strtol(text, NULL, 10);
    if (file)
        fclose(file);
    return result;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
