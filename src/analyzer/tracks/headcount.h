// How many are inside: those who have gone in over a line since its daily reset, less those who
// have come out, and never fewer than none.
//
// It is kept as one number that also holds the day. So it is written with the crossing that changes
// it, and a reset that passes while camstat is not running still takes effect. NAN is nobody.
#pragma once

// The number of the day that began at the last reset. It is 0 if the time is NAN or the hour -1.
int headcount_day(double unix_time, int reset_hour);
int headcount_read(double kept, int day);
// Returns what is to be kept after a change by 1 or -1.
double headcount_change(double kept, int day, int change);
