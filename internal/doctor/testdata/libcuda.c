// A driver for CUDA 12.2 with two GPUs. Another process holds the first, and the second is an sm_70.
#include <string.h>

enum { DEVICE_UNAVAILABLE = 46, MULTIPROCESSOR_COUNT = 16 };

int cuDriverGetVersion(int *version) { *version = 12020; return 0; }
int cuDeviceGetCount(int *count) { *count = 2; return 0; }
int cuDeviceGetName(char *name, int size, int dev) { strcpy(name, dev ? "Free" : "Busy"); return 0; }
int cuDeviceComputeCapability(int *major, int *minor, int dev) { *major = dev ? 7 : 9; *minor = 0; return 0; }
int cuDeviceGetAttribute(int *value, int attribute, int dev) { *value = attribute == MULTIPROCESSOR_COUNT ? 8 : 0; return 0; }
int cuDeviceTotalMem_v2(long *bytes, int dev) { *bytes = 1L << 30; return 0; }
int cuDevicePrimaryCtxRetain(long *ctx, int dev) { *ctx = 64; return dev ? 0 : DEVICE_UNAVAILABLE; }
int cuMemcpyDtoH_v2(int *dst) { *dst = 42; return 0; }

#define GIVES_HANDLE(name) int name(long *handle) { *handle = 128; return 0; }
GIVES_HANDLE(cuModuleLoadDataEx) GIVES_HANDLE(cuModuleGetFunction) GIVES_HANDLE(cuMemAlloc_v2)

#define SUCCEEDS(name) int name(void) { return 0; }
SUCCEEDS(cuInit) SUCCEEDS(cuCtxSetCurrent) SUCCEEDS(cuLaunchKernel) SUCCEEDS(cuMemFree_v2)
SUCCEEDS(cuModuleUnload) SUCCEEDS(cuDevicePrimaryCtxRelease_v2)
