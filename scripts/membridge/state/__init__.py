"""What we keep about memory. None of it holds a note's words."""
