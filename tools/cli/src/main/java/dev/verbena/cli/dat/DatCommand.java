package dev.verbena.cli.dat;

import picocli.CommandLine.Command;

/** The commands about the registry. */
@Command(
    name = "dat",
    description = "Look at the DAT registry.",
    subcommands = ProvidersCommand.class)
public final class DatCommand {}
