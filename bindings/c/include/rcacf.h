// rcacf follows objects through video. This file is generated: see README.md.
//
// A function that can fail returns RCACF_RESULT_OK, or else changes nothing and leaves a message for
// rcacf_last_error. A pointer that is NULL is such a failure, unless it is said to be optional. Any other
// must be valid for its type, or for the size that is given with it. Nothing that is passed in is kept
// after the call. A tracker may move between threads, but is used by one at a time.

#ifndef RCACF_H
#define RCACF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Whether a call worked, or what kind of input it refused.
typedef enum RcacfResult {
  RCACF_RESULT_OK = 0,
  // A pointer is NULL, or a number is out of range.
  RCACF_RESULT_BAD_ARGUMENT = 1,
  // The frame's format, size or stride.
  RCACF_RESULT_BAD_FRAME = 2,
  // A box is not finite, is too small or too large, or misses the frame.
  RCACF_RESULT_BAD_BOX = 3,
  // The first box is of one flat colour. Try again on a later frame.
  RCACF_RESULT_BLANK_BOX = 4,
  RCACF_RESULT_BAD_CONFIG = 5,
  RCACF_RESULT_BAD_SNAPSHOT = 6,
  RCACF_RESULT_UNKNOWN_TARGET = 7,
  // A bug in this library. Free the tracker that it happened in.
  RCACF_RESULT_INTERNAL = 8,
} RcacfResult;

// Whether to trust an estimate. Act on TRACKING alone.
typedef enum RcacfStatus {
  RCACF_STATUS_TRACKING,
  // Partly hidden, blurred or changing fast, or the box may have slipped.
  RCACF_STATUS_UNCERTAIN,
  // Not in sight. Keep updating, which searches the whole frame.
  RCACF_STATUS_LOST,
} RcacfStatus;

// What the camera has done since the last frame.
typedef enum RcacfChange {
  // The same view now has `x` by `y` pixels.
  RCACF_CHANGE_RESOLUTION = 1,
  // Everything is `x` times as large, about the middle.
  RCACF_CHANGE_ZOOM,
  // Everything has moved right by `x` pixels, and down by `y`.
  RCACF_CHANGE_SHIFT,
  // Everything has turned clockwise about the middle, by `x` radians.
  RCACF_CHANGE_TURN,
} RcacfChange;

// How a frame's pixels are stored. Alpha is ignored, and 16-bit values may fill any part of their range.
typedef enum RcacfFormat {
  RCACF_FORMAT_GRAY8 = 1,
  RCACF_FORMAT_RGB8,
  // As OpenCV's CV_8UC3.
  RCACF_FORMAT_BGR8,
  RCACF_FORMAT_RGBA8,
  RCACF_FORMAT_BGRA8,
  RCACF_FORMAT_GRAY16,
  // Blue and red may be swapped.
  RCACF_FORMAT_RGB16,
  // Two planes: luma, and interleaved U and V.
  RCACF_FORMAT_NV12,
  // Three planes: luma, U and V.
  RCACF_FORMAT_I420,
  RCACF_FORMAT_YUYV,
  RCACF_FORMAT_UYVY,
} RcacfFormat;

// A tracker's settings.
typedef struct RcacfConfig RcacfConfig;

// Follows several targets, and keeps them off each other.
typedef struct RcacfMulti RcacfMulti;

// Follows one target.
typedef struct RcacfTracker RcacfTracker;

// Bytes that this library has allocated.
typedef struct RcacfBytes {
  uint8_t *data;
  size_t size;
} RcacfBytes;

// Pixels that are borrowed for one call.
typedef struct RcacfFrame {
  // An RcacfFormat.
  uint32_t format;
  uint32_t width;
  uint32_t height;
  // Most formats have only the first.
  const void *planes[3];
  // The bytes from one row's start to the next, or 0 for rows without padding.
  size_t strides[3];
} RcacfFrame;

// In pixels, from the top-left corner of the top-left pixel. It is not clipped to the frame.
typedef struct RcacfRect {
  float x;
  float y;
  float width;
  float height;
} RcacfRect;

