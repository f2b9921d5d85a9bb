// One of OpenCV's stages alone, for arm_cycles.py. It prints a line after each frame.
// usage: opencv_stages STAGE RAW_GREY WIDTH HEIGHT FRAMES
#include "../bench/opencv_core.hpp"

#include <cstdio>
#include <functional>
#include <map>
#include <opencv2/features2d.hpp>
#include <opencv2/video/background_segm.hpp>

static double statistics(const Mat &plane)
{
    Scalar mean, deviation;
    double least = 0, most = 0;
    meanStdDev(plane, mean, deviation);
    minMaxLoc(plane, &least, &most);
    return mean[0];
}

// For camstat's diameters of 4 to 40.
static Ptr<SimpleBlobDetector> spot_detector()
{
    SimpleBlobDetector::Params settings;
    settings.blobColor = 255;
    settings.minArea = M_PI * 2 * 2;
    settings.maxArea = M_PI * 20 * 20;
    return SimpleBlobDetector::create(settings);
}

int main(int argc, char **argv)
{
    FILE *file = argc == 6 ? fopen(argv[2], "rb") : nullptr;
    if (!file) {
        return 2;
    }
    setNumThreads(1);
    const std::string name = argv[1];
    Mat grey(atoi(argv[4]), atoi(argv[3]), CV_8U), reduced, out;
    const Mat yuyv(grey.size(), CV_8UC2, Scalar(0));
    const Mat taps = getGaussianKernel(9, 1, CV_32F);
    const auto background = createBackgroundSubtractorMOG2();
    const auto detector = spot_detector();
    std::vector<KeyPoint> spots;
    double result = 0; // printed, so that the compiler cannot drop the work
    const std::map<std::string, std::function<void()>> stages = {
        {"yuyv", [&] { cvtColor(yuyv, out, COLOR_YUV2GRAY_YUY2); }},
        {"floats", [&] { grey.convertTo(unit, CV_32F, 1 / 255.); }},
        {"stats", [&] { result = statistics(grey); }},
        {"entropy", [&] { result = entropy(grey); }},
        {"edges", [&] { result = edges(); }},
        {"blobs", [&] { result = blobs(); }},
        {"spots", [&] { detector->detect(grey, spots); }},
        {"gauss",
         [&] {
             sepFilter2D(grey, out, CV_32F, taps, taps, {-1, -1}, 0, BORDER_REPLICATE);
         }},
        {"motion",
         [&] {
             resize(grey, reduced, {480, 270}, 0, 0, INTER_AREA);
             background->apply(reduced, out);
         }},
    };

    // Every frame is made ready, however many are then used, so that two runs differ only by those.
    std::vector<Mat> greys, units;
    while (fread(grey.data, grey.total(), 1, file)) {
        if (name == "edges" || name == "blobs") {
            stages.at("floats")();
        }
        greys.push_back(grey.clone());
        units.push_back(unit.clone());
    }
    for (int n = 0; n < atoi(argv[5]); n++) {
        grey = greys.at(n);
        if (!units[n].empty()) {
            unit = units[n];
        }
        stages.at(name)();
        printf("%g\n", result);
        fflush(stdout);
    }
}
