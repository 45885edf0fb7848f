// C = A x B for sm_80 and later, with the contract of gemm_wgmma.cu.
// All threads copy 64-deep slices into a ring with cp.async, and each warp makes 64 x 64 of the tile.
#include <stdint.h>

// The switches: -DSET='bn=256;stages=4' changes some.
struct Switches {
  int bn = 128;      // the tile's width: 128 (4 warps) or 256 (8 warps)
  int stages = 3;    // slices in the ring
  int group = 16;    // rows of tiles that are walked together, for the L2 cache
  int swizzle = 1;   // 0 shows the price of bank conflicts
  int interior = 1;  // slices that lie wholly inside the matrices skip the edge arithmetic
#ifdef SET
  constexpr Switches() { SET; }
#endif
};
constexpr Switches S;

using u32 = uint32_t;
constexpr int BM = 128, BN = S.bn, BK = 64, THREADS = BN;
constexpr int A_BYTES = BM * 128, PANEL = BK * 128, SLICE = A_BYTES + BN / 64 * PANEL;  // B is panels of 64 columns
#define PTX(...) asm volatile(__VA_ARGS__ : "memory")
#define UNROLL _Pragma("unroll")

// Where a row of 128 bytes keeps its 16-byte chunk. This is the same layout as Hopper's 128-byte swizzle.
__device__ inline u32 place(u32 row, u32 chunk) { return row * 128 + (S.swizzle ? chunk ^ row % 8 : chunk) * 16; }

// Copies up to 8 elements, and fills the rest of the 16 bytes with zeros.
__device__ inline void copy(u32 to, const uint16_t *from, bool whole, int elements) {
  if (whole) PTX("cp.async.cg.shared.global [%0], [%1], 16;" :: "r"(to), "l"(from));
  else PTX("cp.async.cg.shared.global [%0], [%1], 16, %2;" :: "r"(to), "l"(from), "r"(2 * min(max(elements, 0), 8)));
}

extern "C" __global__ void __launch_bounds__(THREADS)
gemm(const uint16_t *A, const uint16_t *B, uint16_t *C, int lda, int ldb, int ldc, int M, int N, int K) {
  extern __shared__ __align__(128) char memory[];
  const u32 ring = __cvta_generic_to_shared(memory), warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const int down = (M - 1) / BM + 1, across = (N - 1) / BN + 1, slices = (K - 1) / BK + 1;
  const int top = blockIdx.x / (S.group * across) * S.group, height = min(S.group, down - top), t = blockIdx.x - top * across;
  const int m0 = (top + t % height) * BM, n0 = t / height * BN;

  const int r = threadIdx.x / 8, c = threadIdx.x % 8;  // this thread copies chunk c of every (THREADS/8)th row from r
  A += (size_t)(m0 + r) * lda + 8 * c, B += (size_t)r * ldb + n0 + 8 * c;
  auto fetch = [&](int s, int stage) {
    const int k0 = s * BK;
    const u32 to = ring + stage * SLICE + place(r, c);
    auto copies = [&](bool whole) {
      UNROLL for (int i = 0; i < BM; i += THREADS / 8)
        copy(to + i * 128, A + (size_t)i * lda + k0, whole, m0 + r + i < M ? K - k0 - 8 * c : 0);
      UNROLL for (int i = 0; i < BK; i += THREADS / 8)
        UNROLL for (int p = 0; p < BN / 64; p++)
          copy(to + A_BYTES + p * PANEL + i * 128, B + (size_t)(k0 + i) * ldb + 64 * p, whole,
               k0 + r + i < K ? N - n0 - 64 * p - 8 * c : 0);
    };
    if (S.interior && m0 + BM <= M && n0 + BN <= N && k0 + BK <= K) copies(true);
    else if (s < slices) copies(false);
    PTX("cp.async.commit_group;" ::);  // also when empty, so that the count in wait_group holds
  };

  u32 a[2][4][4], b[2][4][4];  // two sets of fragments: one is loaded while the other is multiplied
  auto fragments = [&](int stage, int k) {
    const u32 slice = ring + stage * SLICE;
    UNROLL for (int i = 0; i < 4; i++) {
      u32 *x = a[k % 2][i], *y = b[k % 2][i];
      PTX("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];" : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3])
          : "r"(slice + (warp % 2 * 64 + 16 * i) * 128 + place(lane % 16, 2 * k + lane / 16)));
      PTX("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];" : "=r"(y[0]), "=r"(y[1]), "=r"(y[2]), "=r"(y[3])
          : "r"(slice + A_BYTES + warp / 2 * PANEL + 16 * k * 128 + place(lane % 16, 2 * i + lane / 16)));
    }
  };
  auto awaitSlice = [] { PTX("cp.async.wait_group %0;" :: "n"(S.stages - 2)); __syncthreads(); };

  float d[4][8][4] = {};  // d[i][j][2h + e] is row 16i + lane/4 + 8h, column 8j + 2(lane%4) + e
  for (int s = 0; s < S.stages - 1; s++) fetch(s, s);
  awaitSlice();
  fragments(0, 0);
  for (int s = 0, stage = 0, spare = S.stages - 1; s < slices; s++) {
    UNROLL for (int k = 0; k < 4; k++) {
      if (k == 3) awaitSlice(), spare = stage, stage = stage + 1 == S.stages ? 0 : stage + 1;
      fragments(stage, (k + 1) % 4);
      UNROLL for (int i = 0; i < 4; i++)
        UNROLL for (int j = 0; j < 8; j++) {
          const u32 *x = a[k % 2][i], *y = b[k % 2][j / 2] + j % 2 * 2;
          float *z = d[i][j];
          asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
              : "+f"(z[0]), "+f"(z[1]), "+f"(z[2]), "+f"(z[3]) : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[1]));
        }
      if (k == 0) fetch(s + S.stages - 1, spare);
    }
  }

  UNROLL for (int i = 0; i < 4; i++)
    UNROLL for (int j = 0; j < 8; j++)
      UNROLL for (int h = 0; h < 2; h++) {
        int row = m0 + warp % 2 * 64 + 16 * i + lane / 4 + 8 * h, col = n0 + warp / 2 * 64 + 8 * j + lane % 4 * 2;
        uint16_t *to = C + (size_t)row * ldc + col;
        u32 two;
        asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(two) : "f"(d[i][j][2 * h + 1]), "f"(d[i][j][2 * h]));
        if (row < M && col + 1 < N) *(u32 *)to = two;
        if (row < M && col + 1 == N) *to = two;
      }
}
