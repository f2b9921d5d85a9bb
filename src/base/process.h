// Child processes that cannot outlive camstat, and this process's own memory.
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

// Runs a program from the PATH in a group of its own, with `streams` as its stdin (-1 for none),
// stdout and stderr. When `lifeline` closes, as at camstat's death, the kernel kills the group.
// Returns 0 after a failure, whose cause is in errno. Any thread may call it.
pid_t process_start(const char *program, char *const arguments[], const int streams[3],
                    int *lifeline);
// The same, with another environment than camstat's own.
pid_t process_start_in(char *const environment[], const char *program, char *const arguments[],
                       const int streams[3], int *lifeline);
// Waits at most `seconds` for the program to end, and returns how it did. si_pid is 0 if it is
// still running.
siginfo_t process_await(pid_t pid, double seconds);
// Kills the whole group, reaps the program, and closes the lifeline.
void process_kill(pid_t pid, int lifeline);

// Whether the process has been stopped and continued since the last call. Every thread must have
// SIGCONT blocked. That leaves the signal pending for this call to find, and does not prevent the
// process from continuing.
bool process_was_suspended(void);

// The bytes that this process may still take, by its own limit, its cgroup's and the machine's.
uint64_t process_spare_memory(void);
// Gives back the free heap, and the libraries' pages that can be read again from their files.
void process_trim_memory(void);