// One box from a detector. It need not say which object it is, and it may be false.
typedef struct RcacfDetection {
  struct RcacfRect bbox;
  float score;
  // The kind of object, or a negative number for none. A track is only matched with its own kind.
  int32_t class_id;
} RcacfDetection;

// What a tracker makes of one frame.
typedef struct RcacfEstimate {
  struct RcacfRect bbox;
  // The chance that the box is on the target, with an IoU above 0.5.
  float confidence;
  enum RcacfStatus status;
  // How far the target has turned since the first frame, in clockwise radians.
  float angle;
  // The width and height of the first box as it has been turned, about the centre of `bbox`.
  float size[2];
  // How far that centre has moved since the last frame. It is 0 while lost and after a jump.
  float velocity[2];
} RcacfEstimate;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Why this thread's last failed call failed, in UTF-8. It is valid until its next one.
const char *rcacf_last_error(void);

// Frees bytes as they were given out. Their `data` may be NULL.
void rcacf_bytes_free(struct RcacfBytes bytes);

// The preset "default", "fast" or "paper".
enum RcacfResult rcacf_config_preset(const char *name, struct RcacfConfig **config);

// The settings in the text of a config file, such as "preset = 'fast'\nlearning_rate = 0.02".
enum RcacfResult rcacf_config_parse(const char *toml, struct RcacfConfig **config);

// `config` is optional. The trackers that were made with it do not need it.
void rcacf_config_free(struct RcacfConfig *config);

// Takes all that a detector found, `age` updates ago. `frame` is the latest, after its update. The optional
// `index` gets that of the detection that is of the target, or -1.
enum RcacfResult rcacf_tracker_match_detections(struct RcacfTracker *tracker,
                                                const struct RcacfFrame *frame,
                                                const struct RcacfDetection *detections,
                                                size_t count,
                                                uint32_t age,
                                                int32_t *index);

// How like the target the content of `bbox` is, from 0 to 1. Nothing is learned.
enum RcacfResult rcacf_tracker_likeness(struct RcacfTracker *tracker,
                                        const struct RcacfFrame *frame,
                                        struct RcacfRect bbox,
                                        float *likeness);

// Whether the last call was a correction, or a match of detections, that the tracker took. False for NULL.
bool rcacf_tracker_is_corrected(const struct RcacfTracker *tracker);

// Takes all that a detector found, `age` updates ago, and starts, corrects and ends tracks. `frame` is the
// latest, after its update. The optional `ids` has room for `count`, and gets each detection's id, or 0.
enum RcacfResult rcacf_multi_match_detections(struct RcacfMulti *tracker,
                                              const struct RcacfFrame *frame,
                                              const struct RcacfDetection *detections,
                                              size_t count,
                                              uint32_t age,
                                              uint64_t *ids);

// Whether a run of the detector on the latest frame is worth its time. False for NULL.
bool rcacf_multi_needs_detections(const struct RcacfMulti *tracker);

// Returns the number of targets, and puts the first `capacity` of their ids in the optional `ids`.
size_t rcacf_multi_ids(const struct RcacfMulti *tracker, uint64_t *ids, size_t capacity);

// The class of the detection that started a track, or -1 if there is no such track or that had none.
int32_t rcacf_multi_class_of(const struct RcacfMulti *tracker,
                             uint64_t id);

// One with no targets yet. `config` is optional.
enum RcacfResult rcacf_multi_new(const struct RcacfConfig *config, struct RcacfMulti **tracker);

// `tracker` is optional.
void rcacf_multi_free(struct RcacfMulti *tracker);

// Starts to track what `bbox` holds, after that frame's update. Ids count from 1, and none is used twice.
enum RcacfResult rcacf_multi_add(struct RcacfMulti *tracker,
                                 const struct RcacfFrame *frame,
                                 struct RcacfRect bbox,
                                 uint64_t *id);

