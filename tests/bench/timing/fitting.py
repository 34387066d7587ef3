"""Fits the constants of isa/timing.def by Newton's method, with one run for each derivative."""

from collections.abc import Callable
from dataclasses import dataclass

Settings = dict[str, int]
Errors = dict[str, float]  # by row: the logarithm of predicted over measured

THROUGHPUTS = ("stream", "strided", "program", "scratch", "fill")

# The constants that act on some chips alone; the calibration has no others with these memories.
HBM_CHIPS, HBM2_CHIPS = {"fiji"}, {"vega10", "vega20"}
GDDR5_CHIPS = {"tahiti", "bonaire", "hawaii", "tonga", "polaris10"}
ACTS_ON = {
    "gddr5-percent": GDDR5_CHIPS | {"carrizo"},
    "write-gap-ps": GDDR5_CHIPS,
    "hbm-percent": HBM_CHIPS,
    "hbm2-percent": HBM2_CHIPS,
}

# The classes that each constant can move.
BEARS_ON = {
    "submit-ns": ("launch", "program"),
    "resubmit-ns": ("program",),
    "lds-cycles": ("lds",),
    "l1-cycles": ("latency", "program"),
    "gfx9-l1-cycles": ("latency",),
    "l2-cycles": ("latency", "program"),
    "gfx9-l2-cycles": ("latency",),
    "dram-ns": ("latency", "program"),
    "gddr5-percent": THROUGHPUTS,
    "hbm-percent": THROUGHPUTS,
    "hbm2-percent": THROUGHPUTS,
    "write-gap-ps": THROUGHPUTS,
    "write-burst": THROUGHPUTS,
}

# An error counts by its size, not its square, once it is past this, so that one row cannot rule.
SMALL_ERROR = 0.03
# The weight of a first guess that is off by its own scale, beside a class that is off by 100%.
GUESS_WEIGHT = 0.002
SWEEPS = 200
LEAST_SCALE = 16  # a constant and its first guess may both be 0


@dataclass(frozen=True)
class Constant:
    name: str
    value: int
    guess: int

    @property
    def scale(self) -> int:
        return max(self.value, self.guess, LEAST_SCALE)

    @property
    def step(self) -> int:
        return -5 if self.name.endswith("percent") else self.scale // 4

    def clamp(self, value: float) -> float:
        """To a range in which the derivatives can be trusted."""
        most = 100 if self.name.endswith("percent") else 2 * self.scale
        return min(max(value, min(self.value, self.guess) / 2), most)


def derivatives(
    constants: list[Constant], errors: Errors, measure: Callable[[Settings], Errors]
) -> dict[str, Errors]:
    def along(constant: Constant) -> Errors:
        moved = measure({constant.name: constant.value + constant.step})
        return {row: (error - errors[row]) / constant.step for row, error in moved.items()}

    return {constant.name: along(constant) for constant in constants}


def fit(
    constants: list[Constant], errors: Errors, slopes: dict[str, Errors], weights: Errors
) -> Settings:
    """Minimises the weighted errors of the rows in `weights`, a constant at a time."""
    values = {constant.name: float(constant.value) for constant in constants}
    left = {row: errors[row] for row in weights}

    for constant in constants * SWEEPS:
        slope = {row: rate for row, rate in slopes[constant.name].items() if row in weights}
        pull = {row: weights[row] / max(abs(left[row]), SMALL_ERROR) for row in slope}
        spring = GUESS_WEIGHT / constant.scale**2
        value = values[constant.name]
        gradient = spring * (value - constant.guess)
        gradient += sum(pull[row] * slope[row] * left[row] for row in slope)
        curvature = spring + sum(pull[row] * slope[row] ** 2 for row in slope)
        values[constant.name] = constant.clamp(value - gradient / curvature)
        for row in slope:
            left[row] += slope[row] * (values[constant.name] - value)
    return {name: round(value) for name, value in values.items()}
