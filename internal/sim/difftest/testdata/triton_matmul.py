"""Writes the PTX of some Triton matmuls beside this file, and prints how each is launched. Needs an sm_90 GPU."""
import gzip
import os
import re

import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor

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


@triton.jit(do_not_specialize=["M", "N", "K"])
def host_maps(A, B, C, M, N, K):
    multiply(A, B, C, M, N, K)


@triton.jit(do_not_specialize=["M", "N", "K"])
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


triton.set_allocator(lambda size, align, stream: torch.empty(size, dtype=torch.int8, device="cuda"))
a, b, c = (torch.ones(256, 256, device="cuda", dtype=torch.bfloat16) for _ in range(3))
maps = [TensorDescriptor.from_tensor(x, box) for x, box in ((a, [128, 64]), (b, [64, 128]), (c, [128, 128]))]
for kernel, args in ((host_maps, maps), (own_maps, (a, b, c)), (pointers, (a, b, c))):
    compiled = kernel[(4,)](*args, 256, 256, 256, num_warps=8, num_stages=3)
    assert (c == 256).all()
    text = compiled.asm["ptx"].split(".section")[0]
    text = re.sub(r"//.*|\.loc\s.*|\.file\s.*", "", text)
    text = re.sub(r"(?m)^\s*\n", "", re.sub(r"[ \t]+", " ", text))
    with open(os.path.join(os.path.dirname(__file__), f"triton_{compiled.name}.ptx.gz"), "wb") as out:
        out.write(gzip.compress(text.encode(), mtime=0))
    print(compiled.name, compiled.metadata.shared, compiled.metadata.global_scratch_size, compiled.metadata.tensordesc_meta)
