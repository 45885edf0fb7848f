// C = A x B on Hopper: row-major bf16, f32 sums, any M, N and K, with rows that start on 16 bytes.
// A block makes 128 x 256 tiles of C. One thread copies 64-deep slices of A and B into a ring in shared
// memory, and two warpgroups multiply them, 64 rows each.
#include <cuda.h>
#include <stdint.h>

// The switches: -DSET='stages=3;group=1' changes some.
struct Switches {
  int bn = 256;        // the tile's width; 128 or 64 gives a small product enough tiles
  int stages = 4;      // slices in the ring
  int group = 16;      // rows of tiles that are walked together, for the L2 cache; 1 is row by row
  int persistent = 1;  // one block a multiprocessor, looping over tiles; 0 is one block a tile
  int bulkStore = 1;   // C leaves through shared memory and the copy engine; 0 is 4-byte stores
  int inFlight = 1;    // wgmma groups left running while the next is issued, 0 or 1
  int moveRegs = 0;    // setmaxnreg gives the producer's registers to the consumers
  int cluster = 1;     // 2 pairs blocks: each fetches half of the B slice for both
  int bounded = 0;     // a wait traps after about a second instead of hanging
#ifdef SET
  constexpr Switches() { SET; }
#endif
};
constexpr Switches S;

using u32 = uint32_t;
constexpr int BM = 128, BN = S.bn, BK = 64, THREADS = 384, PANELS = BN / 64;
constexpr int A_BYTES = BM * 128, PANEL = BK * 128, SLICE = A_BYTES + PANELS * PANEL;  // B is panels of 64 columns
constexpr int OUT_BOX = 16 * 128, OUT_BYTES = 8 * 2 * OUT_BOX;                         // two 16 x 64 boxes a warp
#define PTX(...) asm volatile(__VA_ARGS__ : "memory")

// Returns once the barrier's phase of this parity is over. On a new barrier, parity 1 is over already.
__device__ inline void await(u32 barrier, u32 parity) {
  long long start = S.bounded ? clock64() : 0;
  for (u32 done = 0; !done;) {
    PTX("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
        : "=r"(done) : "r"(barrier), "r"(parity));
    if (S.bounded && !done && clock64() - start > 2000000000) __trap();
  }
}

// Tells the producer of every block in the cluster that this warp has finished with a slice.
__device__ inline void release(u32 barrier, int lane) {
  if (lane >= S.cluster) return;
  if (S.cluster == 1) PTX("mbarrier.arrive.shared::cta.b64 _, [%0];" :: "r"(barrier));
  else PTX("{ .reg .b32 a; mapa.shared::cluster.u32 a, %0, %1; mbarrier.arrive.shared::cluster.b64 _, [a]; }"
           :: "r"(barrier), "r"(lane));
}

// Copies the map's box at (col, row) to shared memory. What lies outside the matrix arrives as zeros.
__device__ inline void fetch(u32 to, const CUtensorMap &map, int col, int row, u32 barrier, bool toPair) {
#define BULK_LOAD "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
  if (toPair) PTX(BULK_LOAD ".multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;"
                  :: "r"(to), "l"(&map), "r"(col), "r"(row), "r"(barrier), "h"(uint16_t(3)));
  else PTX(BULK_LOAD " [%0], [%1, {%2, %3}], [%4];" :: "r"(to), "l"(&map), "r"(col), "r"(row), "r"(barrier));
}

// An operand with the 128-byte swizzle. Groups of 8 rows are 1024 bytes apart; `leading` separates B's panels.
__device__ inline uint64_t descriptor(u32 address, u32 leading) {
  return (address & 0x3ffff) >> 4 | (leading >> 4) << 16 | uint64_t(1024 >> 4) << 32 | 1ull << 62;
}

