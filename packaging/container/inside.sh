#!/bin/bash
# What check.sh runs inside the image.
set -euo pipefail
cd /tmp

fail() { echo "$*" >&2; exit 1; }

ps -p $$ >/dev/null
[[ ! -w /var/tmp ]] || fail "The root is not read-only, so this check shows nothing."
if command -v cc gcc; then fail "The image holds a compiler."; fi
if python -c 'import PySide6' 2>/dev/null; then fail "The image holds Qt."; fi

kairoseq demo --out=demo >/dev/null 2>messages || fail "$(cat messages)"
[[ -s demo/report.html && -s demo/tests/interaction.tsv ]] || fail "The demo's files are missing."
kairoseq run --config=demo/analysis.toml --report=pdf --xlsx --quiet --out=again \
    >/dev/null 2>>messages || fail "$(cat messages)"
[[ -s again/report.pdf && -s again/results.xlsx ]] || fail "The PDF or the workbook is missing."

# Dense cells, and the sparse forms in which scanpy and Seurat's converters store them.
python - <<'EOF'
import anndata
from scipy import sparse

cells = anndata.read_h5ad("dense.h5ad")
for form, kind in ("csr", "float32"), ("csc", "float64"):
    matrix = sparse.coo_matrix(cells.X, dtype=kind).asformat(form)
    anndata.AnnData(matrix, cells.obs, cells.var).write_h5ad(f"{form}.h5ad")
EOF
for form in dense csr csc; do
    kairoseq run $form.h5ad --pseudobulk --split-by=cell_type --subject=donor --time=day \
        --quiet --out=$form >/dev/null 2>>messages || fail "$(cat messages)"
    cmp {dense,$form}/parts/monocyte/tests/time.tsv
done
if grep -iE 'matplotlib|numba|Traceback' messages; then fail "A library complained."; fi

python -c 'import build_in_kernels; build_in_kernels.run_every_analysis()'
NUMBA_CPU_NAME=generic kairoseq demo --quiet --out=oldest-cpu >/dev/null
if find /tmp -name '*.kernel' | grep .; then fail "Those kernels were not built in."; fi
