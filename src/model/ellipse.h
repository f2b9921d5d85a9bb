// A circle as the camera sees it, perhaps from one side. Points of the frame are in 0..1.
#pragma once

struct ellipse {
    double centre[2];
    // Where the circle's points (1, 0) and (0, 1) are from the centre. It is not turned.
    double right[2], down[2];
    double least_radius; // in pixels
};

// The ellipse round this centre that passes nearest to four points, which must differ from the
// centre. As far as they leave its shape open, it is a circle in a frame of this size.
struct ellipse ellipse_fit(const double centre[2], const double points[4][2], int width,
                           int height);
// These go between the frame, and coordinates in which the ellipse is a circle of radius 1.
void ellipse_to_frame(const struct ellipse *ellipse, const double on_circle[2], double point[2]);
void ellipse_from_frame(const struct ellipse *ellipse, const double point[2], double on_circle[2]);
