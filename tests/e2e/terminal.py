"""A client's own screen, for what a person types and is asked."""

import time

import rig


class Terminal:
    def __init__(self, home, folder, *command):
        self.tmux = ["tmux", "-S", home / f"tmux-{time.time_ns()}.socket"]
        rig.run(*self.tmux, "new-session", "-d", "-x", "150", "-y", "40", "-c", folder, *command)

    def shows(self, text):
        return text in self.screen()

    def screen(self):
        return rig.run(*self.tmux, "capture-pane", "-p", check=False).stdout

    def wait(self, text):
        try:
            rig.until(lambda: self.shows(text), repr(text))
        except AssertionError:
            print(self.screen())
            raise
        time.sleep(1)

    def type(self, text):
        """Codex drops a key now and then on a busy machine, so a line may need typing again."""

        def is_typed():
            self.press("-l", text)
            for _ in range(50):
                if self.shows(text[-20:]):
                    return True
                time.sleep(0.2)
            self.press("C-u")
            return False

        assert any(is_typed() for _ in range(5)), self.screen()
        time.sleep(1)
        self.press("Enter")

    def paste(self, text):
        rig.run(*self.tmux, "set-buffer", text)
        rig.run(*self.tmux, "paste-buffer", "-p")
        time.sleep(1)

    def press(self, *keys):
        rig.run(*self.tmux, "send-keys", *keys)

    def choose(self, option):
        """A key that comes too soon after the question is dropped, so keep at it."""

        def is_answered():
            if self.shows(f"› {option}"):
                self.press("Enter")
            elif self.shows(option):
                self.press("Down")
            time.sleep(1)
            return not self.shows(option)

        rig.until(lambda: self.shows(option), option)
        rig.until(is_answered, f"an end to {option}")

    def close(self):
        rig.run(*self.tmux, "kill-server", check=False)
