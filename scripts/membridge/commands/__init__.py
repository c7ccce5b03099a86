"""Arguments in, text or JSON out. These four are the programs' entry points."""

from functools import partial

from .main import main

mem_bridge = partial(main, "mem-bridge")
auto_log = partial(main, "auto_log")
memory_search = partial(main, "memory_search")
memcheck = partial(main, "memcheck")
