---
# Resolves only once the recipe in packaging/conda is on a channel.
channels:
  - conda-forge
  - bioconda
dependencies:
  - bioconda::kairoseq=0.2.0
