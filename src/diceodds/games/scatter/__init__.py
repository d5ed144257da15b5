"""Where a blast marker lands: the scatter die, and two house rules that do without it."""
