import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from helpers import ROOT


def test_the_tutorial_runs_as_written(tmp_path):
    folder = shutil.copytree(ROOT / "examples", tmp_path / "examples")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    blocks = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
    assert blocks[-1][0] == "text"
    for language, code in blocks[:-1]:
        command = [{"sh": "sh", "python": sys.executable}[language], "-c", code]
        output = subprocess.check_output(command, cwd=folder, env=environment, text=True)
    assert output == blocks[-1][1]
