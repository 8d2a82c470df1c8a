"""What `make install`, `deb` and `dist` deliver, built once from a clone that is then deleted."""
import itertools
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from booting import boot
from conftest import CODECS
from qemu import sample
from qemu.build import BUILD, ROOT
from qemu.layout import Layout

PREFIX = "opt/my tools"
UIMAGE_HEADER_SIZE = 64


def run(*command, **options):
    return subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True, timeout=1800,
                          check=True, **options).stdout


def build_from_clone(folder):
    origin, clone = folder / "origin", folder / "clone"
    shutil.copytree(ROOT, origin, symlinks=True,
                    ignore=shutil.ignore_patterns(".*", "build", Path(BUILD).name, "__pycache__"))
    run("git", "init", "-q", cwd=origin)
    run("git", "add", ".", cwd=origin)
    run("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-qm", "Copy",
        cwd=origin)
    run("git", "clone", "-q", origin.as_uri(), clone)
    downloads = ROOT / os.environ.get("DOWNLOADS", f"{BUILD}/downloads")
    run("make", "-C", clone, "BUILD=build", f"DOWNLOADS={downloads}", f"DESTDIR={folder}/staged",
        f"PREFIX=/{PREFIX}", "install", "deb", "dist", umask=0o077)
    [archive] = clone.glob("build/piggy-*.tar.gz")
    archive.rename(folder / "piggy.tar.gz")
    [package] = clone.glob("build/piggy_*.deb")
    package.rename(folder / "piggy.deb")
    run("dpkg-deb", "--extract", folder / "piggy.deb", folder / "unpacked")
    shutil.rmtree(origin)
    shutil.rmtree(clone)


@pytest.fixture(scope="session")
def delivered(once):
    return once("installed from a clone", build_from_clone)


@pytest.fixture
def usr(delivered):
    return delivered / "unpacked/usr"


@pytest.fixture(params=[f"staged/{PREFIX}", "unpacked/usr"], ids=["install", "deb"])
def prefix(delivered, request):
    return delivered / request.param


@pytest.fixture
def with_piggy(usr):
    return os.environ | {"PATH": f"{usr}/bin:{os.defpath}"}


@pytest.fixture
def options_by_command(usr):
    """Found by another road than the man page and the completion take."""
    def help_of(*command):
        return run(usr / "bin/piggy", *command, "--help")
    found = {command: re.findall(r"(?m)^ +(?:-\w, )?(--[\w-]+)", help_of(command))
             for command in re.findall(r"(?m)^  (\w+)  +[A-Z]", help_of())}
    assert "--codec" in found["pack"] and "--json" in found["inspect"]
    return found


def test_packs_with_no_checkout_and_nothing_on_the_path(prefix, codec, tmp_path):
    run(prefix / "bin/piggy", "pack", sample.vmlinux(), "--codec", codec, "-o", "zImage",
        cwd=tmp_path, env={"PATH": str(tmp_path)})
    boot(tmp_path / "zImage").assert_arrived()


def test_man_page_has_each_option_under_its_command(prefix, options_by_command):
    page = run("man", "--warnings", "-M", prefix / "share/man", "piggy", stderr=subprocess.STDOUT,
               env={"PATH": os.defpath, "MANWIDTH": "200"})
    assert "warning" not in page
    sections = dict(re.findall(r"(?ms)^   piggy (\w+)(.*?)^ +Example:", page))
    assert {command: re.findall(r"(?m)^ {7}(?:-\w, )?(--[\w-]+)", text)
            for command, text in sections.items()} == options_by_command


def complete(prefix, *words):
    script = '''source "$1"; shift; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
                handler=$(complete -p piggy | sed 's/.*-F //; s/ .*//')
                $handler "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"'''
    return run("bash", "-c", script, "bash", prefix / "share/bash-completion/completions/piggy",
               prefix / "bin/piggy", *words).split()


def test_completion_offers_each_command_and_option(prefix, options_by_command):
    assert set(complete(prefix, "")) == {"--help", "--version", *options_by_command}
    for command, options in options_by_command.items():
        assert complete(prefix, command, "vmlinuz", "-") == options


