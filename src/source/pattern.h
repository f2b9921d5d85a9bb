// The built-in scene: bright discs that wander over a tiled floor, under sensor noise.
#pragma once

enum {
    PATTERN_DISCS = 12,
    PATTERN_FRAMES = 100, // when it is neither played in real time nor looped
    PATTERN_WIDTH = 640,
    PATTERN_HEIGHT = 480,
};
