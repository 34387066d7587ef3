"""A private X server, and a viewer on it that is worked by xdotool and read through its title."""

import os
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[2]
GCNSIM = os.environ.get("GCNSIM", str(SOURCES / "build/gcnsim"))

# Only a broken program makes anything wait this long.
PATIENCE_SECONDS = 120

ENDLESS_SHADER = """#version 450
layout(location = 0) out vec4 color;
void main() {
    float x = gl_FragCoord.x;
    while (x > -2.0)
        x = sin(x);
    color = vec4(x);
}
"""


@contextmanager
def process(
    command: list[str], env: dict[str, str] | None = None, cwd: Path | None = None
) -> Iterator[subprocess.Popen[str]]:
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=env, cwd=cwd) as child:
        try:
            yield child
        finally:
            child.terminate()


@contextmanager
def x_server(with_glx: bool = False) -> Iterator[dict[str, str]]:
    """Yields the environment for its clients."""
    options = "-displayfd 1 -nolisten tcp -noreset -screen 0 1920x1080x24"
    options += "" if with_glx else " -extension GLX"
    with process(["Xvfb", *options.split()]) as server:
        assert server.stdout
        number = int(server.stdout.readline())
        # SDL would reach the user's desktop through D-Bus, and leak memory in doing so.
        no_buses = {f"DBUS_{bus}_BUS_ADDRESS": "disabled:" for bus in ("SESSION", "SYSTEM")}
        yield {**os.environ, **no_buses, "DISPLAY": f":{number}", "SDL_VIDEODRIVER": "x11"}


class Viewer:
    def __init__(self, program: subprocess.Popen[str], robot: subprocess.Popen[str], window: str):
        self.program = program
        self.robot = robot
        self.window = window

    def do(self, command: str) -> None:
        """Sends one line of an xdotool script."""
        assert self.robot.stdin
        print(command, file=self.robot.stdin, flush=True)

    def title(self) -> str:
        assert self.robot.stdout
        self.do(f"getwindowname {self.window}")
        return str(self.robot.stdout.readline()).strip()

    def point(self, x: int, y: int) -> None:
        self.do(f"mousemove --window {self.window} {x} {y}")

    def click(self, x: int, y: int) -> None:
        self.point(x, y)
        self.do("click 1")

    def wait(self, pattern: str, pause: float = 0.03) -> re.Match[str]:
        """Returns once the title matches."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (match := re.search(pattern, title := self.title())):
            if self.program.poll() is not None or time.monotonic() > deadline:
                raise AssertionError(f"the title {title!r} never matched {pattern!r}")
            time.sleep(pause)
        return match


def find_window(program: subprocess.Popen[str], env: dict[str, str]) -> str:
    search = ["xdotool", "search", "--onlyvisible", "--name", r"\| gcnsim$"]
    deadline = time.monotonic() + PATIENCE_SECONDS
    while program.poll() is None and time.monotonic() < deadline:
        found = subprocess.run(search, env=env, capture_output=True, text=True, check=False)
        if found.stdout:
            return found.stdout.strip()
        time.sleep(0.1)
    raise AssertionError("no window appeared")


@contextmanager
def open_viewer(env: dict[str, str], folder: Path, *arguments: str) -> Iterator[Viewer]:
    """Fails unless the program ends well when it is asked to."""
    with (
        process([GCNSIM, "view", *arguments], env, folder) as program,
        process(["xdotool", "-"], env) as robot,
    ):
        viewer = Viewer(program, robot, find_window(program, env))
        viewer.do(f"windowfocus --sync {viewer.window}")
        yield viewer
        # The robot must live to release the key, or it would stay down for the next viewer.
        robot.communicate("key q\n", PATIENCE_SECONDS)
        status = program.wait(PATIENCE_SECONDS)
        assert status == 0, f"the viewer ended with status {status}"
