"""Arabic."""

from . import Language

ARABIC = Language(
    stop="ما ماذا من متى اين كيف كم هل لماذا في على الى عن مع هو هي انا نحن هذا هذه كان و او لا",
    own="انا نحن",
    negations="لا لم لن ليس",
    prefixes="وال بال فال كال لل ال",
    endings="ات ون ين ها هم ة ه ي",
)
