"""Pages, tables and plots for runs, experiments, studies and leagues."""
