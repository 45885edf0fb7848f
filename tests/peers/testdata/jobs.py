"""The jobs of scripts/ in CuPy and torch: jobs.py LIBRARY JOB REPEAT [FILES]. "jobs.py inputs DIR" makes their files."""
import sys
import time

import numpy as np

TAPS = np.array([1, 4, 6, 4, 1], np.float32) / 16


def make_inputs(folder):
    from PIL import Image
    random, n = np.random.default_rng(0), 20_000_000
    keys, values = random.integers(0, 1000, n, dtype=np.int32), random.standard_normal(n, dtype=np.float32)
    np.savez(folder + "/table.npz", keys=keys, values=values)
    y, x = np.mgrid[:2160, :3840]
    colours = np.stack([x / 3840, y / 2160, 0.5 + 0.5 * np.sin(x * y / 9000)], 2)
    Image.fromarray((255 * colours).astype(np.uint8)).save(folder + "/picture.png")


def transformer():
    from torch.nn import functional as F
    length, width, vocabulary = 1024, 1024, 8192

    def random(rows, cols, bound):
        return xp.empty(rows, cols, device="cuda", dtype=xp.bfloat16).uniform_(-bound, bound)

    def weights(inputs, outputs):
        return random(inputs, outputs, inputs**-0.5)

    def norm(x):
        return F.rms_norm(x, (width,), gains, 1e-5)

    embedding, head, gains = random(vocabulary, width, 1), weights(width, vocabulary), 1 + random(1, width, 0.1)[0]
    shapes = (width, 3 * width), (width, width), (width, 4 * width), (4 * width, width)
    layers = [[weights(*shape) for shape in shapes] for _ in range(4)]
    tokens = xp.randint(vocabulary, (length,), device="cuda")

    def forward():
        x = embedding[tokens]
        for qkv, mix, up, down in layers:
            q, k, v = (norm(x) @ qkv).view(1, length, 3, -1, 64).permute(2, 0, 3, 1, 4)
            heads = F.scaled_dot_product_attention(q, k, v, is_causal=True)
            x = x + heads[0].transpose(0, 1).reshape(length, width) @ mix
            x = x + F.silu(norm(x) @ up) @ down
        return norm(x) @ head

    return forward, f"logits of shape [{length} {vocabulary}], the largest {float(forward().max()):.1f}"


def data_analysis(archive):
    table = np.load(archive)
    keys, values = upload(table["keys"]), upload(table["values"])

    def analyze():
        above = xp.where(values > 0.5)[0]
        large = keys[above], values[above]
        if library == "cupy":
            wide = values.astype(xp.float64)
            by_key, top = wide[xp.argsort(keys)], xp.sort(values)[-10:]
            histogram = xp.histogram(values, 100, (-5, 5))
        else:
            wide = values.double()
            by_key, top = wide[xp.argsort(keys, stable=True)], xp.topk(values, 10)
            histogram = xp.histc(values, 100, -5, 5)
        return large, xp.bincount(keys, wide), by_key, xp.cumsum(wide, 0), top, histogram

    large, totals, *_ = analyze()
    return analyze, f"{len(keys)} rows in {len(totals)} groups, {len(large[0])} of them above 0.5"


def image_pipeline(source, target):
    from PIL import Image
    rgb, kernel = upload(np.array(Image.open(source).convert("RGB"))), upload(np.outer(TAPS, TAPS))
    slope = np.outer([1, 2, 1], [-1, 0, 1]).astype(np.float32)
    across, down = upload(slope), upload(slope.T.copy())
    red, green, blue = upload(np.array([0.299, 0.587, 0.114], np.float32))

    def correlate(levels, weights):
        if library == "cupy":
            from cupyx.scipy import ndimage
            return ndimage.correlate(levels, weights, mode="nearest")
        padded = xp.nn.functional.pad(levels[None], [len(weights) // 2] * 4, mode="replicate")
        return xp.nn.functional.conv2d(padded, weights[None, None])[0]

    def find_edges():
        soft = correlate(rgb[..., 0] * red + rgb[..., 1] * green + rgb[..., 2] * blue, kernel)
        edges = xp.hypot(correlate(soft, across), correlate(soft, down)).clip(0, 255)
        return edges.astype(xp.uint8) if library == "cupy" else edges.byte()

    edges = find_edges()
    Image.fromarray(edges.get() if library == "cupy" else edges.cpu().numpy()).save(target)
    return find_edges, f"edges of shape [{len(edges)} {len(edges[0])}], the strongest {int(edges.max())}"


def conjugate_gradient():
    from scipy import sparse
    side = 256
    line = sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (side, side))
    poisson = sparse.kronsum(line, line, "csr")
    b = upload(np.ones(side * side))

    def solve():
        if library == "cupy":
            from cupyx.scipy.sparse import csr_matrix
            m = csr_matrix(poisson)
        else:
            m = xp.sparse_csr_tensor(poisson.indptr, poisson.indices, poisson.data, device="cuda")
        x, residual, direction, square, iterations = 0 * b, b, b, b @ b, 0
        goal = 1e-16 * float(square)
        while iterations % 20 or float(square) > goal:
            product = m @ direction
            step = square / (direction @ product)
            x, residual = x + step * direction, residual - step * product
            square, previous = residual @ residual, square
            direction, iterations = residual + square / previous * direction, iterations + 1
        return x, iterations

    x, iterations = solve()
    return solve, f"{len(x)} rows solved in {iterations} iterations, the largest value {float(x.max()):.3f}"


if sys.argv[1] == "inputs":
    make_inputs(sys.argv[2])
    sys.exit()

library, job, repeat, *files = sys.argv[1:]
xp = __import__(library)
if library == "cupy":
    upload, wait = xp.asarray, xp.cuda.runtime.deviceSynchronize
else:
    upload, wait = lambda a: xp.from_numpy(a).cuda(), xp.cuda.synchronize
work, result = globals()[job.replace("-", "_")](*files)
print(result, flush=True)
start = time.perf_counter()
for _ in range(int(repeat)):
    work()
wait()
print(f"device time: {(time.perf_counter() - start) / int(repeat):.9f}s")
