"""Runs `gcnsim view` as a user does: in a real window, and with no display."""

import os
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import ClassVar

from desktop import ENDLESS_SHADER, GCNSIM, SOURCES, open_viewer, x_server

LOST_CLAMP = str(SOURCES / "shaders/bugs/lost-clamp.amber")

# Places in a window of 1280x720.
BUG_BUTTON = (1080, 23)
FIRST_BUG = (800, 83)
WIPE_BUTTON = (355, 23)
GROUND_IN_ACTUAL = (800, 410)
STAGE_SLIDER_START = (519, 672)
SECOND_LAUNCH = (100, 101)


def flat_shader(color: str) -> str:
    return f"#version 450\nlayout(location = 0) out vec4 c;\nvoid main() {{ c = vec4({color}); }}\n"


def png_size(path: Path) -> tuple[int, ...]:
    return struct.unpack(">II", path.read_bytes()[16:24])


class InFolder(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def save(self, text: str, name: str = "my shader.frag") -> str:
        """Replaces the file as editors do."""
        (self.folder / "new").write_text(text)
        (self.folder / "new").replace(self.folder / name)
        return name


class Window(InFolder):
    env: ClassVar[dict[str, str]]

    @classmethod
    def setUpClass(cls) -> None:
        cls.env = cls.enterClassContext(x_server())

    def test_a_wrong_pixel_leads_to_the_lost_clamp(self) -> None:
        with open_viewer(self.env, self.folder, LOST_CLAMP) as viewer:
            viewer.wait(r"picture \| fiji \| ready")
            viewer.point(*BUG_BUTTON)
            viewer.do("click 3")  # would open the menu, which the next click would close
            viewer.click(*BUG_BUTTON)
            viewer.click(*FIRST_BUG)
            viewer.wait(r"side-by-side \| fiji \| lost-clamp \| [\d,]+ pixels differ \| ready")
            viewer.click(*GROUND_IN_ACTUAL)
            actual, reference = viewer.wait(r"parts at (.*), for (.*?) \|").groups()
            self.assertRegex(actual, "^v_mad_f32 ")
            self.assertEqual(reference, actual + " clamp")

            viewer.click(*WIPE_BUTTON)
            viewer.do("key b Up Return")
            viewer.wait(r"wipe \| fiji \| pixel \S+ is \S+ \| at .* ready")

    def test_a_saved_file_reloads_and_an_error_keeps_the_picture(self) -> None:
        name = self.save(flat_shader("1, 0, 0, 1"))
        with open_viewer(self.env, self.folder, name, "--size=16x9", "--pixel=3,4") as viewer:
            viewer.wait("pixel 3,4 is #ff0000")
            self.save(flat_shader("0, 1, 0, 1"))
            viewer.wait("pixel 3,4 is #00ff00")
            self.save(flat_shader("missing"))
            viewer.wait(r"error: .*my shader.frag:3.*missing.* pixel 3,4 is #00ff00")
            self.save(flat_shader("0, 0, 1, 1"))
            viewer.wait(r"fiji \| pixel 3,4 is #0000ff")

    def test_an_endless_shader_is_cancelled_and_replaced(self) -> None:
        name = self.save(ENDLESS_SHADER)
        with open_viewer(self.env, self.folder, name, f"--max-steps={10**15}") as viewer:
            viewer.do("key 4")
            viewer.wait(r"flicker \| fiji \| working")
            viewer.do("key Escape")
            viewer.wait("cancelled")
            viewer.do("key r")
            viewer.wait("working")
            self.save(flat_shader("1"))
            viewer.wait("ready")

    def test_time_chip_and_passes_are_switched(self) -> None:
        name = self.save("void mainImage(out vec4 c, vec2 p) { c = vec4(min(iTime * 9.0, 1.0)); }")
        with open_viewer(self.env, self.folder, name, "--size=16x9", "--pixel=3,4") as viewer:
            viewer.wait("is #000000 .* ready")
            viewer.do("key space")
            viewer.wait("is #ffffff .* fps")
            viewer.do("key Home")
            viewer.wait("is #000000")
            viewer.do("key c Down Return")
            viewer.wait("polaris10")
            viewer.do("key p Return Escape")
            viewer.wait("no pixel differs .* ready")
            viewer.do("key Escape")
            viewer.wait(r"no pixel differs \| ready")
            viewer.click(*STAGE_SLIDER_START)
            viewer.wait(r"after read-spirv \| no pixel differs")

    def test_an_included_file_reloads(self) -> None:
        self.save("#define COLOR 1, 0, 0, 1\n", "lib.glsl")
        name = self.save(flat_shader("COLOR").replace("\n", '\n#include "lib.glsl"\n', 1))
        with open_viewer(self.env, self.folder, name, "--size=16x9", "--pixel=3,4") as viewer:
            viewer.wait("is #ff0000")
            self.save("#define COLOR 0, 1, 0, 1\n", "lib.glsl")
            viewer.wait("is #00ff00")

    def test_a_drag_moves_imouse(self) -> None:
        shader = "void mainImage(out vec4 c, vec2 p) { c = vec4(step(vec3(12, 6, 0), iMouse.xyz), 1); }"
        with open_viewer(self.env, self.folder, self.save(shader), "--size=16x9", "--pixel=3,4") as viewer:
            viewer.wait("is #0000ff .* ready")
            viewer.point(640, 190)
            viewer.do("mousedown 1")
            viewer.point(820, 90)
            viewer.wait("pixel 3,4 is #ffffff")
            viewer.do("mouseup 1")
            viewer.wait("pixel 3,4 is #ffff00")

    def test_launches_and_their_images_are_stepped_through(self) -> None:
        scene = str(SOURCES / "shaders/bugs/wbinvl1-vol.amber")
        with open_viewer(self.env, self.folder, scene) as viewer:
            viewer.wait("ready")
            viewer.click(*SECOND_LAUNCH)
            viewer.wait(r"launch 2 \| colour 0: \w+ \| ready")
            viewer.do("key ctrl+Up")
            viewer.wait(r"launch 1 \| .*ready")
            viewer.do("key End")
            viewer.wait(r"fiji \| ready")

    def test_the_screenshot_key_saves_the_resized_window(self) -> None:
        with open_viewer(self.env, self.folder, self.save(flat_shader("1"))) as viewer:
            viewer.do(f"windowsize --sync {viewer.window} 1100 600")
            viewer.do("key 3")
            viewer.wait("wipe")
            viewer.do("key s 5")
            viewer.wait("difference")
        self.assertEqual(png_size(self.folder / "gcnsim-1.png"), (1100, 600))


class Screenshot(InFolder):
    def view(self, *arguments: str, program: str = GCNSIM) -> tuple[int, str]:
        env = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
        command = [program, "view", *arguments]
        done = subprocess.run(
            command, env=env, cwd=self.folder, capture_output=True, text=True, check=False
        )
        return done.returncode, done.stdout + done.stderr

    def test_without_a_display_it_says_what_to_use(self) -> None:
        status, text = self.view(LOST_CLAMP)
        self.assertEqual(status, 2)
        self.assertIn("--screenshot", text)

    def test_without_the_viewer_it_says_what_is_missing(self) -> None:
        alone = self.folder / "gcnsim"
        alone.write_bytes(Path(GCNSIM).read_bytes())
        alone.chmod(0o700)
        status, text = self.view(LOST_CLAMP, program=str(alone))
        self.assertEqual(status, 3)
        self.assertIn("SDL2", text)

    def test_two_files_are_compared_at_their_worst_pixel(self) -> None:
        old = self.save(flat_shader("0, 0, 0, 1"), "old.frag")
        new = self.save(flat_shader("gl_FragCoord.x * gl_FragCoord.y / 14.0, 0, 0, 1"), "new.frag")
        options = ["--size=4x4", "--window=1920x1080", "--press=w", "--screenshot=a.png"]
        status, text = self.view(old, new, *options)
        self.assertEqual(status, 0, text)
        self.assertIn("16 pixels differ | pixel 3,3 is #df0000 | parts at v_mul_f32", text)
        self.assertEqual(png_size(self.folder / "a.png"), (1920, 1080))

    def test_every_mode_and_overlay_looks_different(self) -> None:
        name, pictures = self.save(flat_shader("gl_FragCoord.xyzw / 9.0")), set()
        for keys in "12345678cbp?":
            status, text = self.view(name, "--size=16x9", f"--press={keys}", "--screenshot=a.ppm")
            self.assertEqual(status, 0, text)
            below_toolbar = 1280 * 3 * 48
            pictures.add((self.folder / "a.ppm").read_bytes()[below_toolbar:])
        self.assertGreaterEqual(len(pictures), 11)  # flicker starts on the actual picture

    def test_a_state_draws_a_frame(self) -> None:
        self.save("v_mov_b32 v0, s0\nexp mrt0 v0, v0, v0, v0 done vm\ns_endpgm\n", "ps.s")
        self.save('{"stage": "fragment", "rsrc2": 2, "registers": {"s0": 0.2}}', "s.json")
        status, text = self.view("ps.s", "--state=s.json", "--pixel=600,300", "--screenshot=a.ppm")
        self.assertEqual(status, 0, text)
        self.assertIn("pixel 600,300 is #333333 | at v_mov_b32", text)

    def test_bad_input_is_named(self) -> None:
        broken = self.save(flat_shader("missing"))
        for arguments, wanted in [
            (["absent.frag"], "absent.frag: No such file"),
            ([broken], "my shader.frag:3"),
            ([LOST_CLAMP, "--mode=x"], "side-by-side"),
            ([LOST_CLAMP, "--pixel=7"], "X,Y"),
            ([LOST_CLAMP, "--pixel=9999,1"], "outside the picture"),
            ([LOST_CLAMP, "--launch=9"], "there are only 1"),
            ([LOST_CLAMP, "--window=9x9"], "1024x576"),
            ([LOST_CLAMP, "--inject=x"], "there is no bug"),
            ([LOST_CLAMP, broken, "--size=8x8"], "draws 8x8"),
        ]:
            status, text = self.view(*arguments, "--screenshot=a.ppm")
            self.assertEqual(status, 2, text)
            self.assertIn(wanted, text)
