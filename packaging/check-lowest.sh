#!/usr/bin/env bash
# Run the demo and the app's self-test on the lowest versions that pyproject.toml allows.
# The argument is the folder that holds uv.
set -euo pipefail
bin=$1
project=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export UV_SYSTEM_CERTS=1

"$bin/uv" venv --quiet --python "$bin/python" "$work"
"$bin/uv" pip install --quiet --compile-bytecode --python "$work" --resolution=lowest-direct \
    --only-binary=:all: --no-binary=kairoseq --build-constraints requirements/build.txt \
    ".[gui,anndata]"
cd "$work"
bin/kairoseq demo --quiet --report=both --xlsx >/dev/null
bin/kairoseq profiles demo-results/inputs/counts.tsv --quiet --out=profiles \
    --samples=demo-results/inputs/samples.tsv --time=time --group=group --subject=subject >/dev/null
QT_QPA_PLATFORM=offscreen PYTHONPATH="$project/packaging/desktop" \
    bin/python -c 'import self_test; raise SystemExit(self_test.main())'
echo "On the lowest versions: works"
