#!/usr/bin/env python3
"""Measures the real window under Xvfb: how fast shaders play at 640x360, and how soon a key is
answered while one renders. The answer is a new title, which is set after the window is drawn."""

import argparse
import os
import tempfile
import time
from pathlib import Path
from statistics import median

from desktop import ENDLESS_SHADER, SOURCES, Viewer, open_viewer, x_server

PLAYED = ["weave.frag", "ripples.amber", "julia.frag", "knot.amber"]
PLAY_SECONDS = 3
KEY_PRESSES = 40


def cpu_seconds(viewer: Viewer, only_window_thread: bool = False) -> float:
    pid = viewer.program.pid
    stat = Path(f"/proc/{pid}/task/{pid}/stat" if only_window_thread else f"/proc/{pid}/stat")
    user, system = stat.read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def measure_play(viewer: Viewer) -> str:
    rates = []
    viewer.wait("fps")
    start, cpu_start = time.monotonic(), cpu_seconds(viewer)
    for _ in range(PLAY_SECONDS):
        time.sleep(1)
        rates.append(float(viewer.wait(r"([\d.]+) fps")[1]))
    rate = sum(rates) / len(rates)
    cores = (cpu_seconds(viewer) - cpu_start) / (time.monotonic() - start)
    return f"{rate:5.1f} fps on {cores:.2f} cores: {1000 * cores / rate:5.1f} ms of CPU a frame"


def measure_keys(viewer: Viewer) -> str:
    delays = []
    cpu_start = cpu_seconds(viewer, only_window_thread=True)
    for press in range(KEY_PRESSES):
        key, mode = ("1", "picture") if press % 2 else ("2", "side-by-side")
        start = time.monotonic()
        viewer.do(f"key --delay 0 {key}")
        viewer.wait(rf"\| {mode} \|", pause=0.001)
        delays.append(1000 * (time.monotonic() - start))
        time.sleep(0.05)
    cpu = 1000 * (cpu_seconds(viewer, only_window_thread=True) - cpu_start) / KEY_PRESSES
    return f"median {median(delays):.0f} ms, worst {max(delays):.0f} ms; {cpu:.1f} ms of CPU a key"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--window", default="1280x720", metavar="WxH")
    window = f"--window={parser.parse_args().window}"
    gallery = SOURCES / "shaders"
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    with x_server() as env, tempfile.TemporaryDirectory() as folder:
        for name in PLAYED:
            with open_viewer(env, gallery, name, window) as viewer:
                print(f"play {name:14} {measure_play(viewer)}", flush=True)
        with open_viewer(env, gallery, "gyroid.frag", window) as viewer:
            viewer.wait("fps")
            print(f"keys {'gyroid.frag':14} {measure_keys(viewer)}", flush=True)
        endless = Path(folder, "endless.frag")
        endless.write_text(ENDLESS_SHADER)
        with open_viewer(env, gallery, str(endless), window, f"--max-steps={10**15}") as viewer:
            print(f"keys {endless.name:14} {measure_keys(viewer)}")


if __name__ == "__main__":
    main()
