// Runs camstat-video, which reads video and network cameras with FFmpeg. As a process of its own it
// can crash or hang at no cost to camstat, and only those who use it need its libraries.
#pragma once

#include "source/stream/command.h"

// For the request's path or address. Returns its stdout, which the caller closes, or -1.
int decoder_start(struct running_command *command, const struct source_request *request,
                  struct error *error);
// For any job, which it reads from the descriptor `job`. Returns the same.
int video_program_start(struct running_command *command, int job, struct error *error);
// As command_finish().
bool video_program_finish(struct running_command *command, struct error *error);
