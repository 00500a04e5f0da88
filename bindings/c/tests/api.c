// Every function, from C. Each plane is allocated to the byte, so that valgrind sees a read past it.

#include <math.h>
#include <rcacf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d fails; last error: %s\n", __LINE__, rcacf_last_error()), exit(1)))
#define OK(call) EXPECT((call) == RCACF_RESULT_OK)
#define REFUSED(call, result, cause) EXPECT((call) == (result) && strstr(rcacf_last_error(), cause))

enum { WIDTH = 161, HEIGHT = 121, PAIRS = 81, CHROMA_ROWS = 61, PADDING = 6 };
static const RcacfRect BOX = {50, 40, 32, 32}, CORNER = {125, 88, 30, 30};

// A texture that has moved right by `shift` pixels, in every byte of each pixel.
static void paint(RcacfFrame *frame, int plane, size_t row_bytes, size_t rows, size_t pixel_bytes, size_t shift) {
    const size_t stride = row_bytes + PADDING, size = stride * (rows - 1) + row_bytes;
    uint8_t *bytes = malloc(size);
    EXPECT(bytes);
    for (size_t at = 0; at < size; ++at) {
        const size_t cell = (at % stride / pixel_bytes + 60 - shift) / 6 * 31 + at / stride / 6;
        bytes[at] = plane ? 128 : (uint8_t)(cell * cell * cell % 251);
    }
    frame->planes[plane] = bytes;
    frame->strides[plane] = stride;
}

static RcacfFrame picture(RcacfFormat format, size_t shift) {
    static const size_t PIXEL_BYTES[] = {0, 1, 3, 3, 4, 4, 2, 6, 1, 1, 2, 2};
    RcacfFrame frame = {format, WIDTH, HEIGHT, {0}, {0}};
    const size_t columns = format >= RCACF_FORMAT_YUYV ? 2 * PAIRS : WIDTH;
    paint(&frame, 0, columns * PIXEL_BYTES[format], HEIGHT, PIXEL_BYTES[format], shift);
    if (format == RCACF_FORMAT_NV12) paint(&frame, 1, 2 * PAIRS, CHROMA_ROWS, 1, 0);
    for (int plane = 1; format == RCACF_FORMAT_I420 && plane < 3; ++plane) paint(&frame, plane, PAIRS, CHROMA_ROWS, 1, 0);
    return frame;
}

static void release(RcacfFrame frame) {
    for (int plane = 0; plane < 3; ++plane) free((void *)frame.planes[plane]);
}

static int is_at(RcacfEstimate estimate, float x) {
    return estimate.status == RCACF_STATUS_TRACKING && fabsf(estimate.bbox.x - x) < 1.5f;
}

static void every_format_is_followed(void) {
    for (RcacfFormat format = RCACF_FORMAT_GRAY8; format <= RCACF_FORMAT_UYVY; ++format) {
        const RcacfFrame first = picture(format, 0), next = picture(format, 3);
        RcacfTracker *tracker;
        RcacfEstimate estimate;
        OK(rcacf_tracker_new(&first, CORNER, NULL, &tracker));
        OK(rcacf_tracker_update(tracker, &next, &estimate));
        EXPECT(is_at(estimate, CORNER.x + 3));
        rcacf_tracker_free(tracker);
        release(first);
        release(next);
    }
}

