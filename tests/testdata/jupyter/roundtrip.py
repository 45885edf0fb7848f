"""Prints the median round trip of a trivial cell in microseconds, for gpurepl and for IPython, taking turns."""

import statistics
import sys
import time

from jupyter_client.manager import start_new_kernel

kernels = [start_new_kernel(kernel_name=name) for name in ("gpurepl", "python3")]
times = [[] for _ in kernels]
for _ in range(20 + int(sys.argv[1])):
    for (_, client), taken in zip(kernels, times):
        start = time.perf_counter()
        reply = client.execute_interactive("1 + 1", output_hook=lambda _: None)
        taken.append(time.perf_counter() - start)
        assert reply["content"]["status"] == "ok"
print(*(statistics.median(taken[20:]) * 1e6 for taken in times))
for manager, client in kernels:
    client.stop_channels()
    manager.shutdown_kernel(now=True)
