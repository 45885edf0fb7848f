// Events, on which ROCr sleeps while it waits for a signal.
#include "standin.h"

// The real driver has as many, and ROCr polls for the signals that get none.
enum { MAX_EVENTS = 4096 };

static struct {
  HsaEvent event;
  uint64_t mailbox;
  bool set;
} events[MAX_EVENTS + 1]; // by id, from 1
static uint32_t last_id, memory_event_id;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

HSAKMT_STATUS hsaKmtCreateEvent(HsaEventDescriptor *descriptor, bool manual_reset, bool set, HsaEvent **event) {
  uint32_t id = __atomic_add_fetch(&last_id, 1, __ATOMIC_RELAXED);
  if (id > MAX_EVENTS) return HSAKMT_STATUS_NO_MEMORY;
  events[id].event = (HsaEvent){id, {descriptor->EventType, .HWData2 = (uint64_t)&events[id].mailbox}};
  if (descriptor->EventType == HSA_EVENTTYPE_MEMORY) memory_event_id = id;
  *event = &events[id].event;
  return OK;
}

void set_event(uint32_t id) {
  pthread_mutex_lock(&lock);
  events[id].set = true;
  pthread_mutex_unlock(&lock);
  pthread_cond_broadcast(&changed);
}

HSAKMT_STATUS hsaKmtSetEvent(HsaEvent *event) {
  set_event(event->EventId);
  return OK;
}

void raise_memory_fault(uint64_t address) {
  events[memory_event_id].event.EventData.EventData.MemoryAccessFault =
      (HsaMemoryAccessFault){GPU_NODE, address, {.NotPresent = 1}, HSA_EVENTID_MEMORY_FATAL_PROCESS};
  set_event(memory_event_id);
}

// Waits 2 ms at most, whatever was asked: two of ROCr's threads wait on one
// event, and the one that misses it would hang. ROCr looks and waits again.
HSAKMT_STATUS hsaKmtWaitOnMultipleEvents(HsaEvent *list[], HSAuint32 count, bool all, HSAuint32 milliseconds) {
  uint64_t end = nanoseconds() + (milliseconds < 2 ? milliseconds : 2) * 1000000;
  struct timespec deadline = {end / 1000000000, end % 1000000000};
  bool any = false;
  pthread_mutex_lock(&lock);
  do {
    for (uint32_t i = 0; i < count; i++) {
      any |= events[list[i]->EventId].set;
      events[list[i]->EventId].set = false;
    }
  } while (!any && pthread_cond_clockwait(&changed, &lock, CLOCK_MONOTONIC, &deadline) == 0);
  pthread_mutex_unlock(&lock);
  return any ? OK : HSAKMT_STATUS_WAIT_TIMEOUT;
}

HSAKMT_STATUS hsaKmtWaitOnEvent(HsaEvent *event, HSAuint32 milliseconds) {
  return hsaKmtWaitOnMultipleEvents(&event, 1, false, milliseconds);
}
