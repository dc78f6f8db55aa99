"""NumPy and PyArrow scripts that do the jobs of ommatid's offline commands, to be timed beside them.

    peers.py JOB INPUT OUTPUT

They are written for speed: float32, cache-sized blocks, and no checks of the input.
"""
import json
import sys
import time
from pathlib import Path

import numpy as np
import pyarrow as pa

RATE_HZ, TAU_FRAMES, BLOCK, BINS = 1000, 10, 2048, 56
PIXELS = [f"pd{i:02d}" for i in range(61)]
GYROS = ["gyro_yaw_dps", "gyro_pitch_dps", "gyro_roll_dps"]
CENTRES = np.array([(c * 1.5 * 3**0.5 / 2, ((8 - abs(c)) / 2 - row) * 1.5) for c in range(-4, 5) for row in range(9 - abs(c))])
OFFSETS = CENTRES[:, None] - CENTRES[None]
ADJACENT = np.isclose(np.hypot(*OFFSETS.T), 1.5)
SITES = np.flatnonzero(ADJACENT.sum(0) == 6)
RIGHTWARD = (ADJACENT * OFFSETS[..., 0] / 6.75)[:, SITES].astype(np.float32)
MODEL = Path(__file__).parents[2] / "estimate" / "default-model.json"


def read_table(path):
    if path.endswith(".csv"):
        from pyarrow import csv

        return csv.read_csv(path)
    if path.endswith(".parquet"):
        from pyarrow import parquet

        return parquet.read_table(path)
    t_s, values = read_recording(path, np.float64)
    return pa.table([t_s, *values.T], names=["t_s", *PIXELS, *GYROS])


def write_table(path, table):
    if path.endswith(".csv"):
        from pyarrow import csv

        csv.write_csv(table, path)
    else:
        from pyarrow import parquet

        parquet.write_table(table, path)


def read_recording(path, dtype):
    table = pa.ipc.open_stream(path).read_all()
    header = json.loads(table.schema.metadata[b"ommatid.header"])
    channels = header["layout"]["channels"]
    values = table["counts"].combine_chunks().flatten().to_numpy().reshape(-1, 64).astype(dtype)
    values *= np.array([c["scale"] for c in channels], dtype)
    values[:, :61] -= np.array(header["calibration"]["photodiodes"]["dark_v"], dtype)
    return table["trigger_ns"].to_numpy() / 1e9, values


def read_walk(path):
    """Returns the times, and a row of 64 values for each."""
    if path.endswith(".arrows"):
        return read_recording(path, np.float32)
    table = read_table(path)
    values = np.empty((64, len(table)), np.float32)
    for row, name in zip(values, PIXELS + GYROS):
        row[:] = table[name].to_numpy()
    return table["t_s"].to_numpy(), values.T


