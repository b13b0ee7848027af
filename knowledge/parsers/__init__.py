"""The shared parsers: repaired lines in, typed facts out. They never give advice."""
