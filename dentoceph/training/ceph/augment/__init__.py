"""One imagined scan of a labelled head: another build, side, field of view, scanner and grey scale."""
