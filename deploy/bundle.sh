#!/usr/bin/env bash
# Builds an offline bundle, on a machine with internet: Python, wheels and the models.
set -euo pipefail

usage() {
    echo "Usage: deploy/bundle.sh [--arch aarch64|x86_64] [--out FOLDER]" >&2
    exit 2
}

source=$(cd "$(dirname "$0")/.." && pwd)
arch=aarch64 python=$(cat "$source/.python-version") out=$source/dist
while [ $# -gt 0 ]; do
    [ $# -ge 2 ] || usage
    case $1 in
    --arch) arch=$2 ;;
    --out) out=$2 ;;
    *) usage ;;
    esac
    shift 2
done
arch=${arch/arm64/aarch64} arch=${arch/amd64/x86_64}
[[ $arch =~ ^(aarch64|x86_64)$ ]] || usage

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"python$python" -m venv "$scratch/tools"
export PATH=$scratch/tools/bin:$PATH VIRTUAL_ENV=$scratch/tools PIP_DISABLE_PIP_VERSION_CHECK=1
pip install --quiet uv "py-rattler>=0.30,<0.31"
uv pip install --quiet --constraint "$source/constraints.txt" --editable "$source"

name=$(seatwise --version | tr ' ' -)-$arch
bundle=$scratch/$name
mkdir -p "$bundle/wheels" "$bundle/systemd" "$out"
python "$source/deploy/fetch_python.py" "$arch" "$python" "$bundle/python"
seatwise models fetch --to "$bundle/models" >/dev/null
uv build --quiet --wheel --no-create-gitignore --out-dir "$bundle/wheels" "$source"

# uv chooses for the target, since pip would read the requirements' conditions for this machine.
uv pip compile --quiet --python-platform "$arch-manylinux_2_36" --python-version "$python" \
    --only-binary :all: --extra cluster --constraint "$source/constraints.txt" \
    --no-header --no-annotate --output-file "$scratch/pins.txt" "$source/pyproject.toml"
platforms=(--platform "manylinux2014_$arch")
for glibc in {17..36}; do platforms+=(--platform "manylinux_2_${glibc}_$arch"); done
pip download --quiet --no-deps --only-binary :all: "${platforms[@]}" --python-version "$python" \
    --dest "$bundle/wheels" --requirement "$scratch/pins.txt" pip

cp "$source"/deploy/{install.sh,broker.sh,seatwise} "$bundle"
cp "$source"/systemd/*.service "$bundle/systemd"
cp -r "$source/docs" "$bundle"
echo "$arch" >"$bundle/target"
(cd "$bundle" && find . -type f -exec sha256sum {} + >"$scratch/sums")
mv "$scratch/sums" "$bundle/SHA256SUMS"
tar -cf "$out/$name.tar" -C "$scratch" "$name"
echo "$out/$name.tar"
