# What an x86-64 processor says of itself.
cdef extern from *:
    bint avx2 '__builtin_cpu_supports("avx2")'
    bint bmi2 '__builtin_cpu_supports("bmi2")'
    bint fma '__builtin_cpu_supports("fma")'
    bint avx512vl '__builtin_cpu_supports("avx512vl")'
    bint avx512bw '__builtin_cpu_supports("avx512bw")'
    bint avx512dq '__builtin_cpu_supports("avx512dq")'
    bint avx512vpopcntdq '__builtin_cpu_supports("avx512vpopcntdq")'
