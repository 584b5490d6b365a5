"""Sets the project up in a virtual environment of pinned versions, and runs its chores there.

    python3 tools/dev.py demo            a recorded, verified run, with picture and viewer, in out/
    python3 tools/dev.py test [ARG...]   the tests; arguments go to pytest
    python3 tools/dev.py lint            ruff, mypy and import-linter
    python3 tools/dev.py bench [ARG...]  the benchmarks; `bench --help` lists them
    python3 tools/dev.py soak [ARG...]   a long run with invariants; `soak --help` explains
    python3 tools/dev.py chaos [ARG...]  random commands over mixed loads; `chaos --help` explains
    python3 tools/dev.py trials [ARG...] crimes and witnesses over many seeds; see `trials --help`
    python3 tools/dev.py install-check   the demo from a wheel, and from the last commit by git URL
    python3 tools/dev.py portability [PYTHON...]   the goldens, on other Pythons and other settings

It needs only the standard library, and keeps to syntax that an old Python can read far enough to
say that it is too old.
"""

import hashlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(
        f"vw-runtime needs Python 3.11 or later, and this is {sys.version.split()[0]}; "
        "run this command with a newer one, such as python3.13"
    )

ROOT = Path(__file__).resolve().parent.parent
DEV_PINS = ROOT / "requirements" / "dev.txt"
PEER_PINS = ROOT / "requirements" / "peers.txt"
DEMO = (
    "run street --record street.vwr",
    "verify street.vwr",
    "log street.vwr --event task.started",
    "picture street.vwr -o street.png",
    "view street.vwr -o street.html",
)
LOG_LINES_SHOWN = 8
GOLDENS = "tests/test_bundled.py"
# Settings that must change no bit, each with the tests that pin that.
ELSEWHERE: tuple[tuple[dict[str, str], str], ...] = (
    ({}, GOLDENS),
    ({"NUMBA_CPU_NAME": "generic"}, GOLDENS),
    ({"NUMBA_DISABLE_JIT": "1"}, f"{GOLDENS}::test_a_little_of_everything"),
)


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def run(*command: str | Path, folder: Path = ROOT) -> None:
    subprocess.run(command, cwd=folder, check=True)


def program(venv: Path, name: str) -> Path:
    return venv / "Scripts" / f"{name}.exe" if sys.platform == "win32" else venv / "bin" / name


def make_venv(venv: Path, python: str = sys.executable) -> None:
    if subprocess.run([python, "-m", "venv", venv]).returncode:
        sys.exit(f"could not make {venv}; on Debian or Ubuntu, install python3-venv first")


