# For systems and Pythons that pybullet has no wheel for. See docs/install.md.
name: robosoccer
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - pip
  # The compiled libraries. pip adds the rest, and finds these already in place.
  - pybullet
  - pytorch-cpu>=2.6
  - numpy>=2.0
  - numba>=0.61
  - scipy>=1.15
  - matplotlib-base>=3.9
  - pillow>=10.4
