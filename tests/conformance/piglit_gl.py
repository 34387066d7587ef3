#!/usr/bin/env python3
"""Runs piglit's quick_shader and quick_gl through radeonsi under `gcnsim exec`. Prints the failures,
grouped by cause, and a table. A checker finding counts as a failure. Tests that the driver skips are
left out of the pass rate, and so are failures that llvmpipe or a real card shares."""

import argparse
import ast
import collections
import concurrent.futures
import dataclasses
import enum
import gzip
import json
import os
import pathlib
import random
import re
import signal
import subprocess
import sys
import threading
import xml.etree.ElementTree

from piglit import PIGLIT, ROOT, first_match

SUITES = ("quick_shader", "quick_gl")
CORE, STAGES = "core", "stages"  # the tests that need none of FEATURES, and the rest
REQUIRED_RATES = {("quick_shader", CORE): 99.5, ("quick_shader", STAGES): 99.0,
                  ("quick_gl", CORE): 97.0, ("quick_gl", STAGES): 93.0}
SCRIPTS_PER_PROCESS = 50
WALL_SECONDS_PER_CPU_SECOND = 10

# What a test needs besides vertex, pixel and compute shaders: by its command, and by its script.
FEATURES = {
    "geometry": (r"geom|(?<![a-z])gs(?![a-z])|adj-prims|layered-rendering|emitstream|"
                 r"arb_viewport_array-(render|depth_range)|invocation-id|program-two-side",
                 r"^\[geometry shader"),
    "tessellation": (r"tessellation_shader|(?<![a-z])(tcs|tes|tess)(?![a-z])", r"^\[tessellation"),
    "stream-out": (r"transform.?feedback|xfb", r"^xfb "),
    "multisampling": (r"multisampl|msaa|samples(=|_identical)|2dms|sample_(shading|locations)|"
                      r"texturesamples|image_samples|alpha.to.coverage|interpolateat|"
                      r"(up|down)sample|post_depth_coverage|smooth|(?<![a-z])aa(?![a-z])",
                      r"^fb ms |2DMS"),
}

# Mesa's lists of what real cards fail, for the chips of each generation.
CARD_LISTS = {
    "tahiti|pitcairn": "gfx6-*-fail.csv",
    "bonaire|hawaii": "gfx7-*-fail.csv",
    "tonga|fiji|polaris": "gfx8-*-fail.csv",
    "vega": "gfx9-vega*-fail.csv",
}


class Verdict(enum.Enum):
    PASS = "pass"
    FAIL = "fail"
    SKIP = "skip"
    LLVMPIPE = "llvmpipe fails"
    CARD = "card fails"


@dataclasses.dataclass(frozen=True)
class Test:
    suite: str
    name: str
    command: tuple[str, ...]
    needs_x: bool
    wants_window: bool
    group: str = CORE
    checked: bool = False

    def family(self) -> str:
        """Tests that one generator or one program makes."""
        if self.suite == "quick_shader":
            return os.path.dirname(self.command[1])
        return self.command[0]


@dataclasses.dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    cause: str = ""
    output: str = ""
    seconds: float = 0


@dataclasses.dataclass(frozen=True)
class Run:
    status: int
    output: str
    seconds: float


def read_suite(piglit: pathlib.Path, suite: str) -> list[Test]:
    tests = []
    with gzip.open(piglit / f"tests/{suite}.xml.gz") as file:
        for node in xml.etree.ElementTree.parse(file).getroot():
            options = {o.attrib["name"]: o.attrib["value"] for o in node.findall("option")}
            command = ast.literal_eval(options["command"])
            if node.get("type") == "gl_builtin":
                command[1] = str(piglit / "tests" / command[1])
            window = options["run_concurrent"] != "True"
            command += ["-auto"] if window else ["-auto", "-fbo"]
            needs_x = "require_platforms" in options or command[0].startswith("egl")
            tests.append(Test(suite, node.attrib["name"], tuple(command), needs_x, window))
    return sorted(tests, key=lambda test: test.name)


def features_of(piglit: pathlib.Path, test: Test) -> set[str]:
    if test.suite == "quick_shader":
        script = (piglit / test.command[1]).read_text(errors="replace")
        found = {name for name, (_, line) in FEATURES.items() if re.search(line, script, re.M)}
    else:
        words = " ".join([test.name, *test.command]).lower()
        found = {name for name, (word, _) in FEATURES.items() if re.search(word, words)}
    return found or {CORE}


def shuffle(tests: list[Test], seed: int, stratified: bool) -> list[Test]:
    """Stratified, a family of n tests comes up in proportion to the square root of n."""
    sizes = collections.Counter(test.family() for test in tests)
    generator = random.Random(seed)
    return sorted(tests, key=lambda test: generator.expovariate(
        sizes[test.family()] ** -0.5 if stratified else 1))


