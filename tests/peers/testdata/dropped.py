"""CuPy's side of dropped.go."""
import time

import cupy as cp

ROUNDS = 1000
sync = cp.cuda.runtime.deviceSynchronize

for n in (1 << 10, 1 << 20, 1 << 24):
    a, b = cp.zeros(n, cp.float32), cp.ones(n, cp.float32)
    a = a + b
    for _ in range(3):
        sync()
        start = time.perf_counter()
        for _ in range(ROUNDS):
            a = a + b
        sync()
        print((time.perf_counter() - start) * 1e6 / ROUNDS, f"us-for-{n}")
    assert a[-1] == 1 + 3 * ROUNDS
print(cp.get_default_memory_pool().total_bytes() >> 20, "MiB")
