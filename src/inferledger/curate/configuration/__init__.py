"""How a run was configured: reading the files, tying one to the run, and using its values."""
