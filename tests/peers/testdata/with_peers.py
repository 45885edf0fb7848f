"""Times CuPy or torch as algo.go and cg.go time gpurepl: with_peers.py cupy|torch SIZE..."""
import sys
import time


def measure(name, call, wait, calls, each=1):
    for run in range(8):
        wait()
        start = time.perf_counter()
        for _ in range(calls if run else 1):
            call()
        wait()
        if run:
            print((time.perf_counter() - start) / calls / each * 1e6, name + "-us")


def with_cupy(n):
    import cupy as cp

    x = cp.random.random(n, dtype=cp.float32)
    keys = cp.random.randint(0, 2**31 - 1, n, dtype=cp.int32) - cp.random.randint(0, 2**31 - 1, n, dtype=cp.int32)
    runs = cp.arange(n, dtype=cp.int32) // 1000
    bins = cp.random.randint(0, 256, n, dtype=cp.int32)

    def sort_by_key():
        order = cp.argsort(keys)
        return keys[order], x[order]

    def top_k():
        top = cp.argpartition(x, n - 100)[n - 100:]
        top = top[cp.argsort(x[top])[::-1]]
        return x[top], top

    def reduce_by_key():
        starts = cp.flatnonzero(cp.concatenate((cp.ones(1, bool), runs[1:] != runs[:-1])))
        return runs[starts], cp.add.reduceat(x, starts)

    return cp.cuda.Device().synchronize, {
        "sum": lambda: float(x.sum()),
        "array-sum": lambda: float(x.sum()),
        "scan": lambda: cp.cumsum(x),
        "filter": lambda: x[x > 0.5],
        "sort": lambda: cp.sort(keys),
        "sort-floats": lambda: cp.sort(x),
        "sort-by-key": sort_by_key,
        "top-k": top_k,
        "reduce-by-key": reduce_by_key,
        "histogram": lambda: cp.bincount(bins, minlength=256),
    }


def with_torch(n):
    import torch

    x = torch.rand(n, device="cuda")
    keys = torch.randint(-2**31, 2**31 - 1, (n,), dtype=torch.int32, device="cuda")
    runs = torch.arange(n, dtype=torch.int32, device="cuda") // 1000
    bins = torch.randint(0, 256, (n,), dtype=torch.int32, device="cuda")

    def reduce_by_key():
        firsts, lengths = torch.unique_consecutive(runs, return_counts=True)
        return firsts, torch.segment_reduce(x, "sum", lengths=lengths, unsafe=True)

    return torch.cuda.synchronize, {
        "sum": lambda: float(x.sum()),
        "array-sum": lambda: float(x.sum()),
        "scan": lambda: torch.cumsum(x, 0),
        "filter": lambda: x[x > 0.5],
        "sort": lambda: torch.sort(keys),
        "sort-floats": lambda: torch.sort(x),
        "sort-by-key": lambda: torch.sort(keys, stable=True),  # the indices stand for the values
        "top-k": lambda: torch.topk(x, 100),
        "reduce-by-key": reduce_by_key,
        "histogram": lambda: torch.bincount(bins, minlength=256),
    }


def conjugate_gradient(side=256, iterations=200):
    import cupy as cp

    n = side * side
    laplace = cp.ElementwiseKernel(
        "raw float64 p, int32 w", "float64 q",
        "int x = i % w, y = i / w;"
        "q = 4*p[i] - (x ? p[i-1] : 0) - (x < w-1 ? p[i+1] : 0) - (y ? p[i-w] : 0) - (y < w-1 ? p[i+w] : 0)")

    def solve():
        x, r, p, q = cp.zeros(n), cp.ones(n), cp.ones(n), cp.zeros(n)
        rr = r @ r
        for _ in range(iterations):
            laplace(p, side, q)
            a = rr / (p @ q)
            x += a * p
            r -= a * q
            rr, before = r @ r, rr
            p = r + rr / before * p
        return float(rr) ** 0.5

    measure("cg/iteration", solve, cp.cuda.Device().synchronize, 1, iterations)
    print(solve(), "cg/residual")


peer = {"cupy": with_cupy, "torch": with_torch}[sys.argv[1]]
for size in map(int, sys.argv[2:]):
    synchronize, jobs = peer(size)
    for job, function in jobs.items():
        measure(f"{job}/{size}", function, synchronize, max(2, min(50, 2**28 // size)))
if peer is with_cupy:
    conjugate_gradient()
