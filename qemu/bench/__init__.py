"""Sets piggy beside Linux's own wrapper. `make bench` runs it."""
