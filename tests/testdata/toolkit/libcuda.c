// A driver for the CUDA release RELEASE, which reads PTX up to NEWEST_PTX, with one GPU of the architecture SM.
// It refuses the headers that such a driver refuses, and runs nothing.
#include <stdio.h>
#include <string.h>

enum { INVALID_PTX = 218, UNSUPPORTED_PTX_VERSION = 222, NOT_SUPPORTED = 801 };
enum { MAJOR = 75, MINOR = 76 }; // the attributes of the compute capability

static int admit(const char *image) {
	const char *version = strstr(image, "\n.version"), *target = strstr(image, "\n.target");
	int major = 0, minor = 0, sm = 0;
	if (version) sscanf(version, " .version %d.%d", &major, &minor);
	if (target) sscanf(target, " .target sm_%d", &sm);
	return 10 * major + minor > NEWEST_PTX ? UNSUPPORTED_PTX_VERSION : sm > SM ? INVALID_PTX : 0;
}

static long handles;

int cuModuleLoadDataEx(long *module, const char *image) { *module = handles += 64; return admit(image); }
int cuLinkAddData_v2(long link, int kind, const char *data) { return admit(data); }
int cuLinkCreate_v2(int n, void *keys, void *values, long *link) { *link = handles += 64; return 0; }
int cuLinkComplete(long link, const char **cubin, long *size) { *cubin = "linked"; *size = 7; return 0; }

int cuGetExportTable(void) { return NOT_SUPPORTED; } // NVRTC asks for the cache
int cuDriverGetVersion(int *version) { *version = RELEASE; return 0; }
int cuDeviceGetCount(int *count) { *count = 1; return 0; }
int cuDeviceGet(int *dev) { *dev = 0; return 0; }
int cuDeviceGetName(char *name) { strcpy(name, "Stand-in"); return 0; }
int cuDeviceComputeCapability(int *major, int *minor) { *major = SM / 10; *minor = SM % 10; return 0; }
int cuDeviceGetAttribute(int *value, int of) { *value = of == MAJOR ? SM / 10 : of == MINOR ? SM % 10 : 1024; return 0; }
int cuFuncGetAttribute(int *value) { *value = 0; return 0; }
int cuDeviceTotalMem_v2(long *bytes) { *bytes = 1L << 30; return 0; }

#define GIVES_HANDLE(name) int name(long *handle) { *handle = handles += 64; return 0; }
GIVES_HANDLE(cuDevicePrimaryCtxRetain) GIVES_HANDLE(cuModuleGetFunction)

#define SUCCEEDS(name) int name(void) { return 0; }
SUCCEEDS(cuInit) SUCCEEDS(cuCtxSetCurrent) SUCCEEDS(cuCtxSynchronize) SUCCEEDS(cuLinkDestroy)
SUCCEEDS(cuModuleUnload) SUCCEEDS(cuDevicePrimaryCtxRelease_v2)
