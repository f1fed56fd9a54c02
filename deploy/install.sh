#!/usr/bin/env bash
# Installs or upgrades Seatwise from the unpacked bundle that holds this file. Needs no network.
#   sudo ./install.sh [OPTIONS OF `seatwise init --lan`]    a room's central node
#   sudo ./install.sh --worker                              only the files, for a cluster's worker
set -euo pipefail
umask 022
cd "$(dirname "$0")"
home=/opt/seatwise config=/etc/seatwise/seatwise.toml

refuse() {
    echo "install.sh: $*" >&2
    exit 2
}

[ "$(id -u)" = 0 ] || refuse "Run this with sudo."
[ -f SHA256SUMS ] || refuse "This is not in a bundle. Build one with deploy/bundle.sh."
sha256sum --check --quiet SHA256SUMS || refuse "The bundle is damaged. Copy and unpack it again."
[ "$(getconf LONG_BIT)" = 64 ] || refuse "This system is 32-bit. Install a 64-bit one."
[ "$(uname -m)" = "$(cat target)" ] || refuse "This bundle is for $(cat target). Build one for" \
    "this machine with: deploy/bundle.sh --arch $(uname -m)"

id seatwise >/dev/null 2>&1 || useradd --system --user-group --groups video \
    --home-dir /var/lib/seatwise --no-create-home --shell /usr/sbin/nologin seatwise
install -d -o seatwise -g seatwise -m 700 /etc/seatwise /var/lib/seatwise /var/cache/seatwise

# The new version is built beside the old one, which goes on until one rename replaces it.
mkdir -p $home
venv=$(mktemp -d $home/venv-XXXXXX)
trap '[ "$(readlink $home/venv)" = "$venv" ] || rm -rf "$venv"' EXIT
cp -R --preserve=mode,timestamps python/. "$venv"
chmod -R u=rwX,go=rX "$venv"
"$venv/bin/python" "$(echo wheels/pip-*.whl)/pip" install --quiet --no-index --no-deps \
    --root-user-action=ignore --no-cache-dir --disable-pip-version-check wheels/*.whl
"$venv/bin/seatwise" --version
cp -r --no-preserve=mode models docs $home
install -m 755 broker.sh $home
install -m 755 seatwise /usr/local/bin/seatwise
install -m 644 systemd/*.service /etc/systemd/system
sync -f $home
ln -sfn "$venv" $home/next
mv -T $home/next $home/venv

if [ "${1:-}" != --worker ]; then
    if [ ! -e $config ]; then
        /usr/local/bin/seatwise init --lan --data-dir /var/lib/seatwise -c $config "$@"
    elif [ $# -gt 0 ]; then
        echo "$config is kept, so these were not used: $*"
    fi
    systemctl enable --quiet seatwise.service
fi
if [ -d /run/systemd/system ]; then
    systemctl daemon-reload
    for unit in systemd/*.service; do
        unit=${unit#*/}
        if systemctl is-enabled --quiet "$unit"; then
            systemctl restart "$unit" || refuse "It did not start. See: journalctl -u $unit"
        fi
    done
fi
find $home -maxdepth 1 -name 'venv-*' ! -path "$venv" -exec rm -rf {} +
sync -f $home
echo "Installed. The manual is in $home/docs."