static void a_tracker_is_guided_and_resumed(RcacfFrame first, RcacfFrame next) {
    RcacfConfig *config;
    RcacfTracker *tracker, *resumed;
    RcacfEstimate estimate, again;
    RcacfBytes snapshot;
    OK(rcacf_config_parse("preset = 'fast'\nrestoration = { name = 'ridge' }", &config));
    OK(rcacf_tracker_new(&first, BOX, config, &tracker));
    rcacf_config_free(config);
    OK(rcacf_tracker_set_next_interval(tracker, 2));
    OK(rcacf_tracker_report_camera_change(tracker, RCACF_CHANGE_SHIFT, 3, 0));
    OK(rcacf_tracker_update_near(tracker, &next, 72, 58, &estimate));
    EXPECT(is_at(estimate, BOX.x + 3));
    /* A late box is in the pixels of the changed camera. */
    const RcacfRect late = {BOX.x + 3, BOX.y, BOX.width, BOX.height};
    OK(rcacf_tracker_correct(tracker, &next, late, 1, NULL));
    OK(rcacf_tracker_snapshot(tracker, &snapshot));
    REFUSED(rcacf_tracker_resume(snapshot.data, snapshot.size - 1, &resumed), RCACF_RESULT_BAD_SNAPSHOT, "checksum");
    OK(rcacf_tracker_resume(snapshot.data, snapshot.size, &resumed));
    OK(rcacf_tracker_update(tracker, &first, &estimate));
    OK(rcacf_tracker_update(resumed, &first, &again));
    EXPECT(is_at(estimate, BOX.x) && memcmp(&estimate, &again, sizeof again) == 0);
    rcacf_bytes_free(snapshot);
    rcacf_tracker_free(tracker);
    rcacf_tracker_free(resumed);
}

static void many_targets_are_followed(RcacfFrame first, RcacfFrame next) {
    RcacfConfig *config;
    RcacfMulti *tracker;
    RcacfEstimate estimate;
    RcacfBytes snapshot;
    uint64_t one, two;
    OK(rcacf_config_preset("fast", &config));
    OK(rcacf_multi_new(config, &tracker));
    OK(rcacf_multi_add(tracker, &first, BOX, &one));
    OK(rcacf_multi_add(tracker, &first, CORNER, &two));
    OK(rcacf_multi_snapshot(tracker, &snapshot));
    rcacf_multi_free(tracker);
    OK(rcacf_multi_resume(snapshot.data, snapshot.size, config, &tracker));
    OK(rcacf_multi_set_next_interval(tracker, 2));
    OK(rcacf_multi_report_camera_change(tracker, RCACF_CHANGE_ZOOM, 1, 0));
    OK(rcacf_multi_update(tracker, &next));
    OK(rcacf_multi_estimate(tracker, two, &estimate));
    EXPECT(is_at(estimate, CORNER.x + 3));
    OK(rcacf_multi_correct(tracker, one, &next, BOX, 0, &estimate));
    EXPECT(is_at(estimate, BOX.x));
    OK(rcacf_multi_remove(tracker, two));
    REFUSED(rcacf_multi_estimate(tracker, two, &estimate), RCACF_RESULT_UNKNOWN_TARGET, "no target 2");
    rcacf_bytes_free(snapshot);
    rcacf_multi_free(tracker);
    rcacf_config_free(config);
}

static void detections_start_tracks_and_correct_a_target(RcacfFrame first, RcacfFrame next) {
    const RcacfDetection found[] = {{CORNER, 0.2f, -1}, {BOX, 0.9f, 4}}, broken = {BOX, NAN, -1};
    RcacfMulti *many;
    RcacfEstimate estimate;
    uint64_t ids[2];
    OK(rcacf_multi_new(NULL, &many));
    EXPECT(rcacf_multi_needs_detections(many));
    REFUSED(rcacf_multi_match_detections(many, &first, &broken, 1, 0, ids), RCACF_RESULT_BAD_BOX, "detection 0");
    REFUSED(rcacf_multi_match_detections(many, &first, NULL, 1, 0, ids), RCACF_RESULT_BAD_ARGUMENT, "`detections`");
    OK(rcacf_multi_match_detections(many, &first, found, 2, 0, ids));
    EXPECT(ids[0] == 0 && ids[1] == 1 && rcacf_multi_class_of(many, 1) == 4 && !rcacf_multi_needs_detections(many));
    OK(rcacf_multi_update(many, &next));
    EXPECT(rcacf_multi_ids(many, NULL, 0) == 1 && rcacf_multi_ids(many, ids, 2) == 1);
    OK(rcacf_multi_estimate(many, ids[0], &estimate));
    EXPECT(is_at(estimate, BOX.x + 3));
    rcacf_multi_free(many);

    RcacfTracker *tracker;
    int32_t index;
    float likeness;
    OK(rcacf_tracker_new(&first, BOX, NULL, &tracker));
    OK(rcacf_tracker_update(tracker, &next, NULL));
    OK(rcacf_tracker_match_detections(tracker, &next, found, 2, 1, &index));
    EXPECT(index == 1 && rcacf_tracker_is_corrected(tracker));
    OK(rcacf_tracker_match_detections(tracker, &next, NULL, 0, 0, &index));
    EXPECT(index == -1 && !rcacf_tracker_is_corrected(tracker));
    OK(rcacf_tracker_likeness(tracker, &first, BOX, &likeness));
    EXPECT(likeness > 0.5f);
    rcacf_tracker_free(tracker);
}

