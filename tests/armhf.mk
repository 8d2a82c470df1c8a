# The packer for a 32-bit ARM host, which the tests run under qemu-user.

$(eval $(call arm_packages,armhf-libraries,$(patsubst %,%-dev:armhf,libdeflate liblzma liblz4 \
    liblzo2 libzstd libelf libfdt libmd zlib1g)))
ARMHF_ROOT := $(DOWNLOADS)/armhf-libraries/usr

COMPILE_armhf = arm-linux-gnueabihf-gcc $(HOST_FLAGS) $(OPENMP) -isystem $(ARMHF_ROOT)/include \
    -isystem $(ARMHF_ROOT)/include/arm-linux-gnueabihf

ARMHF_OBJECTS := $(call objects,armhf,host/cli/main.c $(HOST_SOURCES))
$(ARMHF_OBJECTS): | $(DOWNLOADS)/armhf-libraries
$(BUILD)/armhf/piggy: $(ARMHF_OBJECTS) FORCE
	$(call link_host,armhf,-static -L$(ARMHF_ROOT)/lib/arm-linux-gnueabihf -lz -lzstd)
TEST_PROGRAMS += $(BUILD)/armhf/piggy