@pytest.mark.parametrize("option", ["--format", "--cmdline-from"])
def test_completion_offers_the_values_that_an_option_accepts(usr, piggy, option):
    refusal = piggy("pack", sample.vmlinux(), "-o", "-", "--cmdline", "quiet", option, "?",
                    status=2).stderr
    accepted = set(refusal.split("is not one of ")[1].strip().split(", "))
    assert set(complete(usr, "pack", option, "")) == accepted
    assert set(complete(usr, "pack", option, "=", "")) == accepted


def test_completion_offers_each_codec(usr, codec):
    assert complete(usr, "pack", "--codec", codec[:2]) == [codec]


@pytest.mark.parametrize("words", [["pack", ""], ["pack", "-o", ""], ["pack", "--banner", "vm"]])
def test_completion_leaves_file_names_to_bash(usr, words):
    assert complete(usr, *words) == []


def test_package_depends_on_the_owner_of_each_library(delivered, usr):
    depends = run("dpkg-deb", "--field", delivered / "piggy.deb", "Depends")
    needed = re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "-d", usr / "bin/piggy"))
    native = run("dpkg-architecture", "--query", "DEB_HOST_MULTIARCH").strip()
    owners = {run("dpkg", "--search", f"*/{native}/{library}").split(":")[0] for library in needed}
    assert "liblzma5" in owners
    assert {entry.split()[0] for entry in depends.split(",")} == owners


def test_package_files_belong_to_root_and_are_readable_whatever_the_umask(delivered):
    listing = run("dpkg-deb", "--contents", delivered / "piggy.deb").splitlines()
    assert {tuple(line.split()[:2]) for line in listing} == {
        (mode, "root/root") for mode in ("drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--")}


def test_lintian_finds_no_error(delivered):
    assert "E:" not in run("lintian", "--fail-on", "error", delivered / "piggy.deb")


def test_notices_name_piggy_and_the_libraries_inside(prefix):
    notices = (prefix / "share/doc/piggy/copyright").read_text()
    sections = dict(re.findall(r"(?ms)^([\w ]+)\n=+\n(.*?)(?=^[\w ]+\n=+\n|\Z)", notices))
    for library, words in [("zlib", "may not be removed"), ("LZMA SDK", "public domain"),
                           ("libfdt", "Redistributions in binary form"), ("libfdt", "IBM"),
                           ("piggy", "The piggy authors"),
                           ("Libraries that only the packer links", "liblzo2 is under the GNU"),
                           ("newlib", "Red Hat"), ("libgcc", "Runtime Library Exception")]:
        assert words in sections[library]


def unpacked_archive(delivered, folder):
    run("tar", "-xf", delivered / "piggy.tar.gz", "-C", folder)
    [tree] = folder.glob("piggy-*")
    return tree


def only_on_the_path(folder, *tools):
    """An environment with these programs alone, and with nothing of the make that runs us."""
    folder.mkdir()
    for tool in tools:
        (folder / tool).symlink_to(shutil.which(tool))
    return {"PATH": str(folder)}


def test_archive_installs_the_same_packer_with_a_c_compiler_alone(delivered, usr, tmp_path):
    environment = only_on_the_path(tmp_path / "bin", "make", "cc", "as", "ld", "find", "install",
                                   "mkdir", "rm", "printf")
    run("make", "-C", unpacked_archive(delivered, tmp_path), "install", f"PREFIX={tmp_path}/usr",
        "CFLAGS=-O0", env=environment)
    for codec, form in itertools.product(CODECS, ["zimage", "elf"]):
        for number, root in enumerate([usr, tmp_path / "usr"]):
            run(root / "bin/piggy", "pack", sample.vmlinux(), "--codec", codec, "--format", form,
                "--efi", "-o", tmp_path / str(number))
        assert (tmp_path / "0").read_bytes() == (tmp_path / "1").read_bytes()
    for name in "share/doc/piggy/copyright", "share/man/man1/piggy.1":
        assert (tmp_path / "usr" / name).read_text() == \
            (delivered / "staged" / PREFIX / name).read_text()


