// y += a*x in half precision, eight elements per thread.
// The twin of saxpy_half.go.
#include <cuda_fp16.h>

#include "bench.h"

__global__ void saxpy(__half a, const uint4 *__restrict__ x, uint4 *__restrict__ y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    uint4 from = x[i], to = y[i];
    for (int j = 0; j < 4; j++) ((__half2 *)&to)[j] = __hfma2(__half2half2(a), ((__half2 *)&from)[j], ((__half2 *)&to)[j]);
    y[i] = to;
}

__global__ void fillHalves(__half *a, int n, int seed) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) a[i] = __float2half(uniform(seed, i, -1, 1));
}

int main(int argc, char **argv) {
    int n = 1 << 29;
    if (isSmall(argc, argv)) n = 5000;
    __half *x = alloc<__half>(n), *y = alloc<__half>(n), a = __float2half(0.25f);
    fillHalves<<<cover(n, 256), 256>>>(x, n, 1);
    fillHalves<<<cover(n, 256), 256>>>(y, n, 2);
    float ms = bestTime([&] { saxpy<<<cover(n / 8, 256), 256>>>(a, (uint4 *)x, (uint4 *)y, n / 8); });
    report("saxpy_half", ms, checksum(y, n));
}
