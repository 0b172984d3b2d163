"""The `robosoccer` command: one short module per subcommand."""
