"""The technician's path, on a virtual x86-64 board with a real systemd and no network."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from seatwise.tools.demo.stage import Stage
from tests.cast import NAMES, actor, enrolment_folder
from tests.rtsp import RATE, encode

PACKAGES = "python3,systemd-sysv,udev,dbus,linux-image-cloud-amd64,initramfs-tools"
GUEST_UNIT = """\
[Unit]
After=seatwise.service
[Service]
ExecStart=/usr/bin/python3 /root/guest.py
ExecStopPost=/usr/bin/journalctl --no-pager --boot --unit seatwise
ExecStopPost=/usr/bin/systemctl poweroff
StandardOutput=tty
[Install]
WantedBy=multi-user.target
"""


def offline(root, script):
    """Runs a shell script as the board's root user."""
    mounts = f"mount -t proc proc {root}/proc && mount --rbind /dev {root}/dev"
    shell = f'{mounts} && exec chroot {root} env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin "$@"'
    command = ["unshare", "--mount", "--net", "sh", "-c", shell, "sh", "sh", "-ec", script]
    return subprocess.check_output(command, text=True)


def boot(emulator, root, disk):
    """What the guest says until the power is cut."""
    kernel, initrd = (next((root / "boot").glob(name)) for name in ("vmlinuz-*", "initrd.img-*"))
    command = [emulator, "-accel", "tcg", "-cpu", "Nehalem", "-m", "2G", "-nic", "none"]
    command += ["-nographic", "-kernel", kernel, "-initrd", initrd]
    command += ["-drive", f"file={disk},format=raw,if=virtio"]
    command += ["-append", "root=/dev/vda rw console=ttyS0 quiet systemd.getty_auto=0"]
    facts, console = {}, []
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as board:
        try:
            for line in board.stdout:
                console.append(line.decode(errors="replace"))
                if line.startswith(b"GUEST "):
                    facts |= json.JSONDecoder().raw_decode(console[-1][6:])[0]
                if "cut_the_power" in facts:
                    return facts
        finally:
            board.kill()
    raise AssertionError("".join(console))


@pytest.mark.slow
@pytest.mark.timeout(1500)
def test_a_board_installs_offline_and_outlasts_a_hang_and_a_power_cut(
    tmp_path, debian, bundle, tool
):
    emulator, root = tool("qemu-system-x86_64"), tmp_path / "root"
    subprocess.run(["cp", "-a", debian("board", f"--include={PACKAGES}"), root], check=True)
    shutil.copytree(bundle("x86_64"), root / "root" / "bundle")
    enrolment_folder(root / "root" / "people", NAMES[:2])
    stage, sitter = Stage(), actor(NAMES[0])
    encode(root / "srv" / "unit.mkv", (stage.draw(sitter, n / RATE) for n in range(3 * RATE)))

    assert "/console/#token=" in offline(root, "/root/bundle/install.sh --peer 192.0.2.7")
    with (root / "etc" / "seatwise" / "seatwise.toml").open("a") as config:
        config.write("[recognition]\npicture_check = false\n")  # the sitter is a still
        config.write('[[seats]]\nid = 1\nsource = "/srv/unit.mkv"\n')
    script = "cd /root; seatwise enroll people; seatwise backup; seatwise restore seatwise-*.age"
    offline(root, f"{script}; bundle/install.sh; rm -r bundle")  # the second install is an upgrade
    assert len(list((root / "opt" / "seatwise").glob("venv-*"))) == 1
    assert offline(root, "find /var/lib/seatwise /var/cache/seatwise ! -user seatwise") == ""
    print(offline(root, "seatwise doctor"))

    shutil.copy(Path(__file__).with_name("guest.py"), root / "root")
    (root / "etc" / "systemd" / "system" / "guest.service").write_text(GUEST_UNIT)
    offline(root, "systemctl enable --quiet guest.service")
    disk = tmp_path / "disk.img"
    subprocess.run([tool("mkfs.ext4"), "-q", "-d", root, disk, "3G"], check=True)

    first = boot(emulator, root, disk)
    assert (first["state"], first["seating"]) == ("active", [[NAMES[0], "face"]])
    assert "1 added" in first["status"] and first["result"] == "watchdog"
    second = boot(emulator, root, disk)
    assert second["restored"] == [[NAMES[0], "face"], [NAMES[1], "operator"]]
    assert second["exit_code"] == "0"
    disk.unlink()
    shutil.rmtree(root)
