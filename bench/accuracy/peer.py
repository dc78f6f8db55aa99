"""The peer: OpenCV's Lucas-Kanade tracker, run on a raster made from the 61 pixels."""

import cv2
import numpy as np

SPACING_DEG = 1.5
RASTER_PIXELS = 32
RASTER_STEP_DEG = 0.24  # the raster is the largest square inside the eye
WINDOW_PIXELS = 25
LAG_FRAMES = 4
MAX_DPS = 1000
FILTER_TAPS = 40

cv2.setNumThreads(1)


def pixel_centres():
    """Returns each pixel's direction, rightward and upward, in degrees."""
    return SPACING_DEG * np.array(
        [(column * 3**0.5 / 2, (8 - abs(column)) / 2 - row) for column in range(-4, 5) for row in range(9 - abs(column))]
    )


def spline_weights(centres):
    """Returns the matrix that takes values at the centres to a raster, by a cubic radial spline."""
    side = (np.arange(RASTER_PIXELS) - (RASTER_PIXELS - 1) / 2) * RASTER_STEP_DEG
    raster = np.array([(x, -y) for y in side for x in side])

    def basis(points):
        distances = np.linalg.norm(points[:, None] - centres, axis=2)
        return np.column_stack([distances**3, np.ones(len(points)), points])

    system = basis(centres)
    system = np.vstack([system, np.pad(system[:, -3:].T, ((0, 0), (0, 3)))])
    return (basis(raster) @ np.linalg.inv(system))[:, : len(centres)]


def track_yaw(light, rate_hz):
    """Returns the yaw rate in deg/s at each frame. Dead pixels are left out, and clipped ones read full scale."""
    light = np.nan_to_num(light, nan=np.nanmax(light))
    alive = light.mean(axis=0) > light.mean() / 100
    log = np.log(np.maximum(light[:, alive], light.max() / 2**15))
    rasters = log.astype(np.float32) @ spline_weights(pixel_centres()[alive]).T.astype(np.float32)
    middle = np.full((1, 1, 2), (RASTER_PIXELS - 1) / 2, np.float32)
    shifts = np.zeros(len(light))
    for frame in range(LAG_FRAMES, len(light)):
        pair = cv2.normalize(rasters[[frame - LAG_FRAMES, frame]], None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
        before, after = pair.reshape(2, RASTER_PIXELS, RASTER_PIXELS)
        moved, _, _ = cv2.calcOpticalFlowPyrLK(before, after, middle, None, winSize=(WINDOW_PIXELS,) * 2, maxLevel=0)
        shifts[frame] = moved[0, 0, 0] - middle[0, 0, 0]
    return np.clip(shifts * RASTER_STEP_DEG * rate_hz / LAG_FRAMES, -MAX_DPS, MAX_DPS)


def with_hindsight(rates, truth):
    """Returns the rates through the causal filter that best fits the truth, which removes errors of gain and lag."""
    padded = np.concatenate([np.zeros(FILTER_TAPS), rates])
    delayed = np.column_stack([padded[FILTER_TAPS - tap : len(padded) - tap] for tap in range(FILTER_TAPS)])
    return delayed @ np.linalg.lstsq(delayed, truth, rcond=None)[0]
