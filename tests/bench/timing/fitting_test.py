#!/usr/bin/env python3
"""The fit finds the constants of a linear model, also where they and their first guesses are 0."""

import unittest

from fitting import Constant, Errors, Settings, derivatives, fit

RATES = {"gap": {"gap-ps": 0.02}, "latency": {"cycles": 0.01}, "both": {"gap-ps": 0.01, "cycles": 0.005}}


def fitted(constants: list[Constant], truth: Settings, rows: list[str]) -> Settings:
    def measure(moved: Settings) -> Errors:
        values = {constant.name: constant.value for constant in constants} | moved
        return {row: sum(rate * (values[name] - truth[name]) for name, rate in rates.items())
                for row, rates in RATES.items()}

    errors = measure({})
    return fit(constants, errors, derivatives(constants, errors, measure), dict.fromkeys(rows, 1.0))


class Fitting(unittest.TestCase):
    CONSTANTS = [Constant("gap-ps", 0, 0), Constant("cycles", 100, 100)]

    def test_a_constant_can_leave_zero(self) -> None:
        truth = {"gap-ps": 10, "cycles": 120}
        self.assertEqual(fitted(self.CONSTANTS, truth, list(RATES)), truth)

    def test_a_constant_stops_at_zero(self) -> None:
        self.assertEqual(fitted(self.CONSTANTS, {"gap-ps": -10, "cycles": 120}, ["gap", "latency"]),
                         {"gap-ps": 0, "cycles": 120})

    def test_a_constant_whose_rows_are_held_out_returns_to_its_guess(self) -> None:
        for value in (0, 40):
            constants = [Constant("gap-ps", value, 0), Constant("cycles", 100, 100)]
            self.assertEqual(fitted(constants, {"gap-ps": 10, "cycles": 80}, ["latency"]),
                             {"gap-ps": 0, "cycles": 80})


if __name__ == "__main__":
    unittest.main()
