"""Text that some page, format or terminal would like to take for something else."""

MARKUP = "a | b `c` <b>d</b> ![e](http://127.0.0.1:9/e.png) $5 and $6 :red[f] :smile: *g* &amp;"
FORMULA = "=1+1"
CONTROLS = "\x1b[2J\x07 \x00 \ud83d"
