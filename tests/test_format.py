"""Released images must unpack for ever, so these are written from the manual, not by the packer."""
import hashlib

import pytest
from decoders import dense_reference
from inputs import BSS_SIZE, NOP, TEXT_OFFSET, compress, linux_image, word_at, words

pytest_plugins = ["commands"]

IMAGE = linux_image()
CODE_OFFSET, DESCRIPTOR_OFFSET = 0x100, 0x200
FLAG_SET_MACHINE_ID = 2


def checksum(data):
    total = weighted = parity = 0
    padded = data + bytes(-len(data) % 4)
    for end in range(4, len(padded) + 1, 4):
        word = word_at(padded, end - 4)
        total += word
        parity = (parity >> 1 | parity << 31) % 2**32 ^ word
        if end % 128 == 0 and end <= len(data):
            weighted += total
    weighted += total
    return words((total + len(data)) % 2**32, parity, weighted % 2**32, weighted >> 32)


def image_of_version_1(codec_number, stream, version=1, image_size=len(IMAGE)):
    """With filler for the code and the overlay, which only a board reads."""
    payload = stream + words(image_size)
    payload += bytes(-len(payload) % 8)
    settings = words(0x10, 1) + b"quiet\0root\0"
    overlay_offset = DESCRIPTOR_OFFSET + 0x70 + len(settings)
    payload_offset = 0x300
    descriptor = (words(version, codec_number, FLAG_SET_MACHINE_ID, payload_offset, len(stream),
                        image_size) + checksum(payload)
                  + words(0, 0, overlay_offset, 0, 0, 2272) + bytes(0x2C) + words(1))
    stub = (b"code" * 64 + descriptor + settings).ljust(payload_offset - CODE_OFFSET, b"o")
    header = words(0xEA000036, 0x016F2818, 0, payload_offset + len(payload), 0x04030201,
                   0x45454545, 0x40, 0,
                   6, 0x5A534C4B, payload_offset + len(stream), BSS_SIZE, TEXT_OFFSET, 65536,
                   8, 0x59474950, CODE_OFFSET, DESCRIPTOR_OFFSET)
    front = words(*[NOP] * 8) + header + checksum(header + stub)
    return front.ljust(CODE_OFFSET, b"\0") + stub + payload


@pytest.mark.parametrize("number, tool", [(1, "gzip"), (2, "lz4"), (3, "xz --threads=1")])
def test_version_1_unpacks_and_keeps_its_settings(cli, number, tool):
    name, *options = tool.split()
    old = image_of_version_1(number, compress(name, IMAGE, *options))
    assert cli.unpack(old) == IMAGE
    assert cli.pack(old) == cli.pack(IMAGE, "--machine-id", "2272", "--write-reg", "0x10=1",
                                     "--cmdline", "quiet", "--cmdline-from", "both",
                                     "--drop-arg", "root", "--trailing-dtb", "always")
    assert cli.inspect(old)["packed_by"] == "piggy 0.1.0" and not cli.verify(old)


def test_first_dense_codec_unpacks(cli):
    stream, size, digest = dense_reference.frozen("dense_v1")
    image = cli.unpack(image_of_version_1(4, stream, image_size=size))
    assert hashlib.sha256(image).hexdigest() == digest


@pytest.mark.parametrize("codec_number, version", [(1, 3), (99, 1)])
def test_image_from_the_future_is_named_so(cli, codec_number, version):
    new = image_of_version_1(codec_number, compress("gzip", IMAGE), version)
    assert "newer piggy" in cli.refusal(new, command="unpack")
