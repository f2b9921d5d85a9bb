// A part of a frame, in pixels.
#pragma once

struct rectangle {
    int left, top, width, height;
};
