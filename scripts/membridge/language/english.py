"""What features/likeness.py still uses."""

from .english_forms import stem as stem
from .words import ENGLISH, listed

STOP_WORDS = listed(ENGLISH.stop)
