// The cost of a kernel in a graph, through the driver API.
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define CHECK(call) do { if ((call) != CUDA_SUCCESS) { fprintf(stderr, "%s failed\n", #call); exit(1); } } while (0)

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + t.tv_nsec / 1e9;
}

int main(int argc, char **argv) {
    const int launches = 20000, sizes[] = {1, 10, 100};
    CUcontext ctx;
    CUmodule module;
    CUfunction saxpy;
    CUdeviceptr x, y;
    float a = 2;
    int n = 1024;
    CHECK(cuInit(0));
    CHECK(cuDevicePrimaryCtxRetain(&ctx, 0));
    CHECK(cuCtxSetCurrent(ctx));
    CHECK(cuModuleLoad(&module, argv[1]));
    CHECK(cuModuleGetFunction(&saxpy, module, "saxpy"));
    CHECK(cuMemAlloc(&x, 4 * n));
    CHECK(cuMemAlloc(&y, 4 * n));
    void *params[] = {&a, &x, &y, &n};
    CUDA_KERNEL_NODE_PARAMS launch = {saxpy, 4, 1, 1, 256, 1, 1, 0, params};
    for (int s = 0; s < 3; s++) {
        CUgraph graph;
        CUgraphExec exec;
        CUgraphNode last = 0;
        CHECK(cuGraphCreate(&graph, 0));
        for (int i = 0; i < sizes[s]; i++) {
            CUgraphNode before = last;
            CHECK(cuGraphAddKernelNode(&last, graph, &before, i > 0, &launch));
        }
        CHECK(cuGraphInstantiateWithFlags(&exec, graph, 0));
        for (int run = 0; run < 3; run++) {
            double start = now();
            for (int i = 0; i < launches / sizes[s]; i++) CHECK(cuGraphLaunch(exec, 0));
            CHECK(cuCtxSynchronize());
            printf("%f us-a-kernel-of-%d\n", (now() - start) * 1e6 / launches, sizes[s]);
        }
    }
    return 0;
}
