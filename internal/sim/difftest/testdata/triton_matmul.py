"""Writes the PTX of some Triton matmuls beside this file, and prints how each is launched. Needs Triton 3.6, and no GPU."""
import gzip
import os
import re

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

BM, BN, BK = tl.constexpr(128), tl.constexpr(128), tl.constexpr(64)


@triton.jit
def multiply(A, B, C, M, N, K):
    across = tl.cdiv(N, BN)
    for t in tl.range(tl.program_id(0), tl.cdiv(M, BM) * across, tl.num_programs(0), flatten=True):
        m0, n0 = t // across * BM, t % across * BN
        total = tl.zeros((BM, BN), tl.float32)
        for s in range(tl.cdiv(K, BK)):
            total = tl.dot(A.load([m0, s * BK]), B.load([s * BK, n0]), total)
        C.store([m0, n0], total.to(tl.bfloat16))


@triton.jit
def host_maps(A, B, C, M, N, K):
    multiply(A, B, C, M, N, K)


@triton.jit
def own_maps(a, b, c, M, N, K):
    multiply(tl.make_tensor_descriptor(a, [M, K], [K, 1], [BM, BK]), tl.make_tensor_descriptor(b, [K, N], [N, 1], [BK, BN]),
             tl.make_tensor_descriptor(c, [M, N], [N, 1], [BM, BN]), M, N, K)


@triton.jit
def pointers(a, b, c, M, N, K):
    across = tl.cdiv(N, BN)
    rows = (tl.program_id(0) // across * BM + tl.arange(0, BM))[:, None]
    cols = (tl.program_id(0) % across * BN + tl.arange(0, BN))[None, :]
    total = tl.zeros((BM, BN), tl.float32)
    for s in range(0, K, BK):
        k = s + tl.arange(0, BK)
        total = tl.dot(tl.load(a + rows * K + k[None, :], (rows < M) & (k[None, :] < K), 0),
                       tl.load(b + k[:, None] * N + cols, (k[:, None] < K) & (cols < N), 0), total)
    tl.store(c + rows * N + cols, total.to(tl.bfloat16), (rows < M) & (cols < N))


maps = [f"tensordesc<bf16[{box}]>" for box in ("128, 64", "64, 128", "128, 128")]
for kernel, matrices in ((host_maps, maps), (own_maps, ["*bf16"] * 3), (pointers, ["*bf16"] * 3)):
    signature = dict(zip(kernel.arg_names, matrices + ["i32"] * 3))
    aligned = {(i,): [["tt.divisibility", 16]] for i in range(6) if kernel is pointers}
    compiled = triton.compile(ASTSource(kernel, signature, attrs=aligned), GPUTarget("cuda", 90, 32), {"num_warps": 8, "num_stages": 3})
    text = compiled.asm["ptx"].split(".section")[0]
    text = re.sub(r"//.*|\.loc\s.*|\.file\s.*", "", text)
    text = re.sub(r"(?m)^\s*\n", "", re.sub(r"[ \t]+", " ", text))
    with open(os.path.join(os.path.dirname(__file__), f"triton_{compiled.name}.ptx.gz"), "wb") as out:
        out.write(gzip.compress(text.encode(), mtime=0))
    print(compiled.name, compiled.metadata.shared, compiled.metadata.global_scratch_size, compiled.metadata.tensordesc_meta)
