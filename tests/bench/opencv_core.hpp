// The core metrics as a capable OpenCV user would write them. Edges and blobs read `unit`.
#pragma once

#include <algorithm>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>
using namespace cv;

static Mat unit, once, twice, dog, lo, hi, below, above, level[8], blurred[7], layer[7];

static int edges()
{
    static const Mat ring = (Mat_<uchar>(3, 3) << 1, 1, 1, 1, 0, 1, 1, 1, 1);
    GaussianBlur(unit, once, {17, 17}, 2, 2, BORDER_REPLICATE);
    GaussianBlur(once, twice, {17, 17}, 2, 2, BORDER_REPLICATE);
    subtract(twice, once, dog);
    compare(dog, -0.01, below, CMP_LT);
    compare(dog, 0.01, above, CMP_GT);
    dilate(below, lo, ring, {-1, -1}, 1, BORDER_REPLICATE);
    dilate(above, hi, ring, {-1, -1}, 1, BORDER_REPLICATE);
    bitwise_and(lo, hi, lo);
    return countNonZero(lo);
}

static float at(const Mat &m, int y, int x)
{
    return m.at<float>(std::clamp(y, 0, m.rows - 1), std::clamp(x, 0, m.cols - 1));
}

static bool extreme(int s, int y, int x, float v)
{
    const float sign = v > 0 ? 1 : -1, p = v * sign;
    for (int dy = -1; dy < 2; dy++)
        for (int dx = -1; dx < 2; dx++)
            if ((dy || dx) && sign * layer[s].at<float>(y + dy, x + dx) >= p)
                return false;
    for (int dy = -1; dy < 2; dy++)
        for (int dx = -1; dx < 2; dx++)
            if (sign * at(layer[s - 1], 2 * (y + dy), 2 * (x + dx)) >= p ||
                sign * at(layer[s + 1], (y + dy) / 2, (x + dx) / 2) >= p)
                return false;
    return true;
}

static int blobs()
{
    level[0] = unit;
    for (int i = 0; i < 7; i++) {
        GaussianBlur(level[i], blurred[i], {13, 13}, M_SQRT2, M_SQRT2, BORDER_REPLICATE);
        subtract(blurred[i], level[i], layer[i]);
        level[i + 1].create((level[i].rows + 1) / 2, (level[i].cols + 1) / 2, CV_32F);
        for (int y = 0; y < level[i + 1].rows; y++) {
            const float *in = blurred[i].ptr<float>(2 * y);
            float *out = level[i + 1].ptr<float>(y);
            for (int x = 0, n = level[i + 1].cols; x < n; x++)
                out[x] = in[2 * x];
        }
    }
    int count = 0;
    for (int s = 1; s <= 5; s++)
        for (int y = 1; y < layer[s].rows - 1; y++) {
            const float *row = layer[s].ptr<float>(y);
            for (int x = 1; x < layer[s].cols - 1; x++)
                count += std::abs(row[x]) > 0.03f && extreme(s, y, x, row[x]);
        }
    return count;
}

static double entropy(const Mat &grey)
{
    static float log_of[257];
    if (!log_of[2])
        for (int i = 1; i <= 256; i++)
            log_of[i] = i * std::log2(i);
    double total = 0;
    for (int y = 0; y < grey.rows; y += 16)
        for (int x = 0; x < grey.cols; x += 16) {
            unsigned short bins[256] = {};
            const int h = std::min(16, grey.rows - y), w = std::min(16, grey.cols - x);
            for (int j = 0; j < h; j++) {
                const uchar *row = grey.ptr(y + j) + x;
                for (int i = 0; i < w; i++)
                    bins[row[i]]++;
            }
            float sum[4] = {};
            for (int i = 0; i < 256; i++)
                sum[i & 3] += log_of[bins[i]];
            total += log_of[w * h] - (sum[0] + sum[1] + sum[2] + sum[3]);
        }
    return total / grey.total();
}
