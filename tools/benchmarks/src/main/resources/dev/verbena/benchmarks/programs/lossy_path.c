/*
 * A path with delay and random loss between two new network namespaces, for kernels without netem.
 *
 *   lossy_path DELAY_MS LOSS ADDRESS ADDRESS
 *
 * Each namespace has a TUN interface with one of the addresses and an MTU of 1500. This program
 * carries the packets between the two, each way with that delay and that share lost. It prints
 * "ready NET NET", the namespaces' paths for nsenter, and ends when its input does.
 */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <poll.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum { MTU = 1500, SLOTS = 1 << 15, TURN = 64, INTERFACE_QUEUE = 8192 };

struct packet {
  int64_t due_ns;
  ssize_t length;
  char bytes[MTU];
};

/* The packets on their way from one interface to the other. */
struct direction {
  int from, to;
  uint64_t head, tail;
  struct packet ring[SLOTS];
};

static struct direction directions[2];

static int check(int result, const char *what) {
  if (result < 0) {
    fprintf(stderr, "Cannot %s: %m. This needs root and /dev/net/tun.\n", what);
    exit(1);
  }
  return result;
}

static int64_t now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

/* Moves to a new network namespace, and returns its interface's descriptor. */
static int new_end(const char *address, int *namespace) {
  check(unshare(CLONE_NEWNET), "make a network namespace");
  *namespace = check(open("/proc/self/ns/net", O_RDONLY), "keep a namespace");
  int tun = check(open("/dev/net/tun", O_RDWR | O_NONBLOCK), "open a TUN interface");
  int control = check(socket(AF_INET, SOCK_DGRAM, 0), "make a socket");
  struct ifreq request = {.ifr_name = "lossy0", .ifr_flags = IFF_TUN | IFF_NO_PI};
  check(ioctl(tun, TUNSETIFF, &request), "make a TUN interface");
  struct sockaddr_in host = {.sin_family = AF_INET, .sin_addr.s_addr = inet_addr(address)};
  memcpy(&request.ifr_addr, &host, sizeof host);
  check(ioctl(control, SIOCSIFADDR, &request), "set the address");
  host.sin_addr.s_addr = inet_addr("255.255.255.0");
  memcpy(&request.ifr_netmask, &host, sizeof host);
  check(ioctl(control, SIOCSIFNETMASK, &request), "set the netmask");
  request.ifr_qlen = INTERFACE_QUEUE;
  check(ioctl(control, SIOCSIFTXQLEN, &request), "set the queue's length");
  request.ifr_flags = IFF_UP;
  check(ioctl(control, SIOCSIFFLAGS, &request), "bring the interface up");
  strcpy(request.ifr_name, "lo");
  check(ioctl(control, SIOCSIFFLAGS, &request), "bring loopback up");
  close(control);
  return tun;
}

/* Takes and delivers a turn of packets. Returns when the next is due. */
static int64_t carry(struct direction *way, int64_t delay_ns, double loss) {
  int64_t now = now_ns();
  for (int i = 0; i < TURN && way->tail - way->head < SLOTS; i++) {
    struct packet *packet = &way->ring[way->tail % SLOTS];
    packet->length = read(way->from, packet->bytes, MTU);
    if (packet->length <= 0) {
      break;
    }
    packet->due_ns = now + delay_ns;
    way->tail += drand48() >= loss;
  }
  for (int i = 0; way->head < way->tail; i++, way->head++) {
    struct packet *packet = &way->ring[way->head % SLOTS];
    if (packet->due_ns > now || i == TURN) {
      return packet->due_ns;
    }
    check(write(way->to, packet->bytes, packet->length), "deliver a packet");
  }
  return now + 1000000000;
}

int main(int count, char **arguments) {
  if (count != 5) {
    fprintf(stderr, "Usage: lossy_path DELAY_MS LOSS ADDRESS ADDRESS\n");
    return 2;
  }
  int64_t delay_ns = atof(arguments[1]) * 1e6;
  double loss = atof(arguments[2]);
  int near, far;
  directions[0].from = directions[1].to = new_end(arguments[3], &near);
  directions[1].from = directions[0].to = new_end(arguments[4], &far);
  int self = getpid();
  printf("ready /proc/%d/fd/%d /proc/%d/fd/%d\n", self, near, self, far);
  fflush(stdout);

  struct pollfd watched[] = {{STDIN_FILENO, POLLIN, 0},
                             {directions[0].from, POLLIN, 0},
                             {directions[1].from, POLLIN, 0}};
  while (watched[0].revents == 0) {
    int64_t forth = carry(&directions[0], delay_ns, loss);
    int64_t back = carry(&directions[1], delay_ns, loss);
    int64_t wait_ns = (forth < back ? forth : back) - now_ns();
    wait_ns = wait_ns < 0 ? 0 : wait_ns;
    struct timespec wait = {wait_ns / 1000000000, wait_ns % 1000000000};
    ppoll(watched, 3, &wait, NULL);
  }
  return 0;
}
