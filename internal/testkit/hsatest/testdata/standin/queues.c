// The packet processor: a thread for each AQL queue.
#include "standin.h"
#include <hsa/amd_hsa_kernel_code.h>
#include <unistd.h>

#define LOAD(p) __atomic_load_n(p, __ATOMIC_ACQUIRE)
#define STORE(p, v) __atomic_store_n(p, v, __ATOMIC_RELEASE)

typedef union {
  hsa_kernel_dispatch_packet_t dispatch;
  hsa_barrier_and_packet_t barrier;
} packet;

typedef struct {
  packet *ring;
  uint64_t slots, doorbell;
  HsaQueueResource resource;
  HsaEvent *error_event;
  pthread_t thread;
  bool stop;
} queue;

// ROCr copies and fills memory with kernels of its own. They are known here by
// their descriptors' compute_pgm_rsrc1, and done directly. As of ROCr 5.2.3.
static bool run_builtin(const hsa_kernel_dispatch_packet_t *p) {
  const amd_kernel_code_t *code = (void *)p->kernel_object;
  const uint64_t *arg = p->kernarg_address;
  if (code->kernel_code_entry_byte_offset != sizeof *code) return false;
  switch (code->compute_pgm_rsrc1) {
  case 0x8c00c2: // aligned copy
    memmove((void *)arg[1], (void *)arg[0], arg[8] - arg[0]);
    return true;
  case 0x8c0082: // misaligned copy
    memmove((void *)arg[1], (void *)arg[0], arg[4] - arg[0]);
    return true;
  case 0x8c0081: // fill
    for (uint32_t *word = (uint32_t *)arg[0]; word < (uint32_t *)arg[2]; word++) *word = arg[3];
    return true;
  }
  return false;
}

static bool barrier_is_open(const hsa_barrier_and_packet_t *p, bool all) {
  int waiting = 0, reached = 0;
  for (int i = 0; i < 5; i++) {
    amd_signal_t *signal = (void *)p->dep_signal[i].handle;
    if (signal && LOAD(&signal->value) == 0) reached++;
    else if (signal) waiting++;
  }
  return all ? waiting == 0 : reached > 0;
}

static void *fail(queue *q, int64_t reason) {
  STORE(q->resource.ErrorReason, reason);
  set_event(q->error_event->EventId);
  return NULL;
}

static void *serve(void *arg) {
  queue *q = arg;
  for (int idle = 0; !LOAD(&q->stop); usleep(idle < 1000 ? idle += 20 : idle)) {
    // A packet counts only once the doorbell has announced it, so that a missing ring shows.
    for (uint64_t index; (index = LOAD(q->resource.Queue_read_ptr_aql)) < LOAD(&q->doorbell) + 1; idle = 0) {
      packet *slot = &q->ring[index % q->slots];
      uint8_t type = LOAD(&slot->dispatch.header);
      if (type == HSA_PACKET_TYPE_INVALID) break;
      uint64_t start = nanoseconds();
      if (type == HSA_PACKET_TYPE_BARRIER_AND || type == HSA_PACKET_TYPE_BARRIER_OR) {
        if (!barrier_is_open(&slot->barrier, type == HSA_PACKET_TYPE_BARRIER_AND)) break;
      } else if (type == HSA_PACKET_TYPE_KERNEL_DISPATCH) {
        outcome result = run_builtin(&slot->dispatch) ? DONE : emulate(&slot->dispatch);
        if (result == ILLEGAL) return fail(q, ILLEGAL_INSTRUCTION);
        if (result == FAULTED) return NULL;
      } else if (type != HSA_PACKET_TYPE_VENDOR_SPECIFIC) { // which is ROCr's cache flush
        return fail(q, BAD_PACKET);
      }

      amd_signal_t *done = (void *)slot->dispatch.completion_signal.handle;
      STORE(&slot->dispatch.header, HSA_PACKET_TYPE_INVALID);
      STORE(q->resource.Queue_read_ptr_aql, index + 1);
      if (done) {
        uint32_t event = done->event_id; // the signal may be destroyed once it has changed
        done->start_ts = start;
        done->end_ts = nanoseconds();
        __atomic_sub_fetch(&done->value, 1, __ATOMIC_ACQ_REL);
        if (event) set_event(event);
      }
    }
  }
  return NULL;
}

HSAKMT_STATUS hsaKmtCreateQueue(HSAuint32 node, HSA_QUEUE_TYPE type, HSAuint32 percentage, HSA_QUEUE_PRIORITY priority,
                                void *ring, HSAuint64 bytes, HsaEvent *error_event, HsaQueueResource *resource) {
  // Without DMA queues ROCr copies with kernels.
  if (type != HSA_QUEUE_COMPUTE_AQL) return HSAKMT_STATUS_NOT_SUPPORTED;
  queue *q = malloc(sizeof *q);
  resource->QueueId = (HSA_QUEUEID)q;
  resource->Queue_DoorBell_aql = &q->doorbell;
  *q = (queue){ring, bytes / sizeof(packet), -1, *resource, error_event};
  return pthread_create(&q->thread, NULL, serve, q) ? HSAKMT_STATUS_ERROR : OK;
}

HSAKMT_STATUS hsaKmtDestroyQueue(HSA_QUEUEID id) {
  queue *q = (queue *)id;
  STORE(&q->stop, true);
  pthread_join(q->thread, NULL);
  return OK; // q is kept: the doorbell of an inactive queue can still be rung
}

static uint32_t cu_mask;

// For tests: the first word of the last mask that was set.
uint64_t standin_cu_mask(void) { return cu_mask; }

HSAKMT_STATUS hsaKmtSetQueueCUMask(HSA_QUEUEID id, HSAuint32 bits, HSAuint32 *mask) {
  cu_mask = bits ? mask[0] : 0;
  return OK;
}
