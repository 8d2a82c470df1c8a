# The packer for a 32-bit ARM host, which the tests run under qemu-user.

# It is linked statically, which Debian 13's libelf does not allow.
$(eval $(call arm_packages,armhf-libraries,$(patsubst %,%-dev:armhf,libdeflate liblzma liblz4 \
    liblzo2 libzstd libfdt libmd libxxhash zlib1g) libelf-dev:armhf/bookworm))
ARMHF_ROOT := $(DOWNLOADS)/armhf-libraries/usr

COMPILE_armhf = arm-linux-gnueabihf-gcc $(HOST_FLAGS) $(OPENMP) -isystem $(ARMHF_ROOT)/include \
    -isystem $(ARMHF_ROOT)/include/arm-linux-gnueabihf

ARMHF_OBJECTS := $(call objects,armhf,host/cli/main.c $(HOST_SOURCES))
$(ARMHF_OBJECTS): | $(DOWNLOADS)/armhf-libraries
$(BUILD)/armhf/piggy: $(ARMHF_OBJECTS) FORCE
	$(call link_host,armhf,-static -L$(ARMHF_ROOT)/lib/arm-linux-gnueabihf -lz -lxxhash)
TEST_PROGRAMS += $(BUILD)/armhf/piggy
