"""The 2 v 2 free kick of Catacora Ocana et al. (2019)."""