// Stops tracking a target.
enum RcacfResult rcacf_multi_remove(struct RcacfMulti *tracker, uint64_t id);

// Finds every target in the next frame.
enum RcacfResult rcacf_multi_update(struct RcacfMulti *tracker, const struct RcacfFrame *frame);

// One target's latest estimate.
enum RcacfResult rcacf_multi_estimate(const struct RcacfMulti *tracker,
                                      uint64_t id,
                                      struct RcacfEstimate *estimate);

// As rcacf_tracker_correct, after the frame's update. `estimate` is optional.
enum RcacfResult rcacf_multi_correct(struct RcacfMulti *tracker,
                                     uint64_t id,
                                     const struct RcacfFrame *frame,
                                     struct RcacfRect bbox,
                                     uint32_t age,
                                     struct RcacfEstimate *estimate);

// Says what the camera has done since the last frame, as an RcacfChange, and keeps all that was learned.
enum RcacfResult rcacf_multi_report_camera_change(struct RcacfMulti *tracker,
                                                  uint32_t change,
                                                  float x,
                                                  float y);

// Says how much time passes until the next frame, in usual intervals: 3 if two frames were dropped.
enum RcacfResult rcacf_multi_set_next_interval(struct RcacfMulti *tracker, float intervals);

// All that was learned, and the settings. Later releases will read it. Free it with rcacf_bytes_free.
enum RcacfResult rcacf_multi_snapshot(const struct RcacfMulti *tracker,
                                      struct RcacfBytes *snapshot);

// The tracker that took a snapshot. The optional `config` is for one of 0.2.0 with no targets, which holds no settings.
enum RcacfResult rcacf_multi_resume(const uint8_t *snapshot,
                                    size_t size,
                                    const struct RcacfConfig *config,
                                    struct RcacfMulti **tracker);

// Starts to track what `bbox` holds in `frame`. `config` is optional.
enum RcacfResult rcacf_tracker_new(const struct RcacfFrame *frame,
                                   struct RcacfRect bbox,
                                   const struct RcacfConfig *config,
                                   struct RcacfTracker **tracker);

// `tracker` is optional.
void rcacf_tracker_free(struct RcacfTracker *tracker);

// Finds the target in the next frame, and learns from it unless it is lost. Here and below, `estimate` is optional.
enum RcacfResult rcacf_tracker_update(struct RcacfTracker *tracker,
                                      const struct RcacfFrame *frame,
                                      struct RcacfEstimate *estimate);

// Like rcacf_tracker_update, but looks around a point, which may be off by the target's size.
enum RcacfResult rcacf_tracker_update_near(struct RcacfTracker *tracker,
                                           const struct RcacfFrame *frame,
                                           float x,
                                           float y,
                                           struct RcacfEstimate *estimate);

// Says that the target is in `bbox`, as a detector would, or was `age` updates ago. `frame` is the latest.
enum RcacfResult rcacf_tracker_correct(struct RcacfTracker *tracker,
                                       const struct RcacfFrame *frame,
                                       struct RcacfRect bbox,
                                       uint32_t age,
                                       struct RcacfEstimate *estimate);

// Says what the camera has done since the last frame, as an RcacfChange, and keeps all that was learned.
enum RcacfResult rcacf_tracker_report_camera_change(struct RcacfTracker *tracker,
                                                    uint32_t change,
                                                    float x,
                                                    float y);

// Says how much time passes until the next frame, in usual intervals: 3 if two frames were dropped.
enum RcacfResult rcacf_tracker_set_next_interval(struct RcacfTracker *tracker, float intervals);

// All that was learned, and the settings. Later releases will read it. Free it with rcacf_bytes_free.
enum RcacfResult rcacf_tracker_snapshot(const struct RcacfTracker *tracker,
                                        struct RcacfBytes *snapshot);

// The tracker that took a snapshot.
enum RcacfResult rcacf_tracker_resume(const uint8_t *snapshot,
                                      size_t size,
                                      struct RcacfTracker **tracker);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* RCACF_H */
