"""Pure functions on numbers, on `scipy.special`: it loads on first use, and faster than `stats`."""