def test_archive_rebuilds_its_stubs_to_the_byte(delivered, tmp_path):
    tree = unpacked_archive(delivered, tmp_path)
    run("make", "-C", tree, "check-prebuilt", env={"PATH": os.defpath})
    with (tree / "prebuilt/xz.elf").open("ab") as kit:
        kit.write(b"!")
    with pytest.raises(subprocess.CalledProcessError):
        run("make", "-C", tree, "check-prebuilt", env={"PATH": os.defpath})


def test_clone_without_a_mirror_is_told_what_to_do(tmp_path):
    environment = only_on_the_path(tmp_path / "bin", "bash", "realpath", "dirname", "mkdir", "rm",
                                   "mktemp", "flock", "find", "sort", "sed", "head", "cat")
    done = subprocess.run([ROOT / "packaging/fetch-source.sh", tmp_path, "zlib"], env=environment,
                          stderr=subprocess.PIPE, text=True, check=False)
    assert done.returncode == 1 and "release archive" in done.stderr and "ZLIB_SRC" in done.stderr


def run_debian_hook(usr, environment, kernel):
    hooks = kernel.parent / "postinst.d"
    hooks.mkdir()
    shutil.copy(usr / "share/doc/piggy/examples/debian-kernel-hook.sh", hooks / "00-piggy")
    assert run("run-parts", "--exit-on-error", "--arg=6.1.0-armmp", f"--arg={kernel}", hooks,
               env=environment) == ""


def test_debian_hook_repacks_the_new_kernel(usr, with_piggy, zimage, tmp_path):
    kernel = Path(shutil.copy(zimage(codec="lz4"), tmp_path / "vmlinuz-6.1.0-armmp"))
    run_debian_hook(usr, with_piggy, kernel)
    assert kernel.read_bytes() != zimage(codec="lz4").read_bytes()
    boot(kernel).assert_arrived()


def test_debian_hook_does_not_stop_an_installation(usr, with_piggy, tmp_path, capfd):
    kernel = tmp_path / "vmlinuz-6.1.0-armmp"
    kernel.write_text("not for ARM")
    run_debian_hook(usr, with_piggy, kernel)
    assert kernel.read_text() == "not for ARM"
    assert "left as it was" in capfd.readouterr().err


def test_buildroot_script_keeps_containers_and_trees(usr, with_piggy, zimage, tmp_path):
    script = usr / "share/doc/piggy/examples/buildroot-post-image.sh"
    with pytest.raises(subprocess.CalledProcessError):
        run(script, tmp_path, env=with_piggy)
    tree = Layout(bootargs="appended").handoff_bytes()
    uimage = zimage("--format", "uimage", "--load", 0x60008000, codec="lz4")
    before = {"zImage.board": zimage(codec="lz4").read_bytes() + tree,
              "uImage": uimage.read_bytes()}
    for name, data in before.items():
        (tmp_path / name).write_bytes(data)
    (tmp_path / "uImage.sha256").write_text("stale")
    (tmp_path / "zImage.config").write_text("CONFIG_ARM=y")
    run(script, tmp_path, "an argument for another script", env=with_piggy)
    run("sha256sum", "--check", "uImage.sha256", cwd=tmp_path)
    assert (tmp_path / "zImage.config").read_text() == "CONFIG_ARM=y"
    assert all((tmp_path / name).read_bytes() != data for name, data in before.items())
    boot((tmp_path / "uImage").read_bytes()[UIMAGE_HEADER_SIZE:]).assert_arrived()
    report = boot(tmp_path / "zImage.board", Layout(handoff_at=None)).report
    assert report.text("bootargs") == "appended"


def test_openwrt_step_passes_its_options(usr, with_piggy, zimage, tmp_path):
    makefile = f"""include {usr}/share/doc/piggy/examples/openwrt.mk
kernel.bin:
\tcp {zimage()} $@
\t$(call Build/piggy,--codec xz --cmdline packed)
"""
    run("make", "-f", "-", input=makefile, cwd=tmp_path, env=with_piggy)
    assert boot(tmp_path / "kernel.bin").report.text("bootargs") == "packed"
