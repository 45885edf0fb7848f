// What the machine looks like.
#include "standin.h"

static const uint64_t GiB = 1 << 30;

uint64_t nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000ull + now.tv_nsec;
}

HSAKMT_STATUS hsaKmtGetClockCounters(HSAuint32 node, HsaClockCounters *counters) {
  uint64_t now = nanoseconds();
  *counters = (HsaClockCounters){now, now, now, 1000000000};
  return OK;
}

HSAKMT_STATUS hsaKmtGetVersion(HsaVersionInfo *version) {
  *version = (HsaVersionInfo){1, 11};
  return OK;
}

HSAKMT_STATUS hsaKmtGetXNACKMode(HSAint32 *enabled) {
  *enabled = 0;
  return OK;
}

HSAKMT_STATUS hsaKmtAcquireSystemProperties(HsaSystemProperties *system) {
  *system = (HsaSystemProperties){.NumNodes = 2};
  return OK;
}

HSAKMT_STATUS hsaKmtGetNodeProperties(HSAuint32 node, HsaNodeProperties *p) {
  if (node == CPU_NODE) {
    *p = (HsaNodeProperties){.NumCPUCores = 2, .NumMemoryBanks = 1, .MarketingName = u"Stand-in CPU"};
  } else {
    *p = (HsaNodeProperties){
        .NumFComputeCores = 4, .NumSIMDPerCU = 4, .WaveFrontSize = 64, .MaxWavesPerSIMD = 8,
        .MaxSlotsScratchCU = 32, .LDSSizeInKB = 64, .NumShaderBanks = 1, .NumArrays = 1,
        .NumCUPerArray = 1, .LocalMemSize = GPU_MEMORY, .NumMemoryBanks = 3,
        .VendorId = 0x1002, .DeviceId = 0x740f, .Capability.ui32.DoorbellType = 2,
        .EngineId.ui32 = {.Major = 9, .Minor = 0, .Stepping = 10}, .MarketingName = u"Stand-in GPU"};
    if (getenv("STANDIN_UNKNOWN_GPU")) p->EngineId.ui32.Major = 42;
  }
  p->NumCaches = p->NumIOLinks = 1;
  return OK;
}

HSAKMT_STATUS hsaKmtGetNodeMemoryProperties(HSAuint32 node, HSAuint32 count, HsaMemoryProperties *banks) {
  if (node == CPU_NODE) {
    banks[0] = (HsaMemoryProperties){HSA_HEAPTYPE_SYSTEM, .SizeInBytes = GiB};
    return OK;
  }
  banks[0] = (HsaMemoryProperties){HSA_HEAPTYPE_FRAME_BUFFER_PUBLIC, .SizeInBytes = GPU_MEMORY};
  banks[1] = (HsaMemoryProperties){HSA_HEAPTYPE_GPU_LDS, .SizeInBytes = 64 << 10, .VirtualBaseAddress = 1ull << 48};
  banks[2] = (HsaMemoryProperties){HSA_HEAPTYPE_GPU_SCRATCH, .SizeInBytes = 4 * GiB, .VirtualBaseAddress = 1ull << 49};
  return OK;
}

HSAKMT_STATUS hsaKmtGetNodeCacheProperties(HSAuint32 node, HSAuint32 processor, HSAuint32 count, HsaCacheProperties *caches) {
  caches[0] = (HsaCacheProperties){.CacheLevel = 1, .CacheSize = 16, .CacheLineSize = 64,
                                   .CacheType.ui32 = {.Data = 1, .CPU = node == CPU_NODE, .HSACU = node == GPU_NODE}};
  return OK;
}

HSAKMT_STATUS hsaKmtGetNodeIoLinkProperties(HSAuint32 node, HSAuint32 count, HsaIoLinkProperties *links) {
  links[0] = (HsaIoLinkProperties){HSA_IOLINKTYPE_PCIEXPRESS, .NodeFrom = node, .NodeTo = !node, .Weight = 20};
  return OK;
}
