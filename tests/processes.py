"""The `inkloop` command, as users run it."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

COMMAND = [sys.executable, "-m", "inkloop"]
ROOT = Path(__file__).resolve().parents[1]


class Shell(ExitStack):
    """Kills what it started when it closes."""

    def __init__(self, **variables):
        super().__init__()
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("INKLOOP_")}
        self.environment |= {name: str(value) for name, value in variables.items()}

    def attempt(self, *words, **variables):
        command, environment = [*COMMAND, *map(str, words)], self.environment | variables
        return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", timeout=400)

    def run(self, *words, **variables):
        result = self.attempt(*words, **variables)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def json(self, *words):
        return json.loads(self.run(*words, "--json"))

    def refusal(self, *words, **variables):
        """The one line that a command fails with."""
        result = self.attempt(*words, **variables)
        assert result.returncode != 0
        assert result.stdout == ""
        (line,) = result.stderr.splitlines()
        return line

    def start(self, *words, program=COMMAND, **variables):
        command, environment = [*program, *map(str, words)], self.environment | variables
        process = subprocess.Popen(command, env=environment, cwd=ROOT, stdout=subprocess.PIPE, text=True)
        self.enter_context(process)
        self.callback(process.kill)
        return process

    def up(self, *words, program=COMMAND):
        process = self.start("up", "--port", 0, *words, program=program)
        process.link = next(line for line in process.stdout if line.startswith("Sign in: ")).split()[-1]
        return process
