from parstools.kernels.types cimport Index, IntPtr

cdef inline Index find(IntPtr leader, Index member) noexcept nogil:
    # The end of the chain of leaders, which is halved on the way.
    while leader[member] != member:
        leader[member] = leader[leader[member]]
        member = leader[member]
    return member