static void bad_input_names_its_cause(RcacfFrame frame) {
    static const uint8_t BLACK[WIDTH * HEIGHT];
    const RcacfFrame blank = {RCACF_FORMAT_GRAY8, WIDTH, HEIGHT, {BLACK}, {0}};
    RcacfFrame unknown = frame, empty = frame, narrow = frame, huge = frame, planar = frame;
    unknown.format = 99, empty.height = 0, narrow.strides[0] = 5, huge.strides[0] = SIZE_MAX;
    planar.format = RCACF_FORMAT_NV12;
    RcacfConfig *config = NULL;
    RcacfTracker *tracker = NULL;
    REFUSED(rcacf_config_preset("best", &config), RCACF_RESULT_BAD_CONFIG, "no preset");
    REFUSED(rcacf_config_parse("padding = 99", &config), RCACF_RESULT_BAD_CONFIG, "padding");
    REFUSED(rcacf_config_parse(NULL, &config), RCACF_RESULT_BAD_ARGUMENT, "`toml` is NULL");
    REFUSED(rcacf_tracker_new(&blank, BOX, NULL, &tracker), RCACF_RESULT_BLANK_BOX, "blank");
    REFUSED(rcacf_tracker_new(&frame, (RcacfRect){0, 0, NAN, 9}, NULL, &tracker), RCACF_RESULT_BAD_BOX, "finite");
    REFUSED(rcacf_tracker_new(&frame, BOX, NULL, NULL), RCACF_RESULT_BAD_ARGUMENT, "`tracker` is NULL");
    EXPECT(!config && !tracker);
    OK(rcacf_tracker_new(&frame, BOX, NULL, &tracker));
    REFUSED(rcacf_tracker_update(NULL, &frame, NULL), RCACF_RESULT_BAD_ARGUMENT, "`tracker` is NULL");
    REFUSED(rcacf_tracker_update(tracker, NULL, NULL), RCACF_RESULT_BAD_ARGUMENT, "`frame` is NULL");
    REFUSED(rcacf_tracker_update(tracker, &planar, NULL), RCACF_RESULT_BAD_ARGUMENT, "`planes[1]` is NULL");
    REFUSED(rcacf_tracker_update(tracker, &unknown, NULL), RCACF_RESULT_BAD_FRAME, "no format 99");
    REFUSED(rcacf_tracker_update(tracker, &empty, NULL), RCACF_RESULT_BAD_FRAME, "161 x 0");
    REFUSED(rcacf_tracker_update(tracker, &narrow, NULL), RCACF_RESULT_BAD_FRAME, "stride of 5");
    REFUSED(rcacf_tracker_update(tracker, &huge, NULL), RCACF_RESULT_BAD_FRAME, "stride");
    REFUSED(rcacf_tracker_correct(tracker, &frame, BOX, 1, NULL), RCACF_RESULT_BAD_ARGUMENT, "age");
    REFUSED(rcacf_tracker_report_camera_change(tracker, 0, 1, 1), RCACF_RESULT_BAD_ARGUMENT, "no camera change");
    rcacf_tracker_free(tracker);
    rcacf_tracker_free(NULL);
}

int main(void) {
    const RcacfFrame first = picture(RCACF_FORMAT_BGR8, 0), next = picture(RCACF_FORMAT_BGR8, 3);
    every_format_is_followed();
    a_tracker_is_guided_and_resumed(first, next);
    many_targets_are_followed(first, next);
    detections_start_tracks_and_correct_a_target(first, next);
    bad_input_names_its_cause(first);
    release(first);
    release(next);
}
