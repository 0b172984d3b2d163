"""Running jobs here, on worker processes or on a cluster, and the folders that they fill."""
