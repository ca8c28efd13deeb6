"""What a capable user would write or run instead. The card baselines only find blobs, and name no species."""

import contextlib
import io

import numpy as np

from ichnos.kernels.gpr.records import Line

_WINDOW_PIXELS = 101


def ellipses_by_scikit_image(grey: np.ndarray) -> list[tuple[float, ...]]:
    """Sauvola's threshold, connected components, and the moments of each that has 20 pixels."""
    from skimage.filters import threshold_sauvola
    from skimage.measure import label, regionprops

    ellipses = []
    for blob in regionprops(label(grey < threshold_sauvola(grey, window_size=_WINDOW_PIXELS))):
        if blob.area >= 20:
            ellipses.append((*blob.centroid, blob.axis_major_length, blob.axis_minor_length, blob.orientation))
    return ellipses


def ellipses_by_opencv(grey: np.ndarray) -> list[object]:
    """Ink is 30 levels under the local mean. Each outer contour of 12 points gets a direct fit."""
    import cv2

    cv2.setNumThreads(1)
    mask = cv2.adaptiveThreshold(
        grey, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, blockSize=_WINDOW_PIXELS, C=30
    )
    contours = cv2.findContours(mask, mode=cv2.RETR_EXTERNAL, method=cv2.CHAIN_APPROX_NONE)[0]
    return list(map(cv2.fitEllipseDirect, (contour for contour in contours if len(contour) >= 12)))


def migrate_by_impdar(line: Line) -> np.ndarray:
    """Band-pass, background removal and Stolt migration of one line, which locates nothing yet."""
    from impdar.lib.NoInitRadarData import NoInitRadarData

    radar, centre_mhz = NoInitRadarData(), line.antenna_mhz or 800
    radar.data = line.samples.T.astype(float)
    radar.snum, radar.tnum = radar.data.shape
    radar.dt = line.interval_ns * 1e-9
    radar.travel_time = np.arange(radar.snum) * line.interval_ns / 1000
    radar.trace_int = np.full(radar.tnum, np.hypot(*np.subtract(line.end_m, line.start_m)) / (radar.tnum - 1))
    with contextlib.redirect_stdout(io.StringIO()):
        radar.vertical_band_pass(centre_mhz / 4, centre_mhz * 2)
        radar.hfilt(bounds=(0, radar.tnum))
        radar.migrate("stolt", vel=1.2e8)
    return np.asarray(radar.data)