def pip(venv: Path, *arguments: str | Path) -> None:
    run(program(venv, "python"), "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments)


def prepared(name: str = ".venv", *, with_peers: bool = False) -> Path:
    """The environment, installed again only if the pins or the project's place have changed."""
    venv = ROOT / name
    sources = [ROOT / "pyproject.toml", DEV_PINS, *([PEER_PINS] if with_peers else [])]
    wanted = hashlib.sha256(b"".join([bytes(ROOT), *map(Path.read_bytes, sources)])).hexdigest()
    stamp = venv / "installed-pins.sha256"
    usable = program(venv, "python").exists() and program(venv, "pip").exists()
    if usable and stamp.exists() and stamp.read_text() == wanted:
        return venv
    say(f"Installing the pinned packages into {name} ...")
    stamp.unlink(missing_ok=True)
    if not usable:
        make_venv(venv)
    pip(venv, "install", "--requirement", DEV_PINS)
    if with_peers:
        pip(venv, "install", "--no-deps", "--requirement", PEER_PINS)
    pip(venv, "install", "--no-deps", "--no-build-isolation", "--editable", ROOT)
    stamp.write_text(wanted)
    return venv


def run_demo(venv: Path, folder: Path, *, opens_browser: bool) -> None:
    folder.mkdir(exist_ok=True)
    for line in DEMO:
        say(f"\n$ vw {line}")
        command: list[str | Path] = [program(venv, "vw"), *line.split()]
        if line.startswith("view") and not opens_browser:
            command.append("--no-open")
        if line.startswith("log"):
            log = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout
            sys.stdout.buffer.writelines(log.splitlines(keepends=True)[:LOG_LINES_SHOWN])
            sys.stdout.buffer.flush()
        else:
            run(*command, folder=folder)


def demo() -> None:
    run_demo(prepared(), ROOT / "out", opens_browser=sys.stdout.isatty())
    say(f"\nThe recording, its picture and its viewer (street.html) are in {ROOT / 'out'}")


def test(arguments: list[str]) -> None:
    # Starting workers costs more than it saves on a selection, and rules out a debugger.
    whole_suite = arguments in ([], ["--no-skips"])
    workers = ["-n", "2", "--dist", "worksteal"] if whole_suite else []
    run(program(prepared(), "python"), "-m", "pytest", *workers, *arguments)


def lint() -> None:
    """Every linter runs, even after one has failed."""
    venv = prepared()
    failed = []
    for line in ("ruff check", "ruff format --check", "mypy", "lint-imports"):
        say(f"\n$ {line}")
        name, *arguments = line.split()
        if subprocess.run([program(venv, name), *arguments], cwd=ROOT).returncode:
            failed.append(line)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


def run_tool(venv: Path, module: str, arguments: list[str]) -> None:
    os.environ["PYTHONPATH"] = str(ROOT / "tools")
    run(program(venv, "python"), "-m", module, *arguments, folder=Path.cwd())


def bench(arguments: list[str]) -> None:
    run_tool(prepared(".venv-bench", with_peers=True), "bench", arguments)


def soak(arguments: list[str]) -> None:
    run_tool(prepared(), "soak", arguments)


def chaos(arguments: list[str]) -> None:
    run_tool(prepared(), "soak.chaos", arguments)


def trials(arguments: list[str]) -> None:
    run_tool(prepared(), "soak.law", arguments)


def install_check() -> None:
    os.environ.pop("PYTHONPATH", None)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        pip(prepared(), "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", scratch, ROOT)
        (wheel,) = scratch.glob("*.whl")
        for kind, source in (("wheel", str(wheel)), ("git", f"git+{ROOT.as_uri()}")):
            say(f"\nInstalling {source} into a clean environment ...")
            venv = scratch / f"{kind}-venv"
            make_venv(venv)
            pip(venv, "install", "--constraint", DEV_PINS, source)
            os.environ["VW_CACHE_DIR"] = str(scratch / f"{kind}-cache")
            run_demo(venv, scratch / f"{kind}-demo", opens_browser=False)


def portability(pythons: list[str]) -> None:
    """Each Python gets an empty cache, so it bakes its own cities too."""
    pytest = ("-m", "pytest", "-q", "-n", "2", "--dist", "worksteal")
    with tempfile.TemporaryDirectory() as name:
        runs = [(prepared(), *each) for each in ELSEWHERE]
        for number, python in enumerate(pythons):
            say(f"Installing the pinned packages for {python} ...")
            make_venv(venv := Path(name, f"venv-{number}"), python)
            pip(venv, "install", "--requirement", DEV_PINS)
            pip(venv, "install", "--no-deps", "--no-build-isolation", "--editable", ROOT)
            runs.append((venv, {}, GOLDENS))
        for venv, variables, tests in runs:
            say(f"\n{' '.join(map('='.join, variables.items()))}")
            run(program(venv, "python"), "--version")
            cache = {"VW_CACHE_DIR": str(Path(name, f"cache-of-{venv.name}"))}
            command: list[str | Path] = [program(venv, "python"), *pytest, tests]
            subprocess.run(command, cwd=ROOT, check=True, env=os.environ | cache | variables)


def main(words: list[str]) -> int:
    plain = {"demo": demo, "lint": lint, "install-check": install_check}
    with_arguments: dict[str, Callable[[list[str]], None]] = {
        chore.__name__: chore for chore in (test, bench, soak, chaos, trials, portability)
    }
    try:
        if len(words) == 1 and words[0] in plain:
            plain[words[0]]()
        elif words and words[0] in with_arguments:
            with_arguments[words[0]](words[1:])
        else:
            say(__doc__.rpartition("\n\n")[0])
            return 0 if words in (["-h"], ["--help"]) else 2
    except subprocess.CalledProcessError as error:
        say(f"failed: {' '.join(map(str, error.cmd))}")
        return error.returncode
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
