/* The most that UDP gives on loopback, between two spinning processes.
 *
 *   raw_udp latency SECONDS   microseconds for half a round trip of 8 bytes
 *   raw_udp stream SECONDS    GB/s at the receiver, in 4 KiB packets with offload at both ends
 */
#include <arpa/inet.h>
#include <netinet/udp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

enum { PACKET = 4096, TRAIN = 15 * PACKET, MEMORY = 1 << 20, PING = 8 };

static char memory[MEMORY];

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + 1e-9 * now.tv_nsec;
}

static void set(int fd, int level, int option, int value) {
  if (setsockopt(fd, level, option, &value, sizeof value) != 0) {
    perror("setsockopt");
    exit(1);
  }
}

static void open_pair(int ends[2]) {
  struct sockaddr_in names[2] = {0};
  for (int i = 0; i < 2; i++) {
    socklen_t size = sizeof names[i];
    names[i].sin_family = AF_INET;
    names[i].sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    ends[i] = socket(AF_INET, SOCK_DGRAM, 0);
    if (bind(ends[i], (struct sockaddr *)&names[i], size) != 0) {
      perror("bind");
      exit(1);
    }
    getsockname(ends[i], (struct sockaddr *)&names[i], &size);
  }
  for (int i = 0; i < 2; i++) connect(ends[i], (struct sockaddr *)&names[1 - i], sizeof names[0]);
}

/* Each call takes the next part of the memory, as a transfer of 1 MiB does. */
static char *next_train(void) {
  static size_t turn;
  return memory + turn++ % (MEMORY / TRAIN) * TRAIN;
}

static long take(int fd, char *into) {
  for (;;) {
    long count = recv(fd, into, TRAIN, MSG_DONTWAIT);
    if (count > 0) return count;
  }
}

/* Returns the bytes that arrive in a second. */
static double measure(int fd, int stream, double length) {
  double start = seconds(), bytes = 0;
  do {
    if (!stream) send(fd, memory, PING, 0);
    bytes += take(fd, stream ? next_train() : memory);
  } while (seconds() - start < length);
  return bytes / (seconds() - start);
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  int stream = strcmp(argv[1], "stream") == 0, ends[2];
  memset(memory, 1, sizeof memory);
  open_pair(ends);
  if (stream) {
    set(ends[0], SOL_SOCKET, SO_RCVBUF, 4 << 20);
    set(ends[0], SOL_UDP, UDP_GRO, 1);
    set(ends[1], SOL_UDP, UDP_SEGMENT, PACKET);
  }
  if (fork() == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (;;) {
      if (stream) send(ends[1], next_train(), TRAIN, 0);
      else send(ends[1], memory, take(ends[1], memory), 0);
    }
  }
  measure(ends[0], stream, 0.2);
  double rate = measure(ends[0], stream, atof(argv[2]));
  printf("figure %f\n", stream ? rate / 1e9 : 1e6 / (2 * rate / PING));
  return 0;
}