// d = a x b + (add ? d : 0) for 64 x BN x 16. The last four numbers: keep A's sign, keep B's, A as is, B transposed.
__device__ inline void wgmma(float (&d)[128], uint64_t a, uint64_t b, int add) {
#define TEN(t) "%" #t "0,%" #t "1,%" #t "2,%" #t "3,%" #t "4,%" #t "5,%" #t "6,%" #t "7,%" #t "8,%" #t "9,"
#define D4(i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])
#define D32(i) D4(i), D4(i + 4), D4(i + 8), D4(i + 12), D4(i + 16), D4(i + 20), D4(i + 24), D4(i + 28)
#define WGMMA(n, sums) if (BN == n) \
  PTX("{ .reg .pred p; setp.ne.b32 p, %130, 0; wgmma.mma_async.sync.aligned.m64n" #n "k16.f32.bf16.bf16 {" TEN() TEN(1) TEN(2) \
      sums "}, %128, %129, p, 1, 1, 0, 1; }" : D32(0), D32(32), D32(64), D32(96) : "l"(a), "l"(b), "r"(add))
  WGMMA(256, TEN(3) TEN(4) TEN(5) TEN(6) TEN(7) TEN(8) TEN(9) TEN(10) TEN(11) "%120,%121,%122,%123,%124,%125,%126,%127");
  WGMMA(128, TEN(3) TEN(4) TEN(5) "%60,%61,%62,%63");
  WGMMA(64, "%30,%31");
}

__device__ inline u32 pack(const float *two) {
  u32 r;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(r) : "f"(two[1]), "f"(two[0]));  // the first source is the upper half
  return r;
}

__device__ inline void syncAll() {
  if (S.cluster == 1) __syncthreads();
  else PTX("barrier.cluster.arrive; barrier.cluster.wait;" ::);
}

