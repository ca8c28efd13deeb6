"""Every shell and Python block of the README and the manual runs as written, in a folder where the demo has run."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ICHNOS = [sys.executable, "-m", "ichnos"]
# These set the project up or check it. CI and test_installing.py run them.
SETTING_UP = ("make", "pip", "git", ".ci/run", ".ci/slurm")


def blocks(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def run(words, folder):
    ran = subprocess.run(words, cwd=folder, capture_output=True, text=True)
    assert ran.returncode == 0, f"{words}\n{ran.stdout}\n{ran.stderr}"


def serve_briefly(words, folder):
    environment = os.environ | {"BROWSER": "true", "PYTHONUNBUFFERED": "1"}
    with subprocess.Popen(words, cwd=folder, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            assert any("http://" in line for line in server.stdout)
        finally:
            server.kill()


@pytest.fixture(scope="module")
def after_demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    run([*ICHNOS, "demo"], folder)
    shutil.copytree(ROOT / "docs" / "examples", folder / "docs" / "examples")
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_a_pages_examples_run(page, after_demo, tmp_path, request):
    if any("--cluster" in code for _, code in blocks(page)):
        request.getfixturevalue("slurm")
    folder = shutil.copytree(after_demo, tmp_path / "reader")
    for language, code in blocks(page):
        if language == "python":
            run([sys.executable, "-c", code], folder)
            continue
        for words in filter(
            None, (shlex.split(line, comments=True) for line in code.replace("\\\n", " ").splitlines())
        ):
            if words[0] not in SETTING_UP:
                assert words[0] == "ichnos", f"{page.name} runs {words[0]}, which this test cannot check"
                (serve_briefly if words[1] == "serve" else run)([*ICHNOS, *words[1:]], folder)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
