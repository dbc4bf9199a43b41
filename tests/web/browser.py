"""The built page in headless Chromium, opened from the disk as a visitor might."""

import os
import shutil
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.support.ui import Select, WebDriverWait

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "build" / "web" / "hornbeam.html"
# Only turns a hang into a failure; no test asserts a speed.
PATIENCE = 120
os.environ.update(SE_AVOID_STATS="true", SE_OFFLINE="true")


class Page:
    def __init__(self, downloads=None):
        options = webdriver.ChromeOptions()
        for flag in ("headless=new", "no-sandbox", "disable-component-update"):
            options.add_argument("--" + flag)
        options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
        options.add_argument("--window-size=1280,900")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        if downloads:
            options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        service = webdriver.ChromeService(shutil.which("chromedriver"))
        self.driver = webdriver.Chrome(options, service)
        self.driver.set_script_timeout(PATIENCE)
        self.open()

    def open(self):
        self.driver.get(PAGE.as_uri())
        self.settle()

    def __getitem__(self, selector):
        return self.driver.find_element("css selector", selector)

    def value(self, expression):
        return self.driver.execute_script("return " + expression)

    def until(self, condition):
        WebDriverWait(self.driver, PATIENCE, 0.01).until(lambda _: condition())

    def settle(self):
        """Until it is the visitor's turn, or the game is over."""
        self.until(
            lambda: self.value(
                "document.body.ariaBusy == 'false' && !/…/.test($('status').textContent)"
            )
        )

    def click(self, selector):
        self[selector].click()
        self.settle()

    def press(self, *points):
        for point in points:
            self.click(f"[data-point={point}]")

    def choose(self, **choices):
        for name, value in choices.items():
            Select(self["#" + name.replace("_", "-")]).select_by_value(value)
            self.settle()

    def type(self, selector, text):
        self[selector].send_keys(str(text))
        self.settle()

    def ask(self, action, **details):
        """Straight to the worker."""
        return self.driver.execute_script("return engine.ask(...arguments)", action, details)
