"""The tracker for the VOT toolkit, over TraX. It needs `vot-toolkit`.

Add this to a workspace's `trackers.ini`, and run `vot evaluate rcacf`:

    [rcacf]
    protocol = traxpython
    command = vot_tracker
    paths = <the folder of this file>
"""

import cv2
import trax

import rcacf


def serve() -> None:
    regions, images = [trax.Region.RECTANGLE], [trax.Image.PATH]
    with trax.Server(regions, images, tracker_name="rcacf") as server:
        while (request := server.wait()).type != trax.TraxStatus.QUIT:
            path = request.image["color"].path()
            image = cv2.imread(path)
            if image is None:
                raise ValueError(f"{path}: cannot decode the image")
            if request.type == trax.TraxStatus.INITIALIZE:
                [(region, _)] = request.objects
                tracker = rcacf.Tracker(image, region.bounds())
            else:
                tracker.update(image)
            bbox, confidence = tracker.estimate.bbox, tracker.estimate.confidence
            server.status([(trax.Rectangle.create(*bbox), {"confidence": confidence})])


# The toolkit imports this file to run it.
serve()
