"""Run a command with a set clock, a fault at its Nth write or in its fork, or many signals."""

import errno
import os
import runpy
import signal
import sys
import time

if "TEST_NOW" in os.environ:
    # With a step, time passes between any two looks at the clock.
    clock = [float(os.environ["TEST_NOW"])]

    def now():
        clock[0] += float(os.environ.get("TEST_STEP", 0))
        return clock[0]

    time.time = now

if "TEST_FAULT" in os.environ:
    kind, number = os.environ["TEST_FAULT"].split()
    calls = [0]

    def faulty(real):
        def call(*args):
            if real.__name__ == "write" and args[0] in (1, 2):
                return real(*args)
            calls[0] += 1
            # A full disk stays full; the other faults strike once.
            if calls[0] == int(number) or (kind == "full" and calls[0] > int(number)):
                if real.__name__ == "write":
                    real(args[0], args[1][: len(args[1]) // 2])
                if kind == "kill":
                    os.kill(os.getpid(), signal.SIGKILL)
                code = errno.ENOSPC if kind == "full" else errno.EIO
                raise OSError(code, os.strerror(code))
            return real(*args)

        return call

    os.write, os.replace, os.fsync = map(faulty, (os.write, os.replace, os.fsync))

if "TEST_FORK" in os.environ:
    # The second process is refused, or is killed as it starts.
    real_fork = os.fork

    def fork():
        if os.environ["TEST_FORK"] == "refused":
            raise OSError(errno.EAGAIN, os.strerror(errno.EAGAIN))
        return real_fork() or os.kill(os.getpid(), signal.SIGKILL)

    os.fork = fork

if "TEST_SIGNALS" in os.environ:
    # SIGTERM before every line of the process, once the function of that name has returned.
    armed = []

    def trace(frame, event, _):
        if event == "return" and frame.f_code.co_name == os.environ["TEST_SIGNALS"]:
            armed.append(True)
        if armed and event == "line" and callable(signal.getsignal(signal.SIGTERM)):
            signal.raise_signal(signal.SIGTERM)
        return trace

    sys.settrace(trace)

sys.argv = sys.argv[1:]
sys.path[0] = os.path.dirname(os.path.realpath(sys.argv[0]))
runpy.run_path(sys.argv[0], run_name="__main__")
