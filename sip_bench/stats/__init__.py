"""Pure functions on numbers. They use `scipy.special`, which loads far faster than its `stats`."""
