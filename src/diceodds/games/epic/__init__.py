"""Epic Armageddon. Section numbers are those of the NetEA tournament rules."""
