"""cuBLAS and Triton on the work of the Go programs here. Each line is a name and its microseconds."""
import importlib.util
import statistics
import tempfile
import time

import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor


@triton.jit(do_not_specialize=["M", "N", "K"])
def matmul_kernel(A, B, C, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr, PARTS: tl.constexpr):
    down, across = tl.cdiv(M, BM), tl.cdiv(N, BN)
    for t in tl.range(tl.program_id(0), down * across, tl.num_programs(0), flatten=True):
        top = t // (16 * across) * 16
        height = tl.minimum(16, down - top)
        m0 = (top + (t - top * across) % height) * BM
        n0 = (t - top * across) // height * BN
        total = tl.zeros((BM, BN), tl.float32)
        for s in range(tl.cdiv(K, BK)):
            total = tl.dot(A.load([m0, s * BK]), B.load([s * BK, n0]), total)
        result = total.to(tl.bfloat16)
        if PARTS == 1:
            C.store([m0, n0], result)
        else:  # half the staging memory, which leaves room for a fourth stage
            left, right = result.reshape(BM, 2, BN // 2).permute(0, 2, 1).split()
            C.store([m0, n0], left)
            C.store([m0, n0 + BN // 2], right)


MATMUL_CONFIG = (128, 256, 64, 2, 8, 4, 1)  # BM, BN, BK, parts, warps, stages, blocks a multiprocessor


def matmul(a, b, c, config):
    bm, bn, bk, parts, warps, stages, resident = config
    (m, k), n = a.shape, b.shape[1]
    blocks = min(triton.cdiv(m, bm) * triton.cdiv(n, bn), resident * torch.cuda.get_device_properties(0).multi_processor_count)
    maps = [TensorDescriptor.from_tensor(x, box) for x, box in ((a, [bm, bk]), (b, [bk, bn]), (c, [bm, bn // parts]))]
    matmul_kernel[(blocks,)](*maps, m, n, k, bm, bn, bk, parts, num_warps=warps, num_stages=stages)
    return c


@triton.jit
def absorb(q, K, V, out, peak, weight, head0, row0, start, end, scale, BM: tl.constexpr, BN: tl.constexpr, MASK: tl.constexpr,
           ROLES: tl.constexpr = False):
    """Takes the keys from start to end into a running softmax, in powers of two."""
    for col0 in tl.range(start, end, BN, warp_specialize=ROLES):
        score = tl.dot(q, K.load([head0 + col0, 0]).T)
        if MASK:
            score = tl.where(row0 + tl.arange(0, BM)[:, None] >= col0 + tl.arange(0, BN)[None, :], score, float("-inf"))
        higher = tl.maximum(peak, tl.max(score, 1) * scale)
        p = tl.exp2(score * scale - higher[:, None])
        fade = tl.exp2(peak - higher)
        out = tl.dot(p.to(tl.bfloat16), V.load([head0 + col0, 0]), out * fade[:, None])
        peak, weight = higher, weight * fade + tl.sum(p, 1)
    return out, peak, weight


@triton.jit
def attention_kernel(Q, K, V, O, length, scale, D: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr, CAUSAL: tl.constexpr,
                     ROLES: tl.constexpr):
    if ROLES:  # Triton then splits the rows between two warpgroups, and can resize only maps that the kernel makes
        rows = tl.num_programs(1) * length
        Q, O = tl.make_tensor_descriptor(Q, [rows, D], [D, 1], [BM, D]), tl.make_tensor_descriptor(O, [rows, D], [D, 1], [BM, D])
        K, V = tl.make_tensor_descriptor(K, [rows, D], [D, 1], [BN, D]), tl.make_tensor_descriptor(V, [rows, D], [D, 1], [BN, D])
    head0 = tl.program_id(1) * length
    row0 = length - (tl.program_id(0) + 1) * BM  # the longest causal rows start first
    q = Q.load([head0 + row0, 0])
    out, peak, weight = tl.zeros((BM, D), tl.float32), tl.full((BM,), float("-inf"), tl.float32), tl.zeros((BM,), tl.float32)
    if CAUSAL:
        out, peak, weight = absorb(q, K, V, out, peak, weight, head0, row0, 0, row0, scale, BM, BN, False)
        out, peak, weight = absorb(q, K, V, out, peak, weight, head0, row0, row0, row0 + BM, scale, BM, BN, True)
    else:
        out, peak, weight = absorb(q, K, V, out, peak, weight, head0, row0, 0, length, scale, BM, BN, False, ROLES)
    O.store([head0 + row0, 0], (out / weight[:, None]).to(tl.bfloat16))


ATTENTION_CONFIGS = [  # BM, BN, warps, stages, separate producer warps (not causal only)
    (64, 64, 4, 3, False), (128, 128, 8, 3, False), (128, 64, 8, 3, False), (128, 64, 4, 2, False), (128, 128, 4, 2, True)]


def attention(q, k, v, o, causal, config):
    bm, bn, warps, stages, roles = config
    batch, heads, length, d = q.shape
    assert length % bm == 0 and bm % bn == 0
    maps = [x if roles else TensorDescriptor.from_tensor(x.view(-1, d), [rows, d]) for x, rows in ((q, bm), (k, bn), (v, bn), (o, bm))]
    attention_kernel[(length // bm, batch * heads)](*maps, length, 1.442695041 / d**0.5, d, bm, bn, causal, roles,
                                                    num_warps=warps, num_stages=stages)
    return o


def normal(*shape, dtype=torch.bfloat16):
    return torch.randn(shape, device="cuda", dtype=dtype)


def microseconds(call, calls):
    """Events around a graph of about 4 ms of calls. The median of 11 replays that are 30 ms apart."""
    call()
    graph, times = torch.cuda.CUDAGraph(), []
    with torch.cuda.graph(graph):
        for _ in range(calls):
            call()
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    for _ in range(11):
        time.sleep(0.03)
        start.record()
        graph.replay()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end) * 1e3 / calls)
    return statistics.median(times)


def time_cublas():
    halves = [(1024, 1024, 1024, 200), (4096, 4096, 4096, 21), (8192, 8192, 8192, 3), (4000, 3000, 5000, 21)]
    vectors = [(8192, 1, 8192, 50), (1, 8192, 8192, 50)]
    wide = [(4096, 4096, 4096, 3)] + vectors
    for kind, dtype, shapes in (("bf16", torch.bfloat16, halves + vectors), ("f16", torch.float16, halves),
                                ("f32", torch.float32, wide), ("f64", torch.float64, wide)):
        for m, n, k, calls in shapes:
            a, b, c = normal(m, k, dtype=dtype), normal(k, n, dtype=dtype), normal(m, n, dtype=dtype)
            print(f"{kind}-{m}x{n}x{k}", microseconds(lambda: torch.matmul(a, b, out=c), calls))


def time_attention():
    """The best of the configurations, each checked against torch."""
    q, k, v, o = (normal(4, 16, 4096, 128) for _ in range(4))
    for name, causal, calls in ("attention", False, 5), ("causal", True, 10):
        want, times = torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=causal).float(), []
        for config in ATTENTION_CONFIGS:
            if not (causal and config[4]):
                assert (attention(q, k, v, o, causal, config).float() - want).norm() < 1e-2 * want.norm()
                times.append(microseconds(lambda: attention(q, k, v, o, causal, config), calls))
        print(name, min(times))


def time_edit():
    """From the launch of a changed matmul to its result. The first of two edits also warms Triton up."""
    a = normal(4096, 4096)
    for _ in range(2):
        with open(__file__) as source, tempfile.NamedTemporaryFile("w", suffix=".py") as copy:
            copy.write(source.read().replace("total.to(", f"(total * {time.time()}).to("))
            copy.flush()
            spec = importlib.util.spec_from_file_location("edited", copy.name)
            module = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            start = time.perf_counter()
            module.matmul(a, a, torch.empty_like(a), MATMUL_CONFIG)[0, 0].item()
            taken = time.perf_counter() - start
    print("edit", taken * 1e6)


if __name__ == "__main__":
    torch.manual_seed(1)
    triton.set_allocator(lambda size, alignment, stream: torch.empty(size, device="cuda", dtype=torch.int8))
    time_cublas()
    time_attention()
    time_edit()
