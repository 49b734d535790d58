"""A student's notebook in JupyterLab itself. It is no dependency, so `.ci/run` installs it."""

import json
import os
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from riskbook.book.build import build

pytest.importorskip("jupyterlab")
pytestmark = [pytest.mark.browser, pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")]
PATIENCE_MS = 60_000


@pytest.fixture
def notebook(book, tmp_path):
    """A page on which the student's notebook is open, with a running kernel."""
    build(book, tmp_path / "class", only=["01-coins"], edition="student")
    folders = {f"JUPYTER_{kind}_DIR": str(tmp_path / "jupyter") for kind in ("CONFIG", "DATA", "RUNTIME")}
    command = [
        sys.executable,
        "-m",
        "jupyterlab",
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
    ]
    offline = ["--LabApp.news_url=", "--LabApp.extension_manager=readonly"]
    offline += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    with subprocess.Popen(
        command + offline, cwd=tmp_path / "class/notebooks", env=os.environ | folders
    ) as server:
        try:
            while not list(tmp_path.glob("jupyter/jpserver-*-open.html")):
                assert server.poll() is None
                time.sleep(0.2)
            address = json.loads(next(tmp_path.glob("jupyter/jpserver-*.json")).read_bytes())
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1280, "height": 3000})
                page.set_default_timeout(PATIENCE_MS)
                page.goto(f"{address['url']}lab/tree/01-coins.ipynb?token={address['token']}")
                page.get_by_text("| Idle").wait_for()
                yield page
        finally:
            server.terminate()


def test_a_slider_takes_the_arrow_keys_and_a_check_accepts_the_right_answer(notebook):
    notebook.get_by_role("menuitem", name="Run", exact=True).click()
    notebook.get_by_text("Run All Cells", exact=True).click()
    notebook.get_by_text("Not attempted yet.").wait_for()

    notebook.locator(".slider input").focus()
    for key, value in [("ArrowLeft", "10"), ("ArrowRight", "30"), ("ArrowUp", "100"), ("ArrowDown", "30")]:
        notebook.keyboard.press(key)
        expect(notebook.locator(".slider-frame:visible")).to_have_attribute("data-value", value)
        expect(notebook.locator(".slider input")).to_be_focused()

    answer = (np.random.default_rng(1).random(1000) < 0.5) @ np.sqrt(np.arange(1000))
    notebook.locator(".cm-line", has_text="my_answer = None").click()
    notebook.keyboard.press("End")
    notebook.keyboard.insert_text(f"\nfor seed in range(50): pass\nmy_answer = {answer}")
    notebook.keyboard.press("Control+Enter")
    expect(notebook.locator(".jp-OutputArea", has_text="Right.")).to_be_visible()
