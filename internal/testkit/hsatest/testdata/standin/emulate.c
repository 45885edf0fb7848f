// Kernels run in another process, the program that $STANDIN_EMULATOR names, which
// reaches this one's memory by messages. Its main.go describes them.
#include "standin.h"
#include <spawn.h>
#include <sys/socket.h>
#include <unistd.h>

enum { FINISH, READ, WRITE, REJECT };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int channel = -1;

static bool start(void) {
  char *argv[] = {getenv("STANDIN_EMULATOR"), NULL};
  int ends[2];
  if (!argv[0] || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) return false;
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO);
  bool started = posix_spawn(NULL, argv[0], &files, NULL, argv, environ) == 0;
  posix_spawn_file_actions_destroy(&files);
  close(ends[1]);
  channel = ends[0];
  return started;
}

static outcome converse(const hsa_kernel_dispatch_packet_t *packet) {
  if (channel < 0 && !start()) return ILLEGAL;
  send(channel, &packet, sizeof packet, MSG_NOSIGNAL);
  struct { uint64_t op, address, size; } m;
  while (recv(channel, &m, sizeof m, MSG_WAITALL) == sizeof m && m.op != REJECT) {
    if (m.op == FINISH) return DONE;
    if (!is_allocated(m.address, m.size)) {
      raise_memory_fault(m.address);
      return FAULTED;
    }
    if (m.op == READ) send(channel, (void *)m.address, m.size, MSG_NOSIGNAL);
    else recv(channel, (void *)m.address, m.size, MSG_WAITALL);
  }
  return ILLEGAL;
}

outcome emulate(const hsa_kernel_dispatch_packet_t *packet) {
  pthread_mutex_lock(&lock);
  outcome result = converse(packet);
  pthread_mutex_unlock(&lock);
  return result;
}