def binning(knee):
    """Returns the bin of every float32, by its first 11 bits."""
    edges = knee * np.r_[np.arange(1, 4) / 4, np.outer(2.0 ** np.arange(6), 1 + np.arange(4) / 4).ravel()]
    outward = np.searchsorted(edges.astype(np.float32), (np.arange(1024, dtype=np.uint32) << 21).view(np.float32), "right")
    return np.r_[BINS // 2 + outward, BINS // 2 - 1 - outward]


SPACE_BINS, TIME_BINS = binning(1 / 32) * BINS, binning(4)


def cells(values):
    """Yields each block's rows, and where its sites fall in the local estimator's map."""
    from scipy.signal import lfilter

    keep = np.float32(np.exp(-1 / TAU_FRAMES))
    b, a = np.array([1 - keep], np.float32), np.array([1, -keep], np.float32)
    last = np.log(np.fmax(values[:1, :61], 1e-6))
    for start in range(0, len(values), BLOCK):
        rows = slice(start, start + BLOCK)
        smooth, _ = lfilter(b, a, np.log(np.fmax(values[rows, :61], 1e-6)), axis=0, zi=keep * last)
        before, last = np.vstack([last, smooth[:-1]]), smooth[-1:]
        rightward, change = (smooth + before) @ (RIGHTWARD / 2), (smooth - before)[:, SITES] * RATE_HZ
        yield rows, SPACE_BINS.take(rightward.view(np.uint32) >> 21) + TIME_BINS.take(change.view(np.uint32) >> 21)


def local_map():
    return np.array(json.loads(MODEL.read_text())["content"]["local_map_dps"], np.float32)


def local(source, _):
    """Prints the seconds that the local estimator takes at all 37 sites, on frames in memory."""
    values, table = read_walk(source)[1], local_map()
    next(cells(values))  # imports SciPy
    began = time.perf_counter()
    for _, cell in cells(values):
        table.take(cell)
    print(time.perf_counter() - began)


def estimate(source, out):
    (t_s, values), table = read_walk(source), local_map()
    yaw = np.concatenate([table.take(cell[:, len(SITES) // 2]) for _, cell in cells(values)])
    write_table(out, pa.table({"t_s": t_s, "yaw_dps": yaw}))


def fit(source, out):
    """Fits the local estimator alone."""
    values = read_walk(source)[1]
    counts, sums = np.zeros((2, BINS * BINS))
    for rows, cell in cells(values):
        counts += np.bincount(cell.ravel(), minlength=BINS * BINS)
        sums += np.bincount(cell.ravel(), np.repeat(np.nan_to_num(values[rows, 61]), len(SITES)), BINS * BINS)
    Path(out).write_text(json.dumps((sums / (counts + 20)).tolist()))


def info(source, _):
    t_s, values = read_walk(source)
    steps, peaks = np.rint(np.diff(t_s) * RATE_HZ), np.fmax.reduce(values)
    print(len(t_s), (steps - 1).sum(), np.isnan(values).sum(0), (values == peaks).sum(0), values.std(0))


def convert(source, out):
    write_table(out, read_table(source))


def simulate(seconds, out):
    """Waves the lattice at a blurred 1/f panorama, with shot noise, and saves compressed counts."""
    from scipy.ndimage import map_coordinates
    from scipy.signal import lfilter

    rng, frames, per_deg = np.random.default_rng(0), int(float(seconds) * RATE_HZ), 2048 / 360
    k = np.hypot(np.fft.fftfreq(1024)[:, None], np.fft.rfftfreq(2048)) + 1e-3
    scene = np.fft.irfft2(np.fft.rfft2(rng.standard_normal((1024, 2048))) / k * np.exp(-2 * (np.pi * 0.5 * per_deg * k) ** 2))
    scene = np.exp(scene / scene.std()).astype(np.float32)
    rates = lfilter([1], np.poly([0.979, 0.979]), rng.standard_normal((frames, 3)), axis=0)
    rates *= [100, 50, 30] / rates.std(0)
    angles = lfilter([1 / RATE_HZ], [1, -0.999], rates, axis=0).astype(np.float32)
    right, up = CENTRES.T.astype(np.float32)

    schema = pa.schema({"counts": pa.list_(pa.int32(), 64)})
    with pa.ipc.new_stream(out, schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as writer:
        for start in range(0, frames, BLOCK):
            yaw, pitch, roll = angles[start : start + BLOCK].T[..., None]
            cos, sin = np.cos(np.radians(roll)), np.sin(np.radians(roll))
            at = [(90 + pitch - up * cos + right * sin) * per_deg, (180 - yaw + right * cos + up * sin) * per_deg]
            light = map_coordinates(scene, at, order=1, mode="grid-wrap") * 1000
            light += np.sqrt(light * 1e-4 + 1) * rng.standard_normal(light.shape, np.float32)
            counts = np.hstack([light, rates[start : start + BLOCK] * 16]).clip(-32768, 32767).astype(np.int32)
            writer.write_batch(pa.record_batch([pa.FixedSizeListArray.from_arrays(counts.ravel(), 64)], schema=schema))


if __name__ == "__main__":
    {job.__name__: job for job in (local, estimate, fit, info, convert, simulate)}[sys.argv[1]](*sys.argv[2:])
