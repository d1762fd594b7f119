"""A job that reports where it ran. Workers import it, so it has a light module of its own."""

import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

from relex.errors import RelexError


@dataclass
class Probe:
    note: Path
    wait_for: Path | None = None
    fails: bool = False
    deaths: int = 0

    def run(self):
        with self.note.open("a") as note:
            print(os.getpid(), file=note)
        if self.fails:
            raise RelexError("a plain message")
        if len(self.note.read_text().split()) <= self.deaths:
            os.kill(os.getpid(), signal.SIGKILL)
        for _ in range(600):
            if self.wait_for and not self.wait_for.exists():
                time.sleep(0.1)
