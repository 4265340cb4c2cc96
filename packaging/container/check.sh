#!/bin/bash
# Build the image on a base made from Debian's packages, so that no image registry is needed,
# and use it as Singularity would. Needs root. Everything it stores is deleted afterwards.
set -euo pipefail
cd "$(dirname "$0")/../.."

MOST_MEGABYTES=900
scratch=$(mktemp -d)
trap 'rm -rf --one-file-system "$scratch"' EXIT
trap 'exit 1' INT TERM
export TMPDIR=$scratch BUILDAH_ISOLATION=chroot
chmod 755 "$scratch"

buildah() { command buildah --root "$scratch/store" --runroot "$scratch/run" --storage-driver vfs "$@"; }
fail() { echo "$*" >&2; exit 1; }

echo "Making the base image"
mmdebstrap --quiet --variant=minbase --include=python3,python3-venv,ca-certificates \
    --aptopt='Acquire::Retries "3"' bookworm "$scratch/base.tar"
base=$(buildah from scratch)
buildah add --quiet "$base" "$scratch/base.tar" / >/dev/null
buildah config --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$base"
buildah commit --quiet --rm "$base" base >/dev/null

echo "Building the image"
certificates=()
if [[ -n ${PIP_CERT:-} ]]; then
    certificates=(--volume "$PIP_CERT:/run/pip.crt:ro" --build-arg PIP_CERT=/run/pip.crt)
fi
buildah bud --pull-never --build-arg BASE=localhost/base "${certificates[@]}" --tag kairoseq . \
    >"$scratch/build.log" 2>&1 || fail "$(tail -n 60 "$scratch/build.log")"

root=$(buildah mount "$(buildah from --pull-never kairoseq)")
megabytes=$(du -s --apparent-size --block-size=1MB "$root" | cut -f1)
echo "The image holds $megabytes MB"
((megabytes < MOST_MEGABYTES)) || fail "That is over $MOST_MEGABYTES MB."
[[ $(buildah inspect --format '{{len .OCIv1.Config.Entrypoint}}' kairoseq) == 0 ]] ||
    fail "An entry point would be in Nextflow's way."

# A read-only root, a user id that the image does not know, no home, and only /tmp to write in.
mapfile -t variables < <(
    buildah inspect --format '{{range .OCIv1.Config.Env}}{{println .}}{{end}}' kairoseq | grep .
)
mkdir -m 1777 "$scratch/tmp"
cp packaging/container/{inside.sh,build_in_kernels.py} "$scratch/tmp"
cp galaxy_tool/test-data/cells.h5ad "$scratch/tmp/dense.h5ad"
unshare --mount --pid --fork --kill-child bash -ec '
    mount --bind -o ro "$0" "$0"
    mount --bind "$1" "$0/tmp"
    mount --rbind /dev "$0/dev"
    mount -t proc proc "$0/proc"
    exec chroot --userspec=54321:54321 "$0" env -i "${@:2}" bash /tmp/inside.sh
' "$root" "$scratch/tmp" "${variables[@]}"
echo "The container works."
