"""An exported page, open in a browser."""


class Page:
    def __init__(self, driver, path):
        self.driver, self.path = driver, path
        driver.get(path.as_uri())

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def one(self, selector):
        (found,) = self.all(selector)
        return found

    def texts(self, selector):
        script = "return Array.from(document.querySelectorAll(arguments[0]), e => e.textContent)"
        return [text.strip() for text in self.driver.execute_script(script, selector)]

    def switch(self, name):
        return self.all(".switch")[
            [title.split(",")[0] for title in self.texts(".switch title")].index(name)
        ]

    def press(self, *keys):
        from selenium.webdriver.common.keys import Keys

        for key in keys:
            self.driver.switch_to.active_element.send_keys(getattr(Keys, key))

    def count_switches_placed_apart(self):
        script = """const picture = document.getElementById("picture").viewBox.baseVal;
            const boxes = Array.from(document.querySelectorAll(".switch rect"), (e) => e.getBBox());
            const meet = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width &&
                a.y < b.y + b.height && b.y < a.y + a.height;
            return boxes.filter((a) => a.x >= 0 && a.x + a.width <= picture.width &&
                a.y + a.height <= picture.height &&
                !boxes.some((b) => a !== b && meet(a, b))).length"""
        return self.driver.execute_script(script)
