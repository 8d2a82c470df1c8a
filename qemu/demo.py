"""`make demo`: repacks Debian's armhf kernel and boots it to userspace."""
import subprocess
import sys

from qemu import debian, linux
from qemu.boards import BOARDS
from qemu.build import BUILD, built
from qemu.machine import MachineEnded


def main() -> None:
    original, zimage = debian.kernel("armmp"), built("piggy").with_name("demo.zImage")
    print(f"Packing {original}", flush=True)
    if subprocess.run([built("piggy"), "pack", original, "-o", zimage, "--banner"]).returncode:
        sys.exit(1)

    print(f"Booting {BUILD}/{zimage.name} on QEMU's vexpress-a9\n", flush=True)
    with linux.start(BOARDS["vexpress-a9"], zimage) as machine:
        try:
            for line in (r"Uncompressing.*(?=\n)", r"Linux version \S+(?= )",
                         r"Machine model: .*(?=\n)", linux.GREETING):
                print("   ", machine.expect(line)[0], flush=True)
        except MachineEnded as error:
            sys.exit(str(error))

    before, after = original.stat().st_size, zimage.stat().st_size
    print(f"\nDebian's zImage  {before:10,} bytes")
    print(f"piggy's zImage   {after:10,} bytes ({after / before:.1%})")


if __name__ == "__main__":
    main()
