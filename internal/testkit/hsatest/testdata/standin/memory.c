// Memory: every allocation is an anonymous mapping, at one address for all agents.
#include "standin.h"
#include <sys/mman.h>

typedef struct block {
  struct block *next;
  HsaPointerInfo info;
} block;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static block *blocks;
static uint64_t allocated_bytes;

// For tests that look for leaks.
uint64_t standin_allocated_bytes(void) { return __atomic_load_n(&allocated_bytes, __ATOMIC_RELAXED); }

// Returns the link to the block that holds address, or the null link at the end.
static block **find(uint64_t address) {
  block **link = &blocks;
  while (*link && address - (*link)->info.GPUAddress >= (*link)->info.SizeInBytes) link = &(*link)->next;
  return link;
}

static bool takes_gpu_memory(HSAuint32 node, HsaMemFlags flags) { return node == GPU_NODE && !flags.ui32.Scratch; }

static uint64_t free_gpu_memory(void) {
  uint64_t left = GPU_MEMORY;
  pthread_mutex_lock(&lock);
  for (block *b = blocks; b; b = b->next)
    if (takes_gpu_memory(b->info.Node, b->info.MemFlags)) left -= b->info.SizeInBytes;
  pthread_mutex_unlock(&lock);
  return left;
}

HSAKMT_STATUS hsaKmtAllocMemory(HSAuint32 node, HSAuint64 size, HsaMemFlags flags, void **address) {
  if (takes_gpu_memory(node, flags) && size > free_gpu_memory()) return HSAKMT_STATUS_NO_MEMORY;
  void *base = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (base == MAP_FAILED) return HSAKMT_STATUS_NO_MEMORY;
  block *b = malloc(sizeof *b);
  pthread_mutex_lock(&lock);
  *b = (block){blocks, {HSA_POINTER_ALLOCATED, node, flags, base, (uint64_t)base, size}};
  blocks = b;
  allocated_bytes += size;
  pthread_mutex_unlock(&lock);
  *address = base;
  return OK;
}

HSAKMT_STATUS hsaKmtFreeMemory(void *address, HSAuint64 size) {
  pthread_mutex_lock(&lock);
  block **link = find((uint64_t)address), *b = *link;
  if (b) {
    *link = b->next;
    allocated_bytes -= b->info.SizeInBytes;
    munmap(b->info.CPUAddress, b->info.SizeInBytes);
  }
  pthread_mutex_unlock(&lock);
  HSAKMT_STATUS status = b ? OK : HSAKMT_STATUS_INVALID_PARAMETER;
  free(b);
  return status;
}

HSAKMT_STATUS hsaKmtQueryPointerInfo(const void *address, HsaPointerInfo *info) {
  pthread_mutex_lock(&lock);
  block *b = *find((uint64_t)address);
  *info = b ? b->info : (HsaPointerInfo){HSA_POINTER_UNKNOWN};
  pthread_mutex_unlock(&lock);
  return b ? OK : HSAKMT_STATUS_ERROR;
}

bool is_allocated(uint64_t address, uint64_t size) {
  HsaPointerInfo info;
  return hsaKmtQueryPointerInfo((void *)address, &info) == OK && size <= info.GPUAddress + info.SizeInBytes - address;
}

HSAKMT_STATUS hsaKmtMapMemoryToGPU(void *address, HSAuint64 size, HSAuint64 *gpu_address) {
  if (gpu_address) *gpu_address = (uint64_t)address;
  return OK;
}

HSAKMT_STATUS hsaKmtMapMemoryToGPUNodes(void *address, HSAuint64 size, HSAuint64 *gpu_address, HsaMemMapFlags flags,
                                        HSAuint64 count, HSAuint32 *nodes) {
  return hsaKmtMapMemoryToGPU(address, size, gpu_address);
}
