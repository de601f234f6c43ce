# How a site's states are written in bit planes, for distances.
cdef enum:
    BINARY = 0   # the state's number
    MASKED = 1   # the same, then a plane that marks the called cells
    ONE_HOT = 2  # a plane for each state, for sites with state sets
