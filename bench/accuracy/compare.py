#!/usr/bin/env python3
"""Compares `ommatid estimate` with OpenCV's Lucas-Kanade on simulated walks, and prints a Markdown table.

Needs NumPy and OpenCV: Debian's python3-opencv, or conda-forge's opencv.
"""

import argparse
import itertools
import os
import resource
import subprocess
import tempfile
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # idle threads would spin, and count against the peer

import numpy as np

import peer

RATE_HZ = 1000
SETTLING_FRAMES = 500
AXES = ("yaw", "pitch", "roll")
CONDITIONS = {
    "daylight": [],
    "dusk": ["--photons=2000"],
    "flicker": ["--flicker=0.1"],
    "uncalibrated": ["--gain-spread=0.03"],
    "dead-pixels": ["--dead-pixels=2"],
    "uneven-fibres": ["--gain-spread=0.3"],
}


def run(*command):
    """Runs a command, and returns the CPU time that it took, in seconds."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def read_table(path):
    return np.genfromtxt(path, delimiter=",", names=True)


def skill(rates, truth):
    """Returns the variance of the truth over the mean square error."""
    return truth[SETTLING_FRAMES:].var() / np.mean((rates - truth)[SETTLING_FRAMES:] ** 2)


def measure(ommatid, flags):
    """Simulates one walk, and returns both sides' figures for it."""
    with tempfile.TemporaryDirectory() as folder:
        recording, table, result = (Path(folder, name) for name in ("walk.arrows", "walk.csv", "rates.csv"))
        run(ommatid, "simulate", "--out", recording, *flags)
        run(ommatid, "convert", recording, "--out", table)
        field_s = run(ommatid, "estimate", recording, "--estimator=field", "--out", result)
        walk, field = read_table(table), read_table(result)

    light = np.column_stack([walk[f"pd{pixel:02}"] for pixel in range(61)])
    start_s = time.process_time()
    tracked = peer.track_yaw(light, RATE_HZ)
    peer_s = time.process_time() - start_s

    truth = walk["gyro_yaw_dps"]
    figures = {axis: skill(field[f"{axis}_dps"], walk[f"gyro_{axis}_dps"]) for axis in AXES}
    return figures | {
        "peer": skill(peer.with_hindsight(tracked, truth), truth),
        "covered": np.mean((abs(field["yaw_dps"] - truth) < 2 * field["yaw_sd_dps"])[SETTLING_FRAMES:]),
        "field_us": field_s / len(walk) * 1e6,
        "peer_us": peer_s / len(walk) * 1e6,
    }


def geometric_mean(walks, figure):
    return np.exp(np.mean([np.log(walk[figure]) for walk in walks]))


def print_row(condition, walks):
    yaw, pitch, roll, peer_yaw = (geometric_mean(walks, figure) for figure in (*AXES, "peer"))
    least = min(walk["yaw"] / walk["peer"] for walk in walks)
    covered = np.mean([walk["covered"] for walk in walks])
    print(
        f"| {condition} | {yaw:.0f} | {peer_yaw:.0f} | {yaw / peer_yaw:.1f} | {least:.1f} | {pitch:.0f} | {roll:.1f} | {covered:.0%} |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ommatid", type=Path, help="the built program")
    parser.add_argument("--scenes", nargs="+", default=[None], metavar="HDR", help="panoramas (default: the built-in wood)")
    parser.add_argument("--motions", nargs="+", default=[None], metavar="CSV", help="traces, used in turn (default: drawn)")
    parser.add_argument("--conditions", nargs="+", default=list(CONDITIONS), choices=CONDITIONS, help="(default: all)")
    parser.add_argument("--walks", type=int, default=6, help="walks in each scene and condition (default: 6)")
    parser.add_argument("--seconds", type=int, default=15, help="length of a walk (default: 15)")
    args = parser.parse_args()

    walks = []
    scenes = (scene for scene in args.scenes for _ in range(args.walks))
    for seed, (scene, motion) in enumerate(zip(scenes, itertools.cycle(args.motions)), start=1):
        flags = {"seed": seed, "duration": f"{args.seconds}s", "scene": scene, "motion": motion}
        walks.append([f"--{name}={value}" for name, value in flags.items() if value])

    print("| Condition | Yaw skill | OpenCV | Ratio | Least ratio | Pitch skill | Roll skill | Yaw within 2 s.d. |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    everything = []
    for condition in args.conditions:
        figures = [measure(args.ommatid.resolve(), walk + CONDITIONS[condition]) for walk in walks]
        print_row(condition, figures)
        everything += figures
    field_us, peer_us = (np.median([walk[figure] for walk in everything]) for figure in ("field_us", "peer_us"))
    print(f"\nCPU time a frame: field {field_us:.1f} us, OpenCV {peer_us:.1f} us, ratio {field_us / peer_us:.2f}")


if __name__ == "__main__":
    main()
