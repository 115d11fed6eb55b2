"""One person at a keyboard, in Chromium or in Firefox. Only what the typing tests need is here."""

import os
from contextlib import contextmanager

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from tests.api import eventually
from tests.servers import program

NO_TRAFFIC_OF_ITS_OWN = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}
SELENIUM_KEYS = {"ArrowLeft": "LEFT", "ArrowRight": "RIGHT", "ArrowUp": "UP", "ArrowDown": "DOWN", "Enter": "RETURN"}
TEXT = "document.querySelector('.sheet textarea')"


@contextmanager
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = os.environ.get("FIREFOX") or str(program("firefox").with_name("FirefoxApp") / "firefox")
    options.add_argument("-headless")
    for name, value in NO_TRAFFIC_OF_ITS_OWN.items():
        options.set_preference(name, value)
    service = webdriver.FirefoxService(os.environ.get("GECKODRIVER") or str(program("geckodriver")))
    with webdriver.Firefox(options, service) as driver:
        driver.set_window_size(1366, 850)
        yield driver


class Typist:
    def until(self, expression, expected=True):
        try:
            eventually(lambda: self.evaluate(expression) == expected, seconds=60)
        except AssertionError:
            assert self.evaluate(expression) == expected, expression

    def sees(self, text):
        self.until(f"{TEXT}?.value", text)

    def finds(self, selector):
        self.until(f"Boolean(document.querySelector({selector!r}))")

    def open(self, url):
        self.goto(url)
        self.until(f"document.activeElement === {TEXT} && Boolean(document.querySelector('.strip [data-state]'))")


class InChromium(Typist):
    def __init__(self, page):
        self.page, self.tabs = page, [page]

    def goto(self, url):
        self.page.goto(url)

    def evaluate(self, expression):
        return self.page.evaluate(expression)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def type(self, text):
        self.page.keyboard.type(text)

    def click(self, selector):
        self.page.locator(selector).first.click()

    def go_to_tab(self, index):
        if index == len(self.tabs):
            self.tabs.append(self.page.context.new_page())
        self.page = self.tabs[index]
        self.page.bring_to_front()


class InFirefox(Typist):
    def __init__(self, driver):
        self.driver = driver

    def goto(self, url):
        self.driver.get(url)

    def evaluate(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def press(self, *keys):
        actions = ActionChains(self.driver)
        for key in keys:
            held = [getattr(Keys, SELENIUM_KEYS.get(name, name.upper()), name) for name in key.split("+")]
            for name in held:
                actions.key_down(name)
            for name in reversed(held):
                actions.key_up(name)
        actions.perform()

    def type(self, text):
        ActionChains(self.driver).send_keys(text.replace("\n", Keys.RETURN)).perform()

    def click(self, selector):
        self.finds(selector)
        self.driver.find_element(By.CSS_SELECTOR, selector).click()

    def go_to_tab(self, index):
        if index == len(self.driver.window_handles):
            self.driver.switch_to.new_window("tab")
        self.driver.switch_to.window(self.driver.window_handles[index])
