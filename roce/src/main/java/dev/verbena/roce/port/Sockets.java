package dev.verbena.roce.port;

import dev.verbena.linux.Watchlist;
import dev.verbena.soft.Poller;

/** The sockets that the progress thread sleeps on. */
public final class Sockets extends Watchlist implements Poller {}
