#include "analyzer/readings/display.h"

#include <math.h>

static int likeliest_sign(const float chances[SIGN_COUNT])
{
    int likeliest = 0;
    for (int sign = 1; sign < SIGN_COUNT; sign++) {
        if (chances[sign] > chances[likeliest]) {
            likeliest = sign;
        }
    }
    return likeliest;
}

// Blanks and one minus may come before the digits. Anything else gives NAN.
static double parse_signs(const int *signs, int count)
{
    int first_digit = 0;
    int minuses = 0;
    while (first_digit < count &&
           (signs[first_digit] == SIGN_BLANK || signs[first_digit] == SIGN_MINUS)) {
        if (signs[first_digit] == SIGN_MINUS) {
            minuses++;
        }
        first_digit++;
    }
    if (first_digit == count || minuses > 1) {
        return NAN;
    }
    int64_t number = 0;
    for (int i = first_digit; i < count; i++) {
        if (signs[i] >= SIGN_BLANK) {
            return NAN;
        }
        number = 10 * number + signs[i];
    }
    return (double)(minuses > 0 ? -number : number);
}

// Blanks look alike, so they are doubted for the same reason, and only the least clear one counts.
static float chance_of_signs(const struct row *row, const int *signs, int count)
{
    float of_blanks = 1;
    float of_others = 1;
    for (int i = 0; i < count; i++) {
        if (signs[i] == SIGN_BLANK) {
            of_blanks = fminf(of_blanks, row->signs[i][SIGN_BLANK]);
        } else {
            of_others *= row->signs[i][signs[i]];
        }
    }
    return of_blanks * of_others;
}

double display_number(const struct row *row, const char **doubt)
{
    const int count = row->settings->digits;
    int signs[MAX_DIGITS];
    int blanks = 0;
    for (int i = 0; i < count; i++) {
        signs[i] = likeliest_sign(row->signs[i]);
        if (signs[i] == SIGN_BLANK) {
            blanks++;
        }
    }
    const double number = parse_signs(signs, count);
    if (blanks == count) {
        *doubt = "the display is blank";
    } else if (chance_of_signs(row, signs, count) < SURE_CHANCE) {
        *doubt = "a digit is not clear";
    } else if (isnan(number)) {
        *doubt = "no number can be seen on the display";
    } else {
        return number;
    }
    return NAN;
}