def choose(options: argparse.Namespace, suite: str) -> list[Test]:
    """A sample has that many tests of each group. Each shard has its share of the checked ones."""
    tests = [test for test in read_suite(options.piglit, suite)
             if re.search(options.pattern, test.name)]
    if options.sample:
        tests = shuffle(tests, options.seed, options.stratified)
    groups: dict[str, list[Test]] = {CORE: [], STAGES: []}
    for test in tests:
        features = features_of(options.piglit, test)
        group = CORE if CORE in features else STAGES
        number = len(groups[group])
        if number != options.sample and (not options.feature or features & set(options.feature)):
            checked = options.check_every > 0 and number % options.check_every == 0
            groups[group].append(dataclasses.replace(test, group=group, checked=checked))
    shard, shards = options.shard
    return [test for number, test in enumerate(groups[CORE] + groups[STAGES])
            if number // max(options.check_every, 1) % shards == shard - 1]


def batches(tests: list[Test]) -> list[list[Test]]:
    """Loading Mesa is most of a script's time, so the scripts of a folder share processes."""
    alike = collections.defaultdict(list)
    for test in tests:
        shares = test.suite == "quick_shader"
        alike[(test.command[0], test.family(), test.checked) if shares else test].append(test)
    return [group[first:first + SCRIPTS_PER_PROCESS] for group in alike.values()
            for first in range(0, len(group), SCRIPTS_PER_PROCESS)]


def execute(options: argparse.Namespace, command: list[str], platform: str = "surfaceless_egl",
            **variables: str) -> Run:
    """The limit is on CPU time, so that a busy machine does not change the results."""
    environment = {**os.environ, "PIGLIT_PLATFORM": platform, "PIGLIT_NO_WINDOW": "1",
                   "PIGLIT_SOURCE_DIR": str(options.piglit),
                   "MESA_SHADER_CACHE_DIR": str(options.folder), **variables}
    limits = ["prlimit", "--core=0", f"--cpu={options.timeout}:{options.timeout + 1}"]
    with subprocess.Popen([*limits, *command], cwd=options.piglit, env=environment,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, process_group=0) as child:
        watchdog = threading.Timer(options.timeout * WALL_SECONDS_PER_CPU_SECOND,
                                   os.killpg, (child.pid, signal.SIGXCPU))
        watchdog.start()
        assert child.stdout
        output = child.stdout.read().decode(errors="replace")
        _, status, usage = os.wait4(child.pid, 0)
        watchdog.cancel()
        child.returncode = os.waitstatus_to_exitcode(status)
    return Run(child.returncode, output, usage.ru_utime + usage.ru_stime)


def complaint_in(output: str) -> str:
    return first_match(r"^gcnsim: (?!warning)(?:findings .*\n|\S+ (?=was killed))?(.*)", output)


def judge(run: Run) -> Outcome:
    result = first_match(r'^PIGLIT: \{"result": "(\w+)"', run.output)
    if run.status in (-signal.SIGXCPU, 128 + signal.SIGXCPU):
        cause = "out of time"
    elif complaint := complaint_in(run.output):
        cause = re.sub(r"\b(0x[0-9a-f]+|(?<=[a-z] )\d+)\b", "N", complaint)
    elif result in ("pass", "warn") and run.status == 0:
        return Outcome(Verdict.PASS, seconds=run.seconds)
    elif result == "skip":
        return Outcome(Verdict.SKIP, seconds=run.seconds)
    else:
        cause = "a wrong result" if result == "fail" else f"ended with status {run.status}"
    return Outcome(Verdict.FAIL, cause, run.output[-2000:], run.seconds)


def run_test(options: argparse.Namespace, before: list[str], test: Test,
             **variables: str) -> Outcome:
    program = options.piglit / "bin" / test.command[0]
    uses_x = (test.needs_x or test.wants_window) and "DISPLAY" in os.environ
    if not program.exists() or (test.needs_x and not uses_x):
        return Outcome(Verdict.SKIP)
    return judge(execute(options, [*before, str(program), *test.command[1:]],
                         "mixed_glx_egl" if uses_x else "surfaceless_egl", **variables))


def run_together(options: argparse.Namespace, before: list[str],
                 tests: list[Test]) -> dict[Test, Outcome]:
    """The scripts that pass in one process. None counts unless that ends well, with no finding."""
    run = execute(options, [*before, str(options.piglit / "bin" / tests[0].command[0]),
                            *(test.command[1] for test in tests), "-auto", "-fbo", "-report-subtests"])
    if run.status != 0 or complaint_in(run.output):
        return {}
    passed = re.findall(r'^PIGLIT: \{"subtest": \{"(.*)" : "pass"\}\}', run.output, re.M)
    return {test: Outcome(Verdict.PASS, seconds=run.seconds / len(tests)) for test in tests
            if pathlib.Path(test.command[1]).stem in passed}


def renderer(options: argparse.Namespace, before: list[str], **variables: str) -> str:
    command = [*before, str(options.piglit / "bin/glinfo"), "-auto", "-fbo"]
    output = execute(options, command, **variables).output
    names = [first_match(rf"^GL_{key}\s*= (.*)", output) for key in ("RENDERER", "VERSION")]
    return ", ".join(names) if all(names) else f"none: {output}"


class Llvmpipe:
    """Is asked only about failures. Its verdicts are kept from run to run."""

    VARIABLES = {"LIBGL_ALWAYS_SOFTWARE": "1", "GALLIUM_DRIVER": "llvmpipe"}

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.path = options.folder / "llvmpipe.jsonl"
        self.name = renderer(options, [], **self.VARIABLES)
        lines = self.path.read_text().splitlines() if self.path.exists() else []
        self.known = {test: fails for name, test, fails in map(json.loads, lines)
                      if name == self.name}

    def fails(self, test: Test) -> bool:
        if test.name not in self.known:
            outcome = run_test(self.options, [], test, **self.VARIABLES)
            self.known[test.name] = (outcome.verdict is Verdict.FAIL
                                     and outcome.cause != "out of time")
            with self.path.open("a") as file:
                print(json.dumps([self.name, test.name, self.known[test.name]]), file=file)
        return bool(self.known[test.name])


def card_failures(options: argparse.Namespace, chip: str) -> set[str]:
    """Mesa 22 has one list for zink on RADV, and later versions one for each of a few chips."""
    patterns = ([f"zink/ci/zink-radv{name}-fails.txt" for name in ("", f"-{chip}")] if options.zink else
                [f"radeonsi/ci/{name}" for chips, name in CARD_LISTS.items() if re.match(chips, chip)])
    paths = [path for source in options.mesa_source for pattern in patterns
             for path in (source / "src/gallium/drivers").glob(pattern)]
    return {line.rpartition(",")[0].lower()
            for path in paths for line in path.read_text().splitlines()}


def simulator(options: argparse.Namespace, chip: str, checked: bool) -> list[str]:
    engine = [] if checked else ["--fast", "--threads", "1"]
    zink = ["env", "MESA_LOADER_DRIVER_OVERRIDE=zink", "GALLIUM_DRIVER=zink"]
    return [str(options.gcnsim), "exec", "--gpu", chip, *engine, "--", *(zink if options.zink else [])]


class Journal:
    """Has a line of JSON for each outcome as it comes, from which a run can be resumed."""

    def __init__(self, path: pathlib.Path, resume: bool) -> None:
        self.path = path
        self.lock = threading.Lock()
        lines = path.read_text().splitlines() if resume and path.exists() else []
        self.entries = {(entry["test"], entry["checked"]): entry for entry in map(json.loads, lines)}
        path.write_text("".join(json.dumps(entry) + "\n" for entry in self.entries.values()))

    def settled(self, test: Test) -> Outcome | None:
        entry = self.entries.get((test.name, test.checked))
        if entry is None or entry["verdict"] not in (Verdict.PASS.value, Verdict.SKIP.value):
            return None
        return Outcome(Verdict(entry["verdict"]))

    def add(self, test: Test, outcome: Outcome) -> None:
        entry = {"test": test.name, "checked": test.checked, "command": test.command,
                 **dataclasses.asdict(outcome), "verdict": outcome.verdict.value}
        with self.lock, self.path.open("a") as file:
            print(json.dumps(entry), file=file)


def run_suite(options: argparse.Namespace, llvmpipe: Llvmpipe, chip: str,
              tests: list[Test]) -> dict[Test, Outcome]:
    on_card = card_failures(options, chip)
    journal = Journal(options.folder / f"{chip}-{tests[0].suite}.jsonl", options.resume)
    outcomes = {test: outcome for test in tests if (outcome := journal.settled(test))}

    def run_alone(before: list[str], test: Test) -> Outcome:
        outcome = run_test(options, before, test)
        if outcome.verdict is Verdict.FAIL and test.name.lower() in on_card:
            return dataclasses.replace(outcome, verdict=Verdict.CARD)
        if outcome.verdict is Verdict.FAIL and llvmpipe.fails(test):
            return dataclasses.replace(outcome, verdict=Verdict.LLVMPIPE)
        return outcome

    def run(batch: list[Test]) -> None:
        before = simulator(options, chip, batch[0].checked)
        passes = run_together(options, before, batch) if len(batch) > 1 else {}
        for test in batch:
            outcomes[test] = passes.get(test) or run_alone(before, test)
            journal.add(test, outcomes[test])

    with concurrent.futures.ThreadPoolExecutor(options.jobs) as pool:
        list(pool.map(run, batches([test for test in tests if test not in outcomes])))
    return outcomes


def print_failures(outcomes: dict[Test, Outcome]) -> None:
    causes = collections.defaultdict(list)
    for test, outcome in outcomes.items():
        if outcome.verdict is Verdict.FAIL:
            causes[outcome.cause].append(test.name)
    for cause, names in sorted(causes.items(), key=lambda item: (-len(item[1]), item[0])):
        print(f"{len(names):6}  {cause}", *sorted(names), sep="\n          ", flush=True)


def pass_rate(counts: collections.Counter[Verdict]) -> float:
    return 100 * counts[Verdict.PASS] / max(counts[Verdict.PASS] + counts[Verdict.FAIL], 1)


def print_table(results: dict[tuple[str, str, str], collections.Counter[Verdict]]) -> None:
    widths = {verdict: max(len(verdict.value), 5) + 2 for verdict in Verdict}
    headings = "".join(f"{verdict.value:>{width}}" for verdict, width in widths.items())
    print(f"\n{'chip':11}{'suite':14}{'group':6}{headings}{'pass rate':>11}{'required':>10}")
    for (chip, suite, group), counts in sorted(results.items()):
        columns = "".join(f"{counts[verdict]:{width}}" for verdict, width in widths.items())
        print(f"{chip:11}{suite:14}{group:6}{columns}{pass_rate(counts):10.2f}%"
              f"{REQUIRED_RATES[suite, group]:9.1f}%")


def parse_shard(text: str) -> tuple[int, int]:
    shard, shards = map(int, text.split("/"))
    if not 1 <= shard <= shards:
        raise ValueError(text)
    return shard, shards


def absolute(text: str) -> pathlib.Path:
    return pathlib.Path(text).resolve()


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("pattern", nargs="?", default="", help="run the tests whose names match")
    add("--suite", action="append", choices=SUITES, help="default: both")
    add("--feature", action="append", choices=[CORE, *FEATURES],
        help=f"run only the tests that need it; {CORE} is those that need none of the others")
    add("--gpu", action="append", help="may be repeated (default: polaris10)")
    add("--shard", type=parse_shard, default=(1, 1), metavar="K/N", help="run the Kth of N parts")
    add("--sample", type=int, metavar="N", help="run N random tests of each group of each suite")
    add("--seed", type=int, default=1)
    add("--stratified", action="store_true", help="sample less of the large generated families")
    add("--check-every", type=int, default=1, metavar="N",
        help="give every Nth test the accurate engine and its checkers, and the rest the fast one")
    add("--fast", action="store_const", dest="check_every", const=0, help="use no checkers")
    add("--zink", action="store_true", help="test RADV and ACO, through zink")
    add("--mesa-source", type=absolute, action="append", default=[], metavar="FOLDER",
        help="leave out the failures that this Mesa lists for real cards")
    add("--resume", action="store_true",
        help="keep the passes and skips of the last run in the folder, and run the rest")
    add("--timeout", type=int, default=120, help="CPU seconds for each test")
    add("--jobs", type=int, default=os.cpu_count())
    add("--folder", type=absolute, default=ROOT / "build/piglit-gl", help="for logs and caches")
    add("--gcnsim", type=absolute, default=ROOT / "build/gcnsim")
    add("--piglit", type=absolute, default=PIGLIT, help="piglit's folder")
    options = parser.parse_args()
    if not (options.piglit / "bin").is_dir():
        parser.error(f"piglit is not installed in {options.piglit}")
    for source in options.mesa_source:
        if not (source / "src/gallium/drivers/radeonsi/ci").is_dir():
            parser.error(f"{source} has no lists of radeonsi's failures")
    return options


def main() -> int:
    options = parse_options()
    options.folder.mkdir(parents=True, exist_ok=True)
    suites = {suite: tests for suite in options.suite or SUITES
              if (tests := choose(options, suite))}
    if not suites:
        sys.exit("no test matches")
    llvmpipe = Llvmpipe(options)
    results: dict[tuple[str, str, str], collections.Counter[Verdict]]
    results = collections.defaultdict(collections.Counter)
    for chip in options.gpu or ["polaris10"]:
        name = renderer(options, simulator(options, chip, False))
        if not name.startswith("zink (AMD" if options.zink else "AMD") or chip not in name.lower():
            sys.exit(f"the renderer is not {chip}, but {name}")
        for suite, tests in suites.items():
            print(f"{len(tests)} tests of {suite} on {name}", flush=True)
            outcomes = run_suite(options, llvmpipe, chip, tests)
            print_failures(outcomes)
            for test, outcome in outcomes.items():
                results[chip, suite, test.group][outcome.verdict] += 1
    print_table(results)
    return int(any(counts[Verdict.FAIL] and pass_rate(counts) < REQUIRED_RATES[suite, group]
                   for (_, suite, group), counts in results.items()))


if __name__ == "__main__":
    sys.exit(main())
