// Follows one target through a video that OpenCV decodes, and prints a row for each later frame.
//
//     track clip.mp4 128 79 64 78

#include <rcacf.h>

#include <iostream>
#include <memory>
#include <opencv2/videoio.hpp>
#include <stdexcept>
#include <string>

namespace {

void check(RcacfResult result) {
    if (result != RCACF_RESULT_OK) throw std::runtime_error(rcacf_last_error());
}

// Borrows an image of type CV_8UC3, which may be a region of a larger one.
RcacfFrame frame_of(const cv::Mat &image) {
    const auto width = static_cast<uint32_t>(image.cols), height = static_cast<uint32_t>(image.rows);
    return {RCACF_FORMAT_BGR8, width, height, {image.data}, {image.step}};
}

void track(const std::string &path, RcacfRect first_box) {
    cv::VideoCapture video(path, cv::CAP_FFMPEG);
    cv::Mat image;
    if (!video.read(image)) throw std::runtime_error(path + ": cannot read a frame");

    RcacfFrame frame = frame_of(image);
    RcacfTracker *started = nullptr;
    check(rcacf_tracker_new(&frame, first_box, nullptr, &started));
    const std::unique_ptr<RcacfTracker, decltype(&rcacf_tracker_free)> tracker(started, rcacf_tracker_free);

    std::cout << "frame,x,y,width,height,is_tracking\n";
    for (int number = 2; video.read(image); ++number) {
        frame = frame_of(image);
        RcacfEstimate estimate;
        check(rcacf_tracker_update(tracker.get(), &frame, &estimate));
        const auto [x, y, width, height] = estimate.bbox;
        std::cout << number << ',' << x << ',' << y << ',' << width << ',' << height << ','
                  << (estimate.status == RCACF_STATUS_TRACKING) << '\n';
    }
}

}  // namespace

int main(int count, char **words) try {
    if (count != 6) throw std::runtime_error("usage: track VIDEO X Y WIDTH HEIGHT");
    track(words[1], {std::stof(words[2]), std::stof(words[3]), std::stof(words[4]), std::stof(words[5])});
} catch (const std::exception &error) {
    std::cerr << "track: " << error.what() << '\n';
    return 1;
}
