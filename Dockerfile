# Any Debian-based image with Python 3.11 or later and its venv module will do.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
# For networks with a certificate authority of their own: the path of a mounted bundle.
ARG PIP_CERT=""
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PATH=/opt/kairoseq/bin:$PATH
WORKDIR /source
COPY requirements/runtime.txt ./
RUN python3 -m venv /opt/kairoseq \
    && pip install --no-compile --no-deps --only-binary=:all: -r runtime.txt
COPY pyproject.toml README.md LICENSE ./
COPY core core
COPY gui gui
COPY docs docs
COPY packaging/container/build_in_kernels.py ./
# Bytecode is not checked against the source's dates, which converting an image can change.
RUN pip install --no-compile --no-deps . \
    && pip check \
    && pip uninstall --yes pip setuptools \
    && cd /opt/kairoseq/lib/python3*/site-packages \
    && rm -r kairoseq_gui /opt/kairoseq/bin/kairoseq-gui \
    && find . -type d -name tests -prune -exec rm -r {} + \
    && python -m compileall -q -f -j0 --invalidation-mode unchecked-hash . \
    && python /source/build_in_kernels.py

FROM ${BASE}
LABEL org.opencontainers.image.title="kairoseq" \
      org.opencontainers.image.description="Differential expression for RNA-seq time courses" \
      org.opencontainers.image.licenses="MIT"
# Nextflow watches its tasks with ps.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends procps \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/*.bin /var/cache/apt/archives/*.deb
COPY --from=build /opt/kairoseq /opt/kairoseq
ENV PATH=/opt/kairoseq/bin:$PATH LANG=C.UTF-8
# No entry point and no user: workflow engines bring their own.
CMD ["kairoseq", "--help"]
