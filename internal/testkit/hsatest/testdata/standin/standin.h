// A stand-in for libhsakmt, the library through which ROCr reaches the kernel
// driver. It shows one CPU and one gfx90a GPU whose memory is the host's.
#pragma once
#define _GNU_SOURCE
#include <hsa/amd_hsa_signal.h>
#include <hsa/hsa.h>
#include <hsakmt.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define OK HSAKMT_STATUS_SUCCESS
enum { CPU_NODE, GPU_NODE };
enum { GPU_MEMORY = 64 << 20 };

// The driver's exception codes, less one: bits of a queue's error reason.
enum { ILLEGAL_INSTRUCTION = 1 << 3, BAD_PACKET = 1 << 19 };

typedef enum { DONE, ILLEGAL, FAULTED } outcome;

uint64_t nanoseconds(void);
bool is_allocated(uint64_t address, uint64_t size);
void set_event(uint32_t id);
void raise_memory_fault(uint64_t address);
outcome emulate(const hsa_kernel_dispatch_packet_t *packet);
