"""Pages, tables and plots for runs, experiments and studies."""
