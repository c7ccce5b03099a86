"""Arguments in, text or JSON out. These four functions are the programs' entry points."""

from .boundary import run


def mem_bridge() -> int:
    return run("mem-bridge")


def auto_log() -> int:
    return run("auto_log")


def memory_search() -> int:
    return run("memory_search")


def memcheck() -> int:
    return run("memcheck")
