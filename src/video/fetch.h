// Reads a job's file or address: once if it is video, and again and again if it is a snapshot.
#pragma once

#include "base/error.h"
#include "source/video/protocol.h"

bool fetch_all(const struct video_job *job, struct error *error);
