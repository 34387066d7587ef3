#!/usr/bin/env python3
"""Measures the real window under Xvfb: how fast shaders play at 640x360, and how soon a key is
answered while one renders, and in a capture of 5,000 draws. The answer is a new title, which is set
after the window is drawn."""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from desktop import ENDLESS_SHADER, GCNSIM, SOURCES, Viewer, open_viewer, x_server

PLAYED = ["weave.frag", "ripples.amber", "julia.frag", "knot.amber"]
PLAY_SECONDS = 3
KEY_PRESSES = 40
MANY_DRAWS = "glmark2 -s 640x480 -b ideas:nframes=28:speed=10"
FIRST_LAUNCH = 4000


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
    return f"{describe(delays)}; {cpu:.1f} ms of CPU a key"


def describe(delays: list[float]) -> str:
    return f"median {median(delays):.0f} ms, worst {max(delays):.0f} ms"


def measure_steps(viewer: Viewer, key: str) -> str:
    """Times the new selection, and then its picture."""
    answers, pictures = [], []
    cpu_start = cpu_seconds(viewer, only_window_thread=True)
    for _ in range(KEY_PRESSES):
        event = viewer.wait(r"(launch|frame) \d+ ")[0]
        start = time.monotonic()
        viewer.do(f"key --delay 0 {key}")
        viewer.wait(rf"^(?!.*{event})", pause=0.001)
        answers.append(1000 * (time.monotonic() - start))
        viewer.wait(r"^(?!.*replaying)", pause=0.001)
        pictures.append(1000 * (time.monotonic() - start))
        time.sleep(0.05)
    cpu = 1000 * (cpu_seconds(viewer, only_window_thread=True) - cpu_start) / KEY_PRESSES
    return f"{describe(answers)}; {cpu:.1f} ms of CPU a key; picture {describe(pictures)}"


def measure_capture(env: dict[str, str], folder: Path, window: str) -> None:
    command = [GCNSIM, "exec", "--fast", "--capture=many.gcncap", "--", *MANY_DRAWS.split()]
    subprocess.run(command, env=env, cwd=folder, capture_output=True, check=True)
    with open_viewer(env, folder, "many.gcncap", f"--launch={FIRST_LAUNCH}", window) as viewer:
        viewer.wait("ready")
        print(f"keys {'5,000 draws':14} {measure_keys(viewer)}", flush=True)
        for name, key in [("next launch", "greater"), ("launch before", "ctrl+Up")]:
            print(f"keys {name:14} {measure_steps(viewer, key)}", flush=True)
            viewer.do("key comma")
            viewer.wait(r"frame \d+ .*ready")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--window", default="1280x720", metavar="WxH")
    parser.add_argument("--capture-only", action="store_true")
    arguments = parser.parse_args()
    window = f"--window={arguments.window}"
    gallery = SOURCES / "shaders"
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    with x_server(with_glx=True) as env, tempfile.TemporaryDirectory() as folder:
        measure_capture(env, Path(folder), window)
        if arguments.capture_only:
            return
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