extern "C" __global__ void __launch_bounds__(THREADS, 1)
gemm(const __grid_constant__ CUtensorMap mapA, const __grid_constant__ CUtensorMap mapB,
     const __grid_constant__ CUtensorMap mapC, uint16_t *C, int ldc, int M, int N, int K) {
  extern __shared__ char memory[];
  const u32 ring = (__cvta_generic_to_shared(memory) + 1023) & ~1023;  // the swizzle repeats every 1024 bytes
  const u32 out = ring + S.stages * SLICE, full = out + OUT_BYTES, empty = full + 8 * S.stages;
  const int warp = __shfl_sync(~0u, threadIdx.x / 32, 0), lane = threadIdx.x % 32, rank = blockIdx.x % S.cluster;
  if (threadIdx.x == 0) {
    for (int s = 0; s < S.stages; s++) {
      PTX("mbarrier.init.shared::cta.b64 [%0], 1;" :: "r"(full + 8 * s));
      PTX("mbarrier.init.shared::cta.b64 [%0], %1;" :: "r"(empty + 8 * s), "r"(8 * S.cluster));
    }
    PTX("fence.mbarrier_init.release.cluster; fence.proxy.async.shared::cta;" ::);
  }
  syncAll();

  // Both roles walk the same tiles and the same ring. The tiles of a cluster lie one above the other.
  const int down = (M - 1) / (BM * S.cluster) + 1, across = (N - 1) / BN + 1, slices = (K - 1) / BK + 1;
  auto eachTile = [&](auto body) {
    const int group = max(S.group / S.cluster, 1);
    for (int t = blockIdx.x / S.cluster; t < down * across; t += gridDim.x / S.cluster) {
      int top = t / (group * across) * group, height = min(group, down - top), i = t - top * across;
      body(((top + i % height) * S.cluster + rank) * BM, i / height * BN);
    }
  };
  u32 stage = 0, parity = 0;
  auto advance = [&] { if (++stage == S.stages) stage = 0, parity ^= 1; };

  if (warp < 4) {
    if (S.moveRegs) PTX("setmaxnreg.dec.sync.aligned.u32 40;" ::);
    if (threadIdx.x == 0) eachTile([&](int m0, int n0) {
      for (int s = 0; s < slices; s++, advance()) {
        u32 slice = ring + stage * SLICE, filled = full + 8 * stage;
        await(empty + 8 * stage, parity ^ 1);
        PTX("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" :: "r"(filled), "n"(SLICE));
        fetch(slice, mapA, s * BK, m0, filled, false);
        for (int p = rank; p < PANELS; p += S.cluster)
          fetch(slice + A_BYTES + p * PANEL, mapB, n0 + 64 * p, s * BK, filled, S.cluster > 1);
      }
    });
  } else {
    if (S.moveRegs) PTX("setmaxnreg.inc.sync.aligned.u32 232;" ::);
    const int w = warp - 4;  // this warp has rows 16w to 16w + 15 of the tile
    float d[128] = {};       // d[4j + 2h + e] is row lane/4 + 8h, column 8j + 2(lane%4) + e
    eachTile([&](int m0, int n0) {
      u32 before = 0;
#pragma unroll 1
      for (int s = 0; s < slices; s++, before = stage, advance()) {
        u32 slice = ring + stage * SLICE;
        uint64_t a = descriptor(slice + w / 4 * 64 * 128, 0), b = descriptor(slice + A_BYTES, PANEL);
        await(full + 8 * stage, parity);
        PTX("wgmma.fence.sync.aligned;" ::);
#pragma unroll
        for (int k = 0; k < 4; k++) wgmma(d, a + k * (32 >> 4), b + k * (2048 >> 4), s | k);  // 16 columns, 16 rows on
        PTX("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned %0;" :: "n"(S.inFlight));
        if (!S.inFlight || s) release(empty + 8 * (S.inFlight ? before : stage), lane);
      }
      PTX("wgmma.wait_group.sync.aligned 0;" ::);
      PTX("" : D32(0), D32(32), D32(64), D32(96) :);  // keeps the C++ compiler from reading d above the wait
      if (S.inFlight) release(empty + 8 * before, lane);

      if (S.bulkStore && (N % 8 == 0 || n0 + BN <= N)) {  // a bulk store overruns a row that ends inside 16 bytes
#pragma unroll
        for (int p = 0; p < PANELS; p++) {
          u32 box = out + (2 * w + p % 2) * OUT_BOX;
          if (lane == 0) PTX("cp.async.bulk.wait_group.read %0;" :: "n"(PANELS > 1 ? 1 : 0));  // the box's last store has read it
          __syncwarp();
#pragma unroll
          for (int q = 0; q < 4; q++) {
            const float *v = d + 32 * p + 8 * q;
            PTX("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};"
                :: "r"(box + lane % 16 * 128 + ((2 * q + lane / 16) ^ lane % 8) * 16),
                   "r"(pack(v)), "r"(pack(v + 2)), "r"(pack(v + 4)), "r"(pack(v + 6)));
          }
          PTX("fence.proxy.async.shared::cta;" ::);
          __syncwarp();
          if (lane == 0) PTX("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];"
                             "cp.async.bulk.commit_group;" :: "l"(&mapC), "r"(n0 + 64 * p), "r"(m0 + 16 * w), "r"(box));
        }
      } else {
#pragma unroll
        for (int i = 0; i < BN / 2; i += 2) {
          int row = m0 + 16 * w + lane / 4 + i % 4 * 4, col = n0 + i / 4 * 8 + lane % 4 * 2;
          uint16_t *to = C + (size_t)row * ldc + col;
          if (row < M && col + 1 < N) *(u32 *)to = pack(d + i);
          if (row < M && col + 1 == N) *to = pack(d + i);
        }
      }
    });
    if (S.bulkStore && lane == 0) PTX("cp.async.bulk.wait_group.read 0;" ::);  // shared memory must outlive the stores
  }
  if (S.cluster > 1) syncAll();  // and the other block's arrivals
}
