"""Run Sip Bench from a checkout, on a machine that has only Python and pip.

python3 start.py            the dashboard
python3 start.py test       the tests; further arguments go to pytest
python3 start.py browser    download a Chromium for the browser tests
python3 start.py COMMAND    any `sip-benchmark` command
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent
UV_FOLDER = CHECKOUT / ".uv"


def find_uv() -> str:
    """uv goes into the checkout, because many systems forbid pip to install anywhere else."""
    programs = os.pathsep.join(str(UV_FOLDER / name) for name in ("bin", "Scripts"))
    if uv := shutil.which("uv", path=programs):
        return uv
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--upgrade", "--target"]
    subprocess.run([*install, str(UV_FOLDER), "uv"], check=True, stdout=sys.stderr)
    return shutil.which("uv", path=programs) or sys.exit(f"pip put no uv in {UV_FOLDER}.")


def main(arguments: list[str]) -> None:
    if arguments[:1] == ["test"]:
        os.chdir(CHECKOUT)
        # Many tests wait on other processes, so a third worker pays even on two cores.
        program = ["pytest", "--numprocesses", "3", "--dist", "worksteal", *arguments[1:]]
    elif arguments == ["browser"]:
        program = ["playwright", "install", "chromium"]
    else:
        program = ["--no-dev", "sip-benchmark", *arguments]
    command = [find_uv(), "run", "--frozen", "--project", str(CHECKOUT), *program]
    if sys.platform == "win32":
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


if __name__ == "__main__":
    main(sys.argv[1:])
