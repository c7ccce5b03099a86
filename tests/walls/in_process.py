"""The real commands, run inside the test's process, for tests that need thousands of them."""

import io
import os
import subprocess
from unittest import mock

from membridge.commands import main
from support import PROGRAMS, Box, epoch


class QuickBox(Box):
    def run(self, name, *args, code=0, stdin="", env=None, cwd=None):
        words = [*([] if name in PROGRAMS else ["mem-bridge"]), name, *map(str, args)]
        written = {1: [], 2: []}
        before = os.getcwd()
        os.chdir(cwd or self.home)
        try:
            with (
                mock.patch.dict(os.environ, self.env | (env or {}), clear=True),
                mock.patch("time.time", lambda: epoch(self.now)),
                mock.patch("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()))),
                mock.patch("os.fsync", lambda fd: None),
                mock.patch.object(main, "_write", lambda fd, text: written[fd].append(text)),
            ):
                returned = main.run(words[0], words[1:])
        finally:
            os.chdir(before)
        out, err = ("".join(f"{text}\n" for text in written[fd]) for fd in (1, 2))
        done = subprocess.CompletedProcess(words, returned, out, err)
        assert "internal error" not in err and code in (None, returned), done
        return done
