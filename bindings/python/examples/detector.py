"""Follows all that a detector finds in a video, and runs it only when that helps."""

import sys

import cv2
from ultralytics import YOLO

import rcacf

detector, video, tracker = YOLO("yolo11n.pt"), cv2.VideoCapture(sys.argv[1]), rcacf.MultiTracker()
while (image := video.read()[1]) is not None:
    tracker.update(image)
    if tracker.needs_detections:
        found = detector(image)[0].boxes.cpu().numpy()
        tracker.match_detections(image, found.xyxy, found.conf, found.cls)
    for target, estimate in tracker.estimates.items():
        if estimate.status != rcacf.Status.LOST:
            print(tracker.frame_number, target, *estimate.bbox)
