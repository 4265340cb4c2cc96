#!/usr/bin/env bash
# Run a Windows Python, with the pinned libraries and this checkout, under Wine.
# Usage: windows-python.sh BIN FOLDER ARGUMENT...  BIN holds uv; FOLDER keeps the installation.
set -euo pipefail
bin=$1
home=$2
shift 2
python=$home/python
export WINEPREFIX=$home/wine WINEDEBUG=-all WINEDLLOVERRIDES='ucrtbase=n,b;mscoree,mshtml='

if [ ! -e "$python/python.exe" ]; then
    micromamba create --yes --platform win-64 --channel conda-forge --override-channels \
        --prefix "$python" python=3.11 icu=78
fi
"$bin/uv" pip install --quiet --system-certs --python "$bin/python" --python-version 3.11 \
    --python-platform x86_64-pc-windows-msvc --target "$python/Lib/site-packages" \
    --requirements requirements/dev.txt
printf 'Z:%s\n' "$PWD/core" "$PWD/gui" >"$python/Lib/site-packages/kairoseq.pth"

# forward LIBRARY: link a DLL from the lines `name = other.name` on standard input.
forward() {
    { printf 'LIBRARY %s.dll\nEXPORTS\n' "$1"; cat; } >"$home/$1.def"
    x86_64-w64-mingw32-ld --shared --entry=0 -o "$python/$1.dll" "$home/$1.def"
}
# Wine 8 lacks two of Windows' libraries: pydantic's random numbers, and Qt's text encodings.
echo 'ProcessPrng = advapi32.SystemFunction036' | forward bcryptprimitives
x86_64-w64-mingw32-objdump -p "$python/Library/bin/icuuc78.dll" |
    sed -nE 's/.*\] ((ucnv|UCNV)_\w+)_78$/\1 = icuuc78.\1_78/p' | forward icuuc
cp "$python"/Library/bin/icu{uc,dt}78.dll "$python"

# Python cannot use Wine's console, so it gets pipes.
: | WINEPATH="Z:$python/Library/bin" wine "$python/python.exe" "$@" 2>&1 | cat
