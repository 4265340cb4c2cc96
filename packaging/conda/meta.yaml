{% set version = "0.2.0" %}

package:
  name: kairoseq
  version: {{ version }}

# For Bioconda, replace this with the url and sha256 of a release, and add about/home.
source:
  git_url: ../..

build:
  number: 0
  noarch: python
  script: {{ PYTHON }} -m pip install . --no-deps --no-build-isolation --no-cache-dir -vv
  entry_points:
    - kairoseq = kairoseq.cli:main
  run_exports:
    - {{ pin_subpackage("kairoseq", max_pin="x.x") }}

requirements:
  host:
    - python >=3.11
    - pip
    - hatchling
  run:
    - python >=3.11,<3.15
    - anndata >=0.11
    - cyclopts >=5
    - formulaic >=1.1,<2
    - python-isal >=1.6
    - jinja2 >=3.1
    - llvmlite >=0.44,<0.51
    - markupsafe >=2.1
    - matplotlib-base >=3.9
    - numba >=0.61,<0.69
    - numpy >=2.0.2
    - openpyxl >=3.1
    - orjson >=3.10
    - pandas >=2.2
    - pillow >=10
    - platformdirs >=4
    - pydantic >=2.9
    - reportlab >=4.2
    - rich >=13
    - scikit-learn >=1.5
    - scipy >=1.14
    - threadpoolctl >=3.5
    - tomli-w >=1

test:
  imports:
    - kairoseq
  commands:
    - kairoseq --help
    - kairoseq demo --out=demo

about:
  summary: Differential expression for RNA-seq time courses with repeated measures
  license: MIT
  license_family: MIT
  license_file: LICENSE
