channels: [conda-forge]
dependencies:
  - python=3.12
  - pytorch-cpu=2.13
  - numpy=2
  - scipy=1
  - pip
  - pip: [opencv-python-headless~=5.1.0]
