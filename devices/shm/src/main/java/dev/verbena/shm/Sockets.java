package dev.verbena.shm;

import dev.verbena.linux.Watchlist;
import dev.verbena.soft.Poller;

/** The sockets that the progress thread sleeps on. */
final class Sockets extends Watchlist implements Poller {}
