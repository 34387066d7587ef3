#!/usr/bin/env python3
"""checks_test.py BUILD: the benchmark gives no time for a wrong result."""

import sys
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

from cases import Kernel, Scene, pictures_match
from processes import HERE, Failure, Setup

FAST = Setup(Path(sys.argv.pop(1)).resolve(), fast=True)


class Checks(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_another_kernels_buffers_are_refused(self) -> None:
        kernel = Kernel(FAST.build, self.folder, "copy", 1)
        replace(kernel, name="triad").peer()
        with self.assertRaisesRegex(Failure, "argument 0 differs"):
            kernel.steady(FAST)

    def test_another_scenes_picture_is_refused(self) -> None:
        scene = Scene(FAST.build, self.folder, HERE / "gradient.frag")
        replace(scene, scene=HERE / "scenes/dials.frag").peer()
        with self.assertRaisesRegex(Failure, "is not lavapipe's"):
            scene.steady(FAST)

    def test_a_few_pixels_may_differ_and_all_may_by_a_little(self) -> None:
        def picture(wrong_pixels: int, by: int) -> bytes:
            pixels = bytes([10, 10 + by, 10]) * wrong_pixels
            return b"P6\n40 25\n255\n" + pixels.ljust(3000, bytes([10]))

        self.assertTrue(pictures_match(picture(1000, 2), picture(0, 0)))
        self.assertTrue(pictures_match(picture(4, 200), picture(0, 0)))
        self.assertFalse(pictures_match(picture(6, 3), picture(0, 0)))


if __name__ == "__main__":
    unittest.main()
