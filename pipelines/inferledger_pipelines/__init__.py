"""Jobs and their triggers, and the same jobs run in one process."""
